"""Which device an MQTT topic is of. A message is timed on arrival unless it has a time in UTC."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import orjson

from energy.readers.live.batch import Batch
from energy.readers.live.devices import esphome, shelly, tasmota, zigbee
from energy.readers.live.devices.device import Device, Memory, availability, is_offline
from energy.readers.meaning.evidence import NOT_ELECTRICITY

LARGEST_MESSAGE_BYTES = 65_536
_LONGEST_TOPIC = 400
_MOST_REMEMBERED = 20_000  # of each sort, so that a broker's traffic cannot use up the memory

Read = Callable[[Device, Any, str], None]


class MessageReader:
    """Reads one household's messages in order, since a device's earlier ones tell what its later ones mean."""

    def __init__(self) -> None:
        self._memories: dict[tuple[str, str], Memory] = {}  # by Zigbee2MQTT's base topic, if any, and name
        self._descriptions: dict[str, esphome.Description] = {}  # by state topic
        self._zigbee_bases: dict[str, None] = {}

    def read(self, batch: Batch, topic: str, payload: bytes, at_ms: int, retained: bool = False) -> None:
        """Add what the message says to the batch. A retained one can be any age, so it only tells what devices are."""
        if len(topic) > _LONGEST_TOPIC:
            return
        batch.received_ms.add(at_ms)
        try:
            body = orjson.loads(payload)
        except orjson.JSONDecodeError:
            body = payload.decode(errors="replace")
        if topic.endswith("/config") and (found := esphome.described(body)):
            _remember(self._descriptions, *found)
        elif topic.endswith("/bridge/state"):
            self._bridge(batch, topic.removesuffix("/bridge/state"), at_ms, gone=is_offline(body) and not retained)
        elif not retained:
            self._read(batch, topic, body, at_ms)

    def _bridge(self, batch: Batch, base: str, at_ms: int, *, gone: bool) -> None:
        _remember(self._zigbee_bases, base, None)
        for (its_base, name), memory in self._memories.items() if gone else ():
            if its_base == base and memory.senders:
                Device(batch, name, at_ms, memory).went_offline()

    def _read(self, batch: Batch, topic: str, body: Any, at_ms: int) -> None:
        bases = [base for base in self._zigbee_bases if topic.startswith(f"{base}/")]
        base, read, name, part = _route(topic, max(bases, key=len, default=""))
        if read is None and "/" in topic and zigbee.is_report(body):
            read, (base, _, name) = zigbee.report, topic.rpartition("/")
        if read is None:
            batch.unused[topic] = "not a topic that Wattward reads"
            return
        if (base, name) not in self._memories:
            _remember(self._memories, (base, name), Memory())
        device = Device(batch, name, at_ms, self._memories[base, name], topic)
        if read in (esphome.sensor, esphome.binary_sensor):
            read(device, body, part, self._descriptions.get(topic, esphome.Description()))
        else:
            read(device, body, part)
        if read in (zigbee.report, tasmota.energy) and not device.memory.senders:
            batch.unused[topic] = NOT_ELECTRICITY


def _ignore(device: Device, body: Any, part: str) -> None:
    pass


# The first match wins. These follow Zigbee2MQTT's base topic.
_ZIGBEE: dict[str, Read] = {
    r"(?:bridge/.*|.+/[sg]et(?:/.*)?)": _ignore,
    r"(?P<name>.+)/availability": availability,
    r"(?P<name>.+)": zigbee.report,
}
# Any levels may come before these.
_OTHERS: dict[str, Callable[..., None]] = {
    r"shellies/(?P<name>[^/]+)/(?P<part>(?:relay|emeter|light|roller)(?:/\d)?/(?:power|energy|total))": (
        shelly.first_generation
    ),
    r"shellies/(?P<name>[^/]+)/relay/(?P<part>\d)": shelly.relay,
    r"shellies/(?P<name>[^/]+)/status": shelly.motion,
    r"(?P<name>[^/]+)/events/rpc": shelly.event,
    rf"(?P<name>[^/]+)/status/(?P<part>{shelly.COMPONENT})": shelly.status,
    r"(?P<name>[^/]+)/(?:tele/|stat/)?(?:SENSOR|STATUS8|STATUS10)": tasmota.energy,
    r"cmnd/.+": _ignore,
    r"(?P<name>[^/]+)/(?:tele/)?STATE": tasmota.state,
    r"(?P<name>[^/]+)/(?:stat/)?POWER(?P<part>[1-8]?)": tasmota.relay,
    r"(?P<name>[^/]+)/sensor/(?P<part>[^/]+)/state": esphome.sensor,
    r"(?P<name>[^/]+)/binary_sensor/(?P<part>[^/]+)/state": esphome.binary_sensor,
    r"(?P<name>[^/]+)/(?:online|status|availability|(?:tele/)?LWT)": availability,
    r".+/(?:[sg]et|rpc|command)": _ignore,
}
_USUAL_BASE = re.compile(r"(?:[^/]*/)*?zigbee2mqtt[^/]*(?=/)")


@lru_cache(maxsize=_MOST_REMEMBERED)
def _route(topic: str, zigbee_base: str) -> tuple[str, Callable[..., None] | None, str, str]:
    """The Zigbee2MQTT base that a topic is under, its reader, its device's name and the part of that device."""
    base = usual[0] if (usual := _USUAL_BASE.match(topic)) else zigbee_base
    others = [("", f"(?:[^/]*/)*?{pattern}", read) for pattern, read in _OTHERS.items()]
    own = [(base, f"{re.escape(base)}/{pattern}", read) for pattern, read in _ZIGBEE.items() if base]
    # Other makes may share a base topic such as "home".
    for under, pattern, read in own if usual else [*own[:-1], *others, *own[-1:]]:
        if found := re.fullmatch(pattern, topic):
            return under, read, found.groupdict().get("name") or "", found.groupdict().get("part") or ""
    return "", None, "", ""


def _remember(known: dict[Any, Any], key: Any, value: Any) -> None:
    if len(known) >= _MOST_REMEMBERED:
        del known[next(iter(known))]
    known[key] = value
