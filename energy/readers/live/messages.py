"""MQTT messages from Shelly, Tasmota and Zigbee2MQTT. A message is timed on arrival unless it has a time in UTC."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson

from energy.readers.live.batch import Batch, Sender
from energy.readers.readings import EARLIEST_MS, Origin
from households.kinds import Kind, Sense

LARGEST_MESSAGE_BYTES = 65_536
_MOST_OUTLETS = 8
_ENDPOINTS = {"": 0, "_left": 0, "_right": 1, "_a": 0, "_b": 1, "_c": 2}
_ENDPOINTS |= {f"_{letter}{index + 1}": index for letter in ("", "l") for index in range(_MOST_OUTLETS)}
_COMPONENT = r"(?:switch|pm1|em1|em|light|cover):\d"


def read_message(batch: Batch, topic: str, payload: bytes, at_ms: int) -> None:
    """Add what the message says to the batch. Most of a broker's messages are none of these, and say nothing."""
    if len(payload) > LARGEST_MESSAGE_BYTES:
        return
    for pattern, read in _TOPICS:
        if found := pattern.fullmatch(topic):
            try:
                body = orjson.loads(payload)
            except orjson.JSONDecodeError:
                body = payload.decode(errors="replace")
            read(_Device(batch, found["name"] or "", at_ms), body, found.groupdict().get("part") or "")
            return


@dataclass
class _Device:
    batch: Batch
    name: str
    at_ms: int

    def outlet(self, index: int, kind: Kind | None = None) -> Sender:
        return Sender(Origin(f"{self.name} {index + 1}" if index else self.name, kind=kind), on_change=True)

    def draws(self, index: int, watts: Any, kind: Kind | None = None) -> None:
        if type(watts) in (int, float):
            self.batch.add(self.outlet(index, kind), [self.at_ms], [watts])

    def turned_off(self, index: int) -> None:
        self.batch.add(self.outlet(index), [self.at_ms], [0], introduces=False)

    def senses(self, sense: Sense, state: Any) -> None:
        if isinstance(state, bool):
            self.batch.add(Sender(Origin(self.name, sense), on_change=True), [self.at_ms], [state])

    def timed(self, at_ms: Any) -> None:
        if type(at_ms) in (int, float) and EARLIEST_MS < at_ms < self.at_ms:
            self.at_ms = int(at_ms)


def _availability(device: _Device, body: Any, part: str) -> None:
    if str(body.get("state") if isinstance(body, dict) else body).lower() in ("offline", "false"):
        sensor = Sender(Origin(device.name, Sense.PRESENCE), on_change=True)
        for sender in (sensor, *map(device.outlet, range(_MOST_OUTLETS))):
            device.batch.add(sender, [device.at_ms], [math.nan], introduces=False)


def _shelly_1(device: _Device, body: Any, part: str) -> None:
    device.draws(int(part or 0), body, Kind.MAINS if device.name.startswith("shellyem3-") else None)


def _shelly_relay(device: _Device, body: Any, part: str) -> None:
    if body in ("off", "overpower"):
        device.turned_off(int(part))


def _shelly_motion(device: _Device, body: Any, part: str) -> None:
    device.senses(Sense.MOTION, _within(body, "motion"))


def _shelly_status(device: _Device, body: Any, part: str) -> None:
    if not isinstance(body, dict):
        return
    index = int(part[-1])
    watts = next((body[name] for name in ("apower", "act_power", "total_act_power") if name in body), None)
    if watts is not None:
        device.draws(index, 0 if body.get("output") is False else watts, Kind.MAINS if part[:3] == "em:" else None)
    elif body.get("output") is False:
        device.turned_off(index)
    else:
        device.batch.add_sign_of_life(device.outlet(index), device.at_ms)


def _shelly_event(device: _Device, body: Any, part: str) -> None:
    changes = _within(body, "params")
    if isinstance(changes, dict) and body.get("method") in ("NotifyStatus", "NotifyFullStatus"):
        if isinstance(changes.get("ts"), int | float):
            device.timed(round(changes["ts"] * 1000, 0))
        for component, status in changes.items():
            if re.fullmatch(_COMPONENT, component):
                _shelly_status(device, status, component)


def _tasmota_energy(device: _Device, body: Any, part: str) -> None:
    watts = _within(_within(body, "StatusSNS") or body, "ENERGY", "Power")
    for index, each in enumerate(watts[:_MOST_OUTLETS] if isinstance(watts, list) else [watts]):
        device.draws(index, each)


def _tasmota_relay(device: _Device, body: Any, part: str) -> None:
    # Tasmota reports a change of power, but not the one at switching off.
    if body == "OFF":
        device.turned_off(int(part or 1) - 1)


def _zigbee(device: _Device, body: Any, part: str) -> None:
    if not isinstance(body, dict):
        return
    seen = body.get("last_seen")
    with suppress(TypeError, ValueError):
        moment = datetime.fromisoformat(seen)  # type: ignore[arg-type]
        seen = moment.tzinfo and round(moment.timestamp() * 1000)
    device.timed(seen)
    # Every message repeats cached values, so the power can be from before the switch.
    # Beside a total, the others are its phases.
    for suffix, index in {"": 0}.items() if body.get("power") is not None else _ENDPOINTS.items():
        watts = body.get(f"power{suffix}")
        if body.get(f"energy_flow{suffix}") == "producing" and isinstance(watts, int | float):
            watts = -abs(watts)
        if f"power{suffix}" in body:
            device.draws(index, 0 if body.get(f"state{suffix}") == "OFF" else watts)
    if "presence" in body:
        device.senses(Sense.PRESENCE, body["presence"])
    else:
        device.senses(Sense.MOTION, body.get("occupancy"))


def _ignore(device: _Device, body: Any, part: str) -> None:
    pass


def _within(body: Any, *keys: str) -> Any:
    for key in keys:
        body = body.get(key) if isinstance(body, dict) else None
    return body


# The first match wins. Any levels may come before these.
_READERS: dict[str, Callable[[_Device, Any, str], None]] = {
    r"zigbee2mqtt[^/]*/(?P<name>bridge/.*|.+/[sg]et(/.*)?)": _ignore,
    r"zigbee2mqtt[^/]*/(?P<name>.+)/availability": _availability,
    r"zigbee2mqtt[^/]*/(?P<name>.+)": _zigbee,
    r"shellies/(?P<name>[^/]+)/(?:relay|emeter|light|roller)(?:/(?P<part>\d))?/power": _shelly_1,
    r"shellies/(?P<name>[^/]+)/relay/(?P<part>\d)": _shelly_relay,
    r"shellies/(?P<name>[^/]+)/status": _shelly_motion,
    r"(?P<name>[^/]+)/events/rpc": _shelly_event,
    rf"(?P<name>[^/]+)/status/(?P<part>{_COMPONENT})": _shelly_status,
    r"(?P<name>[^/]+)/(?:tele/|stat/)?(?:SENSOR|STATUS8|STATUS10)": _tasmota_energy,
    r"(?:cmnd/(?P<name>[^/]+)|[^/]+/cmnd)/[^/]+": _ignore,
    r"(?P<name>[^/]+)/(?:stat/)?POWER(?P<part>[1-8]?)": _tasmota_relay,
    r"(?P<name>[^/]+)/(?:online|(?:tele/)?LWT)": _availability,
}
_TOPICS = [(re.compile(rf"(?:[^/]*/)*?{pattern}"), read) for pattern, read in _READERS.items()]
