"""Codes for the streams of a meter, which mean something only beside each other.

Australia's are E for import, B for export, and Q and K for reactive energy. Others have "in" and "out".
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from energy.readers.meaning.claims import claimed, names_appliance
from energy.readers.meaning.evidence import Evidence
from energy.readers.meaning.setting import setting_of
from energy.readers.meaning.units import ENERGY_UNITS, less_unit
from energy.readers.meaning.words import QUANTITY, words_in

_CODE = re.compile(r"([EBQK])([1-9])\b(.*)", re.S)
_WORDS = {"E": "import", "B": "export", "Q": "reactive", "K": "reactive"}
_MOST_BARE_KWH = 50


def with_streams_spelt_out(evidence: Sequence[Evidence]) -> list[Evidence]:
    read = [each for each in evidence if not (each.live or each.of_a_hub or claimed(each)[0].skipped)]
    spelt_out = _australian(read) | _in_and_out(read)
    return [spelt_out.get(each, each) for each in evidence]


def _in_and_out(read: list[Evidence]) -> dict[Evidence, Evidence]:
    """Some utilities mean into the home and others into the grid, so they get words that leave it to the numbers."""
    ways = {}
    for each in read:
        words = words_in(less_unit(each.title)[0])
        if not str(words.without(*QUANTITY)).removeprefix("out") and (way := {"in", "out"} & set(str(words).split())):
            ways[each] = max(way)
    if len(set(ways.values())) < 2 or any(names_appliance(words_in(each.title)) for each in read):
        return {}
    titles = {each: f"{way}ward ({less_unit(each.title)[1] or ''})".removesuffix(" ()") for each, way in ways.items()}
    return {each: replace(each, title=title, shown="", of_a_utility=True) for each, title in titles.items()}


def _australian(read: list[Evidence]) -> dict[Evidence, Evidence]:
    """Circuits may have such names too, so it takes a utility's download, or a table of codes with E1 and B1."""
    codes = {each: found for each in read if (found := _code(each))}
    names = {found[1] + found[2] for found in codes.values()}
    alone = len(codes) == len(read) and {"E1", "B1"} <= names and all(map(_may_be_energy, codes))
    if not (codes and (alone or setting_of(read[0]).of_a_utility)):
        return {}
    return {each: _spelt_out(each, code) for each, code in codes.items()}


def _code(evidence: Evidence) -> re.Match[str] | None:
    found = _CODE.fullmatch(evidence.title)
    return found if found and not words_in(less_unit(found[3])[0]).without(*QUANTITY) else None


def _may_be_energy(evidence: Evidence) -> bool:
    if unit := claimed(evidence)[0].unit:
        return unit in ENERGY_UNITS
    return evidence.values is None or not np.any(evidence.values > _MOST_BARE_KWH)


def _spelt_out(evidence: Evidence, code: re.Match[str]) -> Evidence:
    return replace(evidence, title=f"{_WORDS[code[1]]} t{code[2]}{code[3]}", shown="", of_a_utility=True)
