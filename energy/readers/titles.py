"""What a column's title says of it: whose it is, in which unit, and whether it is electricity at all."""

import re
from dataclasses import replace

from energy.readers.files.cells import ENERGY_UNITS
from energy.readers.files.layout import Column
from energy.readers.options import Number
from households.kinds import Kind, Sense, guess_kind

NOT_ELECTRICITY = "not power, energy or presence"

_UNITS = {
    "Wmin": r"w(att)?[- _]?min(ute)?s?",
    "kWh": r"k(ilo)?w(att)?[- _·]?h(ou)?r?s?",
    "Wh": r"w(att)?[- _·]?h(ou)?r?s?",
    "kW": r"k(ilo)?w(atts?)?",
    "mW": r"mw|milliwatts?",
    "W": r"w(atts?)?",
}
_OTHER_UNIT = re.compile(r"[(\[](m?[va]|k?va|k?varh?|mwh|hz|%|°?[cf]|m3|l|p|[$€£]|eur|usd|gbp|lx|dbm?|therms?)[)\]]$")
_OTHER = re.compile(
    r"\b(volt(age|s)?|current(?! (power|consumption|usage))|amp(s|eres?)|temp([eé]rat\w+)?|humidity|pressure"
    r"|illuminance|weather|wind speed|dew point"
    r"|freq(uen\w+)?|hz|factor|pf|apparent\w*|reactive\w*|k?va|k?varh?|costs?|price|euro?|usd|gbp"
    r"|compensation|co2|rssi|linkquality|signal|uptime|label|index|id|battery( level)?$|m3"
    r"|forecast|yesterday|(?<=power )(max|min|peak|limit)|(max|min|peak)(imum)? power|^(max|min|peak)$"
    r"|spannung|spanning|tension|[vui] ?rms|v$|cos ?phi|intensity|kosten|preis|prijs|co[uû]t|unnamed"
    r"|rate|duration|serial|account|(meter|row|line) (number|no)|mprn|mpan|esiid|ean)\b"
    r"|^(row|s no|no|nr|n|table|issues|relay|interval|year|month|week|(week)?day|day of week|hour|minute|second)$"
    r"|^(is )?(weekend|holiday)$"
)
# Here a word for a quantity or a direction only says which sort of appliance it is, so the two count as one word.
_COMPOUND = re.compile(
    r"\b(pressure(?= (cook|wash))|euro(?= plug)|(motion|pir|presence)(?= (lamp|light)s?( power| energy)?$)"
    r"|temp(?= [a-z]+ (power|energy)$)|(weather|label|signal|rate|serial|frequency|return|production|p1)"
    r"(?= (station|printer|booster|monitor|server|drive|pump|fan|pc)\b)) "
)
_POWER = r"power|leistung|vermogen|puissance|poten(za|cia)|effekt|wattage|load|demand|current (power|consumption|usage)"
_COUNTER = r"counter|cumulative|summation|meter reading|z[aä]e?hlerstand|(meter)?stand(?= normaal| dal)|meterstand"
_ENERGY = rf"energy|energi[ae]|{_COUNTER}"
_FILLER = (
    r"active|real|electric(al)?|total|avg|average|mean|value|state|reading|usage|used|use|consumption|consumed"
    r"|verbrauch|verbruik|(today|this.month)(.s)?|daily|weekly|monthly|yearly|delivered|in"
)
_EXPORT = r"export(ed)?|return(ed)?|feed out|to grid|teruglevering|einspeisung|inject(ion|ie)"
_IMPORT = r"import(ed)?|from grid|net|netzbezug|bezug|levering|offtake|afname"
_GENERATION = r"production|produced|generation|generated|yield|erzeugung|^gen$"
_SOLAR = r"(solar|pv|inverter)( ac(?= ))?"
_TIME_OF_USE = r"(off |on |mid )?peak|shoulder|day|night|normaal|dal|dag|nacht|ht|nt"
_PARTS = {"tariff": r"t[1-4]|tarif+ ?[1-4]|(low|high|normal|day|night) tarif+", "phase": r"l[123]|phase [123abc]"}
_METER = r"electricity meter|p1|dsmr|utility meter|stromz[aä]e?hler"
_ABSENCE = r"unoccupied|not (occupied|(at )?home)|(nobody|no one) (at )?home|vacant|^(is )?(away|absent)$"
_SENSES = {
    Sense.MOTION: r"motion|pir|movement|bewegung|beweging|mouvement",
    Sense.OCCUPIED: rf"{_ABSENCE}|occupied|occupants|^(occ|people)$|((some|any)(one|body)|people|is) (at )?home"
    r"|^at home$|anwesend|anwesenheit",
    Sense.PRESENCE: r"presence|occupancy|pr[aä]e?senz|belegung|aanwezigheid",
}


def unit_named(text: str) -> str | None:
    return next((unit for unit, pattern in _UNITS.items() if re.fullmatch(pattern, text, re.I)), None)


