"""What one series' title, unit and classes claim it to be, before its numbers and its neighbours are heard."""

import re
from dataclasses import replace
from enum import Enum, auto

from energy.readers.meaning.evidence import NOT_ELECTRICITY, Evidence, Meaning
from energy.readers.meaning.units import ENERGY_UNITS, has_other_unit, less_unit, unit_named
from energy.readers.meaning.words import QUANTITY, Words, less_quantity, words_in
from energy.readers.options import Number
from households.kinds import Kind, Sense, guess_kind
from households.roles import Flow, Role


class Claim(Enum):
    ROLE = auto()  # the meaning has its role, or is of presence
    WHOLE = auto()  # "house", "total": the meter's, unless something else supplies the home too
    USE = auto()  # "consumption": a meter's, a home's or a plug's
    DELIVERED = auto()  # to the home or by it
    GENERATION = auto()  # all of it, or what a utility saw of it
    STORAGE = auto()  # "battery", "charging": the home's battery, or a charger
    UNNAMED = auto()  # "power", "value"
    UNKNOWN = auto()  # words that the vocabulary lacks


SHARE = "it is a share of other readings"
_NEVER_READINGS = {
    "forecast": "it is a forecast",
    "limit": "it is a limit or a rating",
    "inactive": NOT_ELECTRICITY,
    "money": NOT_ELECTRICITY,
    "derived": "it is worked out from other readings",
}
_SENSES = {"motion": Sense.MOTION, "absent": Sense.OCCUPIED, "occupied": Sense.OCCUPIED, "presence": Sense.PRESENCE}
_WHOLE_TITLES = {"only_occupied": Sense.OCCUPIED, "only_absent": Sense.OCCUPIED}
_PHASE = re.compile(r"\b(?:l ?(?=[123])|(?:phase|fase|fas|faza|vaihe|leg) ?l?)([123abc])\b")
_METERS_PHASE = re.compile(r"(?:\bchannel (?=[abc])|(?:(?<=mains)|(?<=main)|(?<=grid)) ?)([123abc])\b")
_SUPPLY = ("grid", "import", "export", "solar", "generation", "inverter", "battery", "discharge")
_DIRECTION = ("import", "export", "net", "charge", "discharge")
_PLACES = {"grid": "grid", "solar": "solar", "battery": "battery", "house": "home", "use": "home"}


def claimed(evidence: Evidence) -> tuple[Meaning, Claim]:
    stated = evidence.stated or Meaning(evidence.title)
    if stated.skipped or stated.sense or (stated.role and stated.name):
        return replace(stated, device=stated.device or stated.name.casefold()), Claim.ROLE
    name, unit = less_unit(evidence.title)
    unit = stated.unit or unit_named(evidence.unit) or unit
    words = words_in(name)
    if not (stated.role or evidence.wanted):
        if not unit and (sensor := _sensor(stated, words)):
            return sensor, Claim.ROLE
        if reason := _why_no_reading(evidence, words, unit):
            return replace(stated, name=stated.name or name, skipped=reason), Claim.ROLE
    number = _number(evidence, stated, words, unit)
    shown = evidence.shown or (less_quantity(name) if evidence.live or evidence.of_a_hub else name or evidence.title)
    meaning, claim = _of_words(replace(stated, name=shown, unit=unit, number=number), words, evidence)
    meaning = replace(meaning, name=stated.name or meaning.name, unnamed=stated.unnamed or meaning.unnamed)
    if evidence.of_a_hub and not (number or stated.role):
        # A hub's entity may be anything, unless it is named as an appliance or a meter and nothing more.
        last = Words(words.without("filler").terms[-1:])
        meaning = replace(meaning, doubtful=not (names_appliance(last) or last.has(*_SUPPLY, "use", "house")))
    if stated.role:
        flow = meaning.flow if stated.flow is Flow.BOTH else stated.flow
        return replace(meaning, role=stated.role, flow=flow, skipped=None), Claim.ROLE
    return meaning, claim


def less_phase(device: str) -> str:
    return " ".join(_PHASE.sub(" ", device).split())


def names_appliance(words: Words) -> bool:
    """Whether a text names something that uses power. "AC" does not, beside a word for a supply."""
    text = re.sub(r"\bac\b", "", str(words)) if words.has(*_SUPPLY) else str(words)
    kind = guess_kind(text)
    return words.has("appliance") or kind not in (Kind.OTHER, Kind.MAINS)


def names_fuel(words: Words, *, metered: bool = True) -> bool:
    """Whether a text speaks of gas, water or heat, and not of an appliance. Only if `metered` is "gas fire" gas."""
    if words.has("electricity") or names_appliance(words) or words.has("plug"):
        return False
    return (words.has("gas") and (metered or not words.unknown)) or (
        words.has("water") and not words.unknown and not words.has("power")
    )


