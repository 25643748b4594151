"""Zigbee2MQTT's messages. Each repeats the device's cached values, so its power can be from before a switch."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from energy.readers.live.batch import OffCommand
from energy.readers.live.devices.device import MOST_OUTLETS, Device, Wiring
from households.kinds import Sense

_LETTERS = {"_a": 0, "_b": 1, "_c": 2}
_ENDPOINTS = {"_left": 0, "_right": 1, **_LETTERS}
_ENDPOINTS |= {f"_{letter}{index + 1}": index for letter in ("", "l") for index in range(MOST_OUTLETS)}
_LATER_PHASES = ("power_phase_b", "power_phase_c")
_POWERS = {"power", *(f"power{suffix}" for suffix in _ENDPOINTS)}
_ENDPOINT_POWERS = [(f"power{suffix}", suffix) for suffix in _ENDPOINTS]
_STATES = ["state", *(f"state{suffix}" for suffix in _ENDPOINTS)]


def is_report(body: Any) -> bool:
    """Whether a message under an unknown base topic has the shape of one of Zigbee2MQTT's."""
    if not isinstance(body, dict):
        return False
    return "linkquality" in body or (body.get("state") in ("ON", "OFF") and "power" in body)


def report(device: Device, body: Any, part: str) -> None:
    if not isinstance(body, dict):
        return
    seen = body.get("last_seen")
    with suppress(TypeError, ValueError):
        moment = datetime.fromisoformat(seen)  # type: ignore[arg-type]
        seen = moment.tzinfo and round(moment.timestamp() * 1000)
    device.timed(seen)
    if any(_is_number(value) for key, value in body.items() if key.removeprefix("total_") in _POWERS):
        _powers(device, body)
    else:
        _counters(device, body)
    if "presence" in body:
        device.senses(Sense.PRESENCE, body["presence"])
    else:
        device.senses(Sense.MOTION, body.get("occupancy"))


def _powers(device: Device, body: dict[str, Any]) -> None:
    endpoints = {suffix: _ENDPOINTS[suffix] for key, suffix in _ENDPOINT_POWERS if key in body}
    has_relays = any(f"state{suffix}" in body for suffix in endpoints)
    # Phases go by letters or by L1 to L3. Plain numbers are a strip's outlets.
    three_phases = sorted(endpoints.values()) == [0, 1, 2] and not has_relays and "_1" not in endpoints
    # On these meters `power` is the first phase, and `state` is no switch of what they measure.
    if "total_power" in body and ("power" in body or not three_phases):
        device.draws(0, body["total_power"], Wiring.PHASES)
    elif any(key in body for key in _LATER_PHASES):
        phases = [body.get("power"), *(body[key] for key in _LATER_PHASES if key in body)]
        device.draws(0, sum(phases) if all(map(_is_number, phases)) else None, Wiring.PHASES)
    elif body.get("power") is not None and three_phases:
        device.draws(0, body["power"], Wiring.PHASES)
    elif body.get("power") is not None:
        relays = [key for key in _STATES if key in body]
        is_off = relays and all(body[key] == "OFF" for key in relays)
        if relays:
            _switched_by(device, 0, body, relays[0] if len(relays) == 1 and "energy_flow" not in body else "")
        device.draws(0, 0 if is_off else _signed(body, ""), Wiring.CLAMP if "energy_flow" in body else Wiring.OUTLET)
    else:
        for suffix, index in endpoints.items():
            clamp = Wiring.CLAMP if suffix in _LETTERS and not has_relays else Wiring.OUTLET
            watts = 0 if body.get(f"state{suffix}") == "OFF" else _signed(body, suffix)
            device.draws(index, watts, Wiring.PHASE if three_phases else clamp)
            if f"state{suffix}" in body:
                _switched_by(device, index, body, f"state{suffix}")


def _switched_by(device: Device, index: int, body: dict[str, Any], key: str) -> None:
    """`key` names the state of the outlet's own relay, if it has one. A blind's state is no relay's."""
    has_relay = key and body[key] in ("ON", "OFF")
    device.switched_by(index, OffCommand(f"{device.topic}/set", f'{{"{key}":"OFF"}}') if has_relay else OffCommand())


def _counters(device: Device, body: dict[str, Any]) -> None:
    device.fed_back(body.get("produced_energy"), "kWh")
    for suffix, index in ({"": 0} if body.get("energy") is not None else _ENDPOINTS).items():
        device.counted(index, body.get(f"energy{suffix}"), "kWh")


def _signed(body: dict[str, Any], suffix: str) -> Any:
    watts = body[f"power{suffix}"]
    return -abs(watts) if body.get(f"energy_flow{suffix}") == "producing" and _is_number(watts) else watts


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