def words_of(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", title))).casefold()


def described(title: str) -> Column:
    name, unit = _less_unit(title)
    words = _COMPOUND.sub(r"\1", words_of(name))
    if unit is None and (sensor := _sensor(title, words)):
        return sensor
    # With a unit of power, only a peak or a limit is not a reading: "Battery (W)" and "Gas boiler (W)" are.
    peak = unit not in ENERGY_UNITS and _has(r"(max|min|peak)(imum)?( power|$)", words)
    other = peak or _has(r"apparent|reactive|limit", words) if unit else _OTHER.search(words)
    if other or name == "#" or _OTHER_UNIT.search(name.lower()):
        return Column(title, name, skipped=NOT_ELECTRICITY)
    if unit:
        number: Number | None = Number.ENERGY if unit in ENERGY_UNITS else Number.POWER
    else:
        hints = re.findall(rf"\b(?:(?P<energy>{_ENERGY})|{_POWER})\b", words)
        number = None if not hints else Number.ENERGY if hints[-1][0] else Number.POWER
    device = _without(f"{_POWER}|{_ENERGY}|{_FILLER}", words)
    if re.fullmatch(r"(gas|water)( (meter|d?l))*", device):
        return Column(title, name, skipped=NOT_ELECTRICITY)
    export = _has(_EXPORT, words) or _generates(words)
    column = Column(title, name or title, unit, number, device=device, export=export)
    return _as_meter(column, words) or replace(column, unnamed=not device, device=device or "?")


def says_export(name: str) -> bool:
    return _has(_EXPORT, words_of(name))


def says_counter(title: str) -> bool:
    return _has(_COUNTER, words_of(title))


def less_quantity(name: str) -> str:
    """`kettle_power` and `Kettle energy today` are both the kettle."""
    quantity = rf"([ _]({_POWER}|{_ENERGY}|{_FILLER}))+(?=([ _]\d+)?$)".replace("current ", "current[ _]")
    return re.sub(quantity, "", name, flags=re.I) or name


def _generates(words: str) -> bool:
    """A solar pump, an inverter fridge and the load on an inverter all use power."""
    rest = _without(_SOLAR, words)
    uses = _has(rf"pump|consum\w+|load|house|home|{_IMPORT}|grid", rest) or guess_kind(rest) not in (
        Kind.OTHER,
        Kind.MAINS,
    )
    return _has(_GENERATION, words) or (rest != words and not uses)


def _less_unit(title: str) -> tuple[str, str | None]:
    for unit, pattern in _UNITS.items():
        bracketed = rf"[(\[] ?(?:[^()]*\bin |avg |mean )?(?:{pattern}) ?[)\]]"
        last = rf"(?:^|(?: in)?[ _./,-]+)(?:{pattern})$"
        anywhere = rf"|(?<![^ _])(?:{pattern})[ _.]" if unit != "W" else ""
        if found := re.search(f"{bracketed}|{last}{anywhere}", title, re.I):
            return " ".join(f"{title[: found.start()]} {title[found.end() :]}".split()).strip("_ -"), unit
    return title, None


def _sensor(title: str, words: str) -> Column | None:
    sense = next((sense for sense, pattern in _SENSES.items() if _has(pattern, words)), None)
    if sense is None or _has(f"{_POWER}|{_ENERGY}", words) or _OTHER.search(words):
        return None
    fillers = r"binary|sensor|detected|detector|is|state|status|home|house|whole|[01]"
    room = _without("|".join((*_SENSES.values(), fillers)), words)
    # In a table, "occupancy" is somebody's statement. Only a sensor's own report needs interpreting.
    sense = Sense.OCCUPIED if _has("occupancy", words) and sense is Sense.PRESENCE else sense
    name, absence = f"{room} {sense}".strip(), _has(_ABSENCE, words)
    return Column(title, name, None, Number.PRESENCE, sense=sense, room=room or None, absence=absence)


def _as_meter(column: Column, words: str) -> Column | None:
    part = next((part for part, pattern in _PARTS.items() if _has(pattern, words)), None)
    rest = _without("|".join((*_PARTS.values(), _EXPORT, _IMPORT)), column.device)
    if part is None and (leg := re.fullmatch(r"(.*\b(?:mains?|grid)) ?[123abc]", rest)):
        rest, part = leg[1], "phase"
    if (column.number is Number.ENERGY or column.export) and re.fullmatch(_TIME_OF_USE, rest):
        rest, part = "", "tariff"
    bare = rest in ("", "electricity", "meter") and rest != column.device
    if not (bare or part == "tariff" or _has(_METER, rest) or guess_kind(rest or words) is Kind.MAINS):
        return None
    device = "mains" if bare or rest in ("main", "grid") else rest or words
    name = device if not part and (column.export or _has(_IMPORT, words)) else column.name
    return replace(column, name=name, device=device, kind=Kind.MAINS, part=part, net=_has("net", words))


def _has(pattern: str, words: str) -> bool:
    return re.search(rf"\b({pattern})\b", words) is not None


def _without(pattern: str, words: str) -> str:
    return " ".join(re.sub(rf"\b({pattern})\b", " ", words).split())