def _sensor(stated: Meaning, words: Words) -> Meaning | None:
    senses = _SENSES | (_WHOLE_TITLES if len(words.terms) == 1 else {})
    concept = next((concept for concept in senses if words.has(concept)), None)
    rest = words.without(*senses, "sensing")
    if concept is None or rest.has("power", "energy", "other", "modifier") or _ends_in_a_light(words, concept):
        return None
    room = re.sub(r"\b[01]\b", "", str(rest)).strip()
    # In a table, "occupancy" is somebody's statement. Only a sensor's own report needs interpreting.
    sense = Sense.OCCUPIED if "occupancy" in str(words) and concept == "presence" else senses[concept]
    name, absence = f"{room} {sense}".strip(), concept.endswith("absent")
    return Meaning(stated.title, name, None, Number.PRESENCE, sense=sense, room=room or None, absence=absence)


def _ends_in_a_light(words: Words, concept: str) -> bool:
    return str(words.after(concept)).removesuffix("s") in ("lamp", "light")


def _why_no_reading(evidence: Evidence, words: Words, unit: str | None) -> str | None:
    classed = evidence.device_class in ("power", "energy")
    if (evidence.unit and not unit) or (evidence.device_class and not classed) or evidence.title == "#":
        return NOT_ELECTRICITY
    if reason := next((reason for concept, reason in _NEVER_READINGS.items() if words.has(concept)), None):
        return reason
    if words.has("gadget") and (words.has("battery") or (words.has("charge") and evidence.live)):
        return "it is the battery of a phone or the like"
    if _is_extreme(words, unit):
        return "it is a peak, not a reading"
    fuel = names_fuel(words, metered=unit in ENERGY_UNITS or words.has("use", "meter", "counter", "energy"))
    if fuel or has_other_unit(evidence.title if "/" in evidence.title else less_unit(evidence.title)[0]):
        return NOT_ELECTRICITY
    if unit or classed:
        return None
    following = words.after("modifier")
    modified = names_appliance(following) or following.has("power", "use", "plug", "number" * words.has("tariff"))
    other = words.has("other", "meter_id", "billing") or (words.has("modifier") and not modified)
    if words.is_one("relay", "amperes") and words.has("relay", "other"):
        return NOT_ELECTRICITY if evidence.of_a_hub or evidence.live else None
    lone = words.is_one("numbering") or (len(words.terms) > 1 and str(words).endswith(" v"))
    level = str(words).endswith("battery") and not words.has(*_DIRECTION) and (evidence.of_a_hub or evidence.live)
    return NOT_ELECTRICITY if other or lone or level else None


def _is_extreme(words: Words, unit: str | None) -> bool:
    """The greatest or least power is no reading. Energy at peak hours is one, and so is the power of Max's PC."""
    if not words.has("extreme"):
        return False
    if words.only("extreme").has("register") and (unit in ENERGY_UNITS or not (unit or words.has("power"))):
        return False
    following = words.after("extreme")
    return not (names_appliance(following) or following.unknown or following.has("place"))


def _number(evidence: Evidence, stated: Meaning, words: Words, unit: str | None) -> Number | None:
    if stated.certain or stated.number is Number.MEAN:
        return stated.number
    counts = evidence.state_class.startswith("total")
    if unit:
        return Number.POWER if unit not in ENERGY_UNITS else Number.COUNTER if counts else Number.ENERGY
    if counts or evidence.device_class == "energy":
        return Number.COUNTER
    hints = words.only("power", "energy", "counter")
    if evidence.device_class == "power" or (hints and hints.terms[-1].means("power")):
        return Number.POWER
    over_time = words.has("period") or (words.has("total") and evidence.of_a_hub)
    return Number.ENERGY if hints or (over_time and words.has("use", *_SUPPLY)) else None


def _of_words(meaning: Meaning, words: Words, evidence: Evidence) -> tuple[Meaning, Claim]:
    """With its device, its part of that device, its flow, and its role if the words leave no doubt."""
    own = words.without(*QUANTITY, "modifier" * words.after("modifier").has("power", "use"))
    if _is_appliance(words, evidence):
        feeds = words.has("export", "generation") and not names_appliance(words.after("export", "generation"))
        device = str(own.without("export", "generation") if feeds else own)
        flow = Flow.FEEDS if feeds else Flow.BOTH
        return replace(meaning, role=Role.APPLIANCE, device=device, flow=flow), Claim.ROLE
    if between := _between(words):
        return _of_a_path(meaning, *between, evidence), Claim.ROLE
    meaning, own = _with_part(meaning, words, own, by_period=evidence.by_date or evidence.has_ends)
    role, claim = _role(words, own, evidence)
    feeds, draws = words.has("export"), words.has("import")
    if role is Role.BATTERY or claim is Claim.STORAGE:
        feeds, draws = (
            (words.has("discharge"), words.has("charge")) if words.has("discharge", "charge") else (feeds, draws)
        )
    if role is Role.GRID and not (feeds or draws) and words.has("grid") and not words.has("inverter"):
        feeds, draws = words.has("generation"), words.has("use", "delivered") and not words.has("net")
    flow = Flow.BOTH if feeds == draws else Flow.FEEDS if feeds else Flow.DRAWS
    device = str(own.without(*_DIRECTION, "generation" * (role is Role.GRID)))
    unnamed = not device and claim in (Claim.UNNAMED, Claim.USE, Claim.DELIVERED)
    net = words.has("net") and flow is Flow.BOTH
    return replace(meaning, role=role, flow=flow, device=device, unnamed=unnamed, net=net), claim


