"""Australia's codes for the streams of a meter: E for import, B for export, and Q and K for reactive energy."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from energy.readers.meaning.claims import claimed
from energy.readers.meaning.evidence import Evidence
from energy.readers.meaning.setting import setting_of
from energy.readers.meaning.units import ENERGY_UNITS, less_unit
from energy.readers.meaning.words import QUANTITY, words_in

_CODE = re.compile(r"([EBQK])([1-9])\b(.*)", re.S)
_WORDS = {"E": "import", "B": "export", "Q": "reactive", "K": "reactive"}
_MOST_BARE_KWH = 50


def with_streams_spelt_out(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Circuits may have such names too, so it takes a utility's download, or a table of codes with E1 and B1."""
    read = [each for each in evidence if not (each.live or each.of_a_hub or claimed(each)[0].skipped)]
    codes = {each: found for each in read if (found := _code(each))}
    names = {found[1] + found[2] for found in codes.values()}
    alone = len(codes) == len(read) and {"E1", "B1"} <= names and all(map(_may_be_energy, codes))
    if not (codes and (alone or setting_of(read[0]).of_a_utility)):
        return list(evidence)
    return [_spelt_out(each, codes[each]) if each in codes else each for each in evidence]


def _code(evidence: Evidence) -> re.Match[str] | None:
    found = _CODE.fullmatch(evidence.title)
    return found if found and not words_in(less_unit(found[3])[0]).without(*QUANTITY) else None


def _may_be_energy(evidence: Evidence) -> bool:
    if unit := claimed(evidence)[0].unit:
        return unit in ENERGY_UNITS
    return evidence.values is None or not np.any(evidence.values > _MOST_BARE_KWH)


def _spelt_out(evidence: Evidence, code: re.Match[str]) -> Evidence:
    return replace(evidence, title=f"{_WORDS[code[1]]} t{code[2]}{code[3]}", shown="", of_a_utility=True)
