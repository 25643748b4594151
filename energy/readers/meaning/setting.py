"""What a file's name, its preamble and its other titles say of the series that do not speak for themselves."""

import re
from dataclasses import dataclass
from functools import lru_cache

from energy.readers.meaning.claims import names_appliance, names_fuel
from energy.readers.meaning.evidence import Evidence
from energy.readers.meaning.units import less_unit
from energy.readers.meaning.words import QUANTITY, Words, words_in

_METER_NUMBER = re.compile(r"\d{18}")  # as long as an EAN
_SUBJECTS = ("solar", "generation", "inverter", "export", "import", "use", "battery")


@dataclass(frozen=True)
class Setting:
    of_a_utility: bool  # it has meter numbers, estimates or gas, as only a supplier's download does
    of_a_meter: bool  # its name or preamble speaks of the grid
    of_an_inverter: bool
    of_an_appliance: bool
    of_electricity: bool  # it says so
    of_fuel: str  # where it says that it is about gas or water, if it does
    subjects: frozenset[str]
    called_export: bool  # which any download may be


def setting_of(evidence: Evidence) -> Setting:
    return _setting(evidence.file_name, evidence.preamble, evidence.beside, evidence.of_a_utility)


@lru_cache(maxsize=64)
def _setting(file_name: str, preamble: tuple[str, ...], beside: tuple[str, ...], of_a_utility: bool) -> Setting:
    in_name = words_in(re.sub(r"(?i)export(?!ed)[a-z]*", " ", file_name))
    facts = [words_in(less_unit(fact)[0]) for cell in preamble for fact in re.split(r"[:=]", cell)]
    # A fact with words that are not known may be an address or a firm's name.
    plain = Words(tuple(term for words in facts if not words.unknown for term in words.terms))
    titles = [words_in(less_unit(title)[0]) for title in beside]
    said = Words(in_name.terms + plain.terms)
    # "Estimated (kWh)" is a quantity, which a solar portal has too.
    remarks = [words for title, words in zip(beside, titles, strict=True) if not less_unit(title)[1]]
    billed = any(words.has("meter_id", "billing") for words in (in_name, *facts, *remarks))
    billed = billed or any(words.has("meter_id") for words in titles)
    billed = billed or any(map(_METER_NUMBER.search, (file_name, *preamble, *beside)))
    with_gas = any(words.has("gas") and names_fuel(words) for words in titles) and not any(map(names_appliance, titles))
    fuel = "name" if names_fuel(in_name) else "heading" if names_fuel(plain.only("gas", "water", "electricity")) else ""
    return Setting(
        of_a_utility=of_a_utility or billed or with_gas,
        of_a_meter=said.has("grid", "import")
        or (in_name.has("house", "total") and not in_name.without("house", *QUANTITY)),
        of_an_inverter=said.has("solar", "inverter") or any(words.has("inverter_part") for words in titles),
        of_an_appliance=names_appliance(in_name) or (in_name.has("plug", "circuit", "place") and not said.has("solar")),
        of_electricity=said.has("electricity") and not said.has("gas"),
        of_fuel=fuel,
        subjects=frozenset(subject for subject in _SUBJECTS if said.has(subject)),
        called_export="export" in file_name.casefold(),
    )