def _is_appliance(words: Words, evidence: Evidence) -> bool:
    if str(words.only("appliance")) == "station" and words.has(*_SUPPLY):
        return False  # a solar portal's word for a site
    if names_appliance(words) or evidence.known_kind not in (None, Kind.OTHER, Kind.MAINS):
        return True
    return words.has("plug", "circuit", "place") and not words.has("grid", "solar", "inverter", "battery", "import")


def _with_part(meaning: Meaning, words: Words, own: Words, *, by_period: bool) -> tuple[Meaning, Words]:
    """With its phase or its tariff register, and the words that are left to name its device."""
    if found := _PHASE.search(str(own)) or (own.has("grid", "house") and _METERS_PHASE.search(str(own))):
        left = words_in(found.re.sub(" ", str(own)))
        return replace(meaning, part="phase", phase="123abc".index(found[1]) % 3 + 1), left
    billed = meaning.number is not Number.POWER and (
        meaning.number or by_period or words.has("use", "delivered", "tariff")
    )
    metered = billed or words.has("import", "export", "grid")
    if words.has("register", "tariff") and metered and not words.has("solar", "inverter", "battery"):
        register = str(words.only("register") or words.only("tariff", "number"))
        register = f"T{register[-1]}" if register[-1].isdigit() else register
        return replace(meaning, part="tariff", register=register), own.without("register", "tariff", "number")
    return meaning, own


def _role(words: Words, own: Words, evidence: Evidence) -> tuple[Role | None, Claim]:
    strange = own.unknown
    if words.has("battery_maker") and not words.without("battery_maker").has("battery", "charge", "discharge"):
        # Tesla's gateway reports the whole home under its battery's name.
        others = {"site": Role.GRID, "solar": Role.SOLAR, "use": Role.HOME}
        if role := next((role for concept, role in others.items() if words.has(concept)), None):
            return role, Claim.ROLE
    if words.has("battery", "discharge") or (words.has("charge") and not words.has("use")):
        sure = words.has("discharge", "inverter", "solar", "house") or (words.has("battery") and words.has("charge"))
        return (Role.BATTERY, Claim.ROLE) if sure and not (strange and evidence.live) else (None, Claim.STORAGE)
    if words.has("import", "export", "net") or words.without("inverter").has("grid"):
        return Role.GRID, Claim.ROLE
    if words.has("meter") and words.has("inverter") and not words.has("generation", "solar"):
        return Role.GRID, Claim.ROLE
    if words.has("use") and words.has("solar") and not words.has("house", "inverter"):
        return None, Claim.UNKNOWN
    if words.has("use", "house") and words.has("inverter") and not words.has("generation"):
        return Role.HOME, Claim.ROLE
    if words.has("solar") or (words.has("inverter") and not str(words).endswith("inverter ac")):
        return Role.SOLAR, Claim.ROLE
    if words.has("generation"):
        return None, Claim.GENERATION
    if words.has("house") and (words.has("use") or not strange):
        return None, Claim.WHOLE
    if own.without("number", "meter", "phase", "direct"):
        return None, Claim.UNKNOWN
    if words.has("meter") or (words.has("total") and not words.has("energy", "counter")):
        return None, Claim.WHOLE
    if own and not words.has(*QUANTITY):
        return None, Claim.UNKNOWN
    if words.has("delivered") and not words.has("use", "counter"):
        return None, Claim.DELIVERED
    return None, Claim.USE if words.has("use") else Claim.UNNAMED


def _between(words: Words) -> tuple[str, str] | None:
    """The two ends of a title such as "PV to battery"."""
    if words.has("direct_use"):
        return "solar", "home"
    ends = [words_in(side) for side in re.split(r" (?:to|naar|vers|zu[mr]?) ", str(words))]
    places = [next((place for concept, place in _PLACES.items() if end.has(concept)), "") for end in ends]
    return (places[0], places[1]) if len(places) == 2 and all(places) and places[0] != "home" else None


def _of_a_path(meaning: Meaning, source: str, sink: str, evidence: Evidence) -> Meaning:
    """What crossed the meter adds up to its import or export. The other paths are settled among a table's columns."""
    in_a_table = not (evidence.live or evidence.of_a_hub)
    meaning = replace(meaning, path=(source, sink) if in_a_table else None, part="tariff", device="")
    if "grid" not in (source, sink):
        return replace(meaning, register=f"{source} to {sink}") if in_a_table else replace(meaning, skipped=SHARE)
    flow, register = (Flow.DRAWS, sink) if source == "grid" else (Flow.FEEDS, source)
    return replace(meaning, role=Role.GRID, flow=flow, register=register)
