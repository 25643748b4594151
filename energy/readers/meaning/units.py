"""The units of power and energy, however they are spelt, and where a title has them."""

import re
from functools import lru_cache

# In watts or watt-hours.
POWER_UNITS = {"W": 1.0, "kW": 1000.0, "mW": 0.001}
ENERGY_UNITS = {"Wh": 1.0, "kWh": 1000.0, "Wmin": 1 / 60, "MWh": 1e6}
SCALES = POWER_UNITS | ENERGY_UNITS

_HOURS = r"[- _·.]?(?:h(?:ou)?r?s?|stunden?|uur|heures?)"
_SPELLINGS = {
    "Wmin": r"w(?:att)?[- _]?min(?:ute)?s?",
    "kWh": rf"k(?:ilo)?w(?:att)?{_HOURS}|квт[ ·*.]?(?:ч|год)|ב?קוט.?ש",
    "MWh": r"(?-i:MWh|MWH)",
    "Wh": rf"w(?:att)?{_HOURS}",
    "kW": r"k(?:ilo)?w(?:atts?)?|квт",
    "mW": r"mw|milliwatts?",
    "W": r"w(?:atts?)?|вт",
}
_OTHER = re.compile(
    r"[(\[] ?(?:m?[va]|k?vah?|k?varh?|m?ah|hz|%|[°º]? ?[cf]|m\^?3|l|p|lx|dbm?|therms?|k?ohm|k?ω|[hk]?pa|m?bar"
    r"|amps?|volts?|deg ?[cf]|hours|kg|t|s|h|min"
    r"|[$€£]|kr|ct|zł|kwp|[^()\[\]]+/ ?(?:[km]?wh?p?|m2|m\^2|s|h)) ?[)\]]$|[$€£°%]|w/m2|/kwp",
    re.I,
)
# The minus of "A-" or "-A" means export, and must not be taken for a dash before the unit.
_SIGN = re.compile(r"(?<=\b[APRQ])-(?=[ (\[])|^-(?=[APRQ][ic]?\b)")


def unit_named(text: str) -> str | None:
    return next((unit for unit, pattern in _SPELLINGS.items() if re.fullmatch(pattern, text, re.I)), None)


def has_other_unit(title: str) -> bool:
    """Whether a title states a unit such as volts, degrees or a price."""
    return _OTHER.search(title) is not None


@lru_cache(maxsize=4096)
def less_unit(title: str) -> tuple[str, str | None]:
    """The title without its unit of power or energy, and that unit."""
    title = _SIGN.sub("−", title)
    for unit, pattern in _SPELLINGS.items():
        places = [
            rf"[(\[] ?(?:[^()]*\b(?:in|en) |avg |mean )?(?:{pattern}) ?[)\]]",
            rf"(?:^|(?: in| en)?[ _./,-]+)(?:{pattern})$",
            rf"(?-i:(?<=[a-z\d])(?=[A-Zk]))(?:{pattern})(?-i:(?![a-z]))" if unit != "mW" else "",
            rf"(?<![^ _(])(?:{pattern})(?:[ _.,:]|(?=[(/]))" if unit != "W" else "",
        ]
        if found := re.search("|".join(filter(None, places)), title, re.I):
            rest = " ".join(f"{title[: found.start()]} {title[found.end() :]}".split()).strip("_ -")
            again = re.sub(rf" ?{places[0]}", "", rest, flags=re.I)  # as in "TotWh [Wh]"
            return again, unit
    return title, None
