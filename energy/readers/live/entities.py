"""What a series in line protocol is: Home Assistant's entities, and the plain shapes that people write."""

import re
from dataclasses import dataclass
from functools import lru_cache

from energy.readers.live.batch import Sender
from energy.readers.readings import Origin
from energy.readers.titles import less_quantity
from households.kinds import Sense

_WATTS = {"w": 1.0, "watt": 1.0, "watts": 1.0, "kw": 1000.0, "power": 1.0, "power_w": 1.0, "power_kw": 1000.0}
_SENSES = {"occupancy": Sense.PRESENCE, "presence": Sense.PRESENCE, "motion": Sense.MOTION}
_NAME_TAGS = ("appliance", "entity_id", "name", "device", "sensor")
_PART = re.compile(r"(?:[^,\\]|\\.)+")
_TAG = re.compile(r"((?:[^=\\]|\\.)+)=(.+)")
_ESCAPE = re.compile(r"\\([ ,=])")
# A plug measures these itself. Energy is left out: a hub can go on working it out from a dead plug's last power.
_VITAL_SIGN = re.compile(r"(.+)_(?:voltage|current|frequency|linkquality|rssi|(?:device_)?temperature)(_\d+)?")
_STATISTIC = re.compile(r"(?<![a-z])(avg|average|mean|today|daily|yesterday|weekly|monthly|yearly)(?![a-z])")


@dataclass(frozen=True)
class Meaning:
    sender: Sender
    scale: float = 1.0
    sign_of_life: bool = False


@lru_cache(maxsize=8192)
def meaning_of(key: str, device_class: str = "", unit: str = "") -> Meaning | None:
    """`key` is a line's measurement and tags. None for an entity that is neither power nor presence."""
    first, *rest = _PART.findall(key) or [""]
    tags = {_plain(tag[1]).lower(): _plain(tag[2]) for tag in map(_TAG.fullmatch, rest) if tag}
    measurement, room = _plain(first), tags.get("room")
    name = next((tags[tag] for tag in _NAME_TAGS if tag in tags), "")
    entity = name == tags.get("entity_id")
    domain = tags.get("domain") or measurement.partition(".")[0]
    device_class = device_class or tags.get("device_class", "")

    if entity and domain in ("person", "device_tracker"):
        return Meaning(Sender(Origin(name, Sense.PERSON), on_change=True))
    if entity and domain == "binary_sensor":
        named = (word for word in name.split("_") if word in _SENSES)
        sense = _SENSES.get(device_class or next(named, ""))
        return Meaning(Sender(Origin(name, sense, room=room), on_change=True, known_as=name)) if sense else None
    if measurement.lower() in (*_SENSES, "occupied"):
        sense = Sense.OCCUPIED if measurement.lower().startswith("occup") else _SENSES[measurement.lower()]
        return Meaning(Sender(Origin(name or sense.value, sense, room=room), on_change=True))
    if tags.get("domain", "sensor") != "sensor":
        return None  # a plug's power limit is also in watts
    if scale := _WATTS.get((unit or tags.get("unit") or measurement).lower()):
        return Meaning(_plug(name) if entity else Sender(Origin(name, room=room)), scale)
    if entity and (sign := _VITAL_SIGN.fullmatch(name)):
        return Meaning(_plug(f"{sign[1]}_power{sign[2] or ''}"), sign_of_life=True)
    return None


def _plug(entity_id: str) -> Sender:
    entity_id = entity_id.removeprefix("sensor.")
    name = entity_id if _STATISTIC.search(entity_id) else less_quantity(entity_id)
    return Sender(Origin(name), on_change=True, known_as=entity_id)


def _plain(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)
