"""What a series in line protocol is: Home Assistant's entities, and the plain shapes that people write."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from energy.readers.live.senders import Sender, named_sender, sender_of, with_stated_role
from energy.readers.meaning.evidence import NOT_ELECTRICITY
from energy.readers.meaning.units import ENERGY_UNITS, unit_named
from energy.readers.meaning.words import less_quantity
from energy.readers.options import ROLES
from energy.readers.prices.units import price_unit
from energy.readers.readings import Origin
from households.kinds import Sense
from households.names import LONGEST_NAME

_MEASUREMENTS = {"power": "W", "power_w": "W", "power_kw": "kW", "counter_wh": "Wh", "counter_kwh": "kWh"}
_SENSES = {"occupancy": Sense.PRESENCE, "presence": Sense.PRESENCE, "motion": Sense.MOTION}
_NAME_TAGS = ("appliance", "entity_id", "name", "device", "sensor")
_PART = re.compile(r"(?:[^,\\]|\\.)+")
_TAG = re.compile(r"((?:[^=\\]|\\.)+)=(.+)")
_ESCAPE = re.compile(r"\\([ ,=])")
# A plug measures these itself. Energy is left out: a hub can go on working it out from a dead plug's last power.
_VITAL_SIGN = re.compile(r"(.+)_(?:voltage|current|frequency|linkquality|rssi|(?:device_)?temperature)(_\d+)?")
_STATISTIC = re.compile(r"(?<![a-z])(avg|average|mean|today|daily|yesterday|weekly|monthly|yearly)(?![a-z])")
# Stored channels are keyed by an id less these words, so this must not change as the vocabulary does.
_KEY_SUFFIX = re.compile(
    r"([ _](power|leistung|vermogen|puissance|poten(za|cia)|effekt|wattage|load|demand|energy|energi[ae]"
    r"|current[ _](power|consumption|usage)|counter|cumulative|summation|z[aä]e?hlerstand|meterstand|active|real"
    r"|electric(al)?|total|value|state|reading|usage|used|use|consumption|consumed|verbrauch|verbruik|delivered|in"
    r"|this.month(.s)?))+(?=([ _]\d+)?$)",
    re.I,
)


@dataclass(frozen=True)
class Series:
    """It has readings, shows a plug to be alive, or has prices. Otherwise it is of no use."""

    label: str
    sender: Sender | None = None
    sign_of: Sender | None = None
    price_unit: str = ""
    why_unused: str = NOT_ELECTRICITY


@lru_cache(maxsize=8192)
def series_of(key: str, device_class: str = "", unit: str = "", state_class: str = "") -> Series:
    """`key` is a line's measurement and tags."""
    first, *rest = _PART.findall(key) or [""]
    tags = {_plain(tag[1]).lower(): _plain(tag[2]) for tag in map(_TAG.fullmatch, rest) if tag}
    measurement, room = _plain(first), tags.get("room")
    name = next((tags[tag] for tag in _NAME_TAGS if tag in tags), "")
    entity = name == tags.get("entity_id")
    domain = (tags.get("domain") or measurement.partition(".")[0]) if entity else ""
    device_class, unit = device_class or tags.get("device_class", ""), unit or tags.get("unit") or measurement
    label = name if entity else f"{measurement} {name}".strip()

    if domain in ("person", "device_tracker"):
        return Series(label, Sender(Origin(name, Sense.PERSON), on_change=True))
    if domain == "binary_sensor":
        sense = sense_of(name, device_class)
        return Series(
            label, Sender(Origin(name, sense, room=room), on_change=True, known_as=(name,)) if sense else None
        )
    if measurement.lower() in (*_SENSES, "occupied"):
        sense = Sense.OCCUPIED if measurement.lower().startswith("occup") else _SENSES[measurement.lower()]
        return Series(label, Sender(Origin(name or sense.value, sense, room=room), on_change=True))
    known_unit = _MEASUREMENTS.get(unit.lower()) or (unit != "MW" and unit_named(unit))
    if tags.get("domain", "sensor") != "sensor":
        return Series(label, why_unused="it is a setting, not a sensor") if known_unit else Series(label)
    if known_unit:
        if entity:
            sender = entity_sender(name.removeprefix("sensor."), known_unit, device_class, state_class)
        else:
            sender = named_sender(name, known_unit).with_origin(room=room)
        return Series(label, with_stated_role(sender, tags["role"]) if tags.get("role") in ROLES else sender)
    if entity and (sign := _VITAL_SIGN.fullmatch(name.removeprefix("sensor."))):
        return Series(label, sign_of=entity_sender(f"{sign[1]}_power{sign[2] or ''}", "W"))
    is_price = 0 < len(name) <= LONGEST_NAME and name.isprintable() and price_unit(unit)
    return Series(name, price_unit=unit) if is_price else Series(label)


def sense_of(entity_id: str, device_class: str) -> Sense | None:
    """What a binary sensor senses of people, if anything."""
    named = (word for word in entity_id.split("_") if word in _SENSES)
    return _SENSES.get(device_class or next(named, ""))


def entity_sender(entity_id: str, unit: str, device_class: str = "", state_class: str = "") -> Sender:
    """The sender that a sensor of power or energy is, given its id without the domain."""
    if unit not in ENERGY_UNITS and _STATISTIC.search(entity_id):
        sender = sender_of(entity_id, entity_id, unit)
        return replace(sender, on_change=True, unused=sender.unused or "it is an average of other readings")
    sender = sender_of(less_quantity(entity_id), entity_id, unit, device_class, state_class)
    return replace(sender, on_change=True, known_as=(entity_id, _KEY_SUFFIX.sub("", entity_id) or entity_id))


def _plain(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)
