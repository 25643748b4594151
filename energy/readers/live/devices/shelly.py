"""Shelly's messages. An energy meter's relay is a dry contact, and says nothing of what its clamps measure."""

import re
from typing import Any

import orjson

from energy.readers.live.batch import OffCommand
from energy.readers.live.devices.device import Device, Wiring, within
from households.kinds import Sense

COMPONENT = r"(?:switch|pm1|em1|em|light|cover):\d"


def first_generation(device: Device, body: Any, part: str) -> None:
    """`part` is like `relay/0/power`. A Shelly 2 has one meter for both relays, and gives it no number."""
    component, *number, quantity = part.split("/")
    index, wiring = int(number[0]) if number else 0, Wiring.OUTLET
    if component == "emeter":
        wiring = Wiring.PHASE if re.search("em3|3em", device.name, re.I) else Wiring.CLAMP
    elif component == "relay" and number:
        device.memory.switched.add(index)
        device.switched_by(index, OffCommand(f"{device.topic.removesuffix(quantity)}command", "off"))
    if quantity == "power":
        device.draws(index, body, wiring)
    elif component != "emeter":
        device.counted(index, body, "Wmin")
    elif quantity == "total":  # a clamp's `energy` is only that of the last minute
        device.counted(index, body, "Wh", wiring)


def relay(device: Device, body: Any, part: str) -> None:
    if body in ("off", "overpower") and int(part) in device.memory.switched:
        device.turned_off(int(part))


def motion(device: Device, body: Any, part: str) -> None:
    device.senses(Sense.MOTION, within(body, "motion"))


def status(device: Device, body: Any, part: str) -> None:
    """An event has only what changed, so a missing power is not zero."""
    if not isinstance(body, dict):
        return
    component, index = part.split(":")[0], int(part[-1])
    wiring = {"em": Wiring.PHASES, "em1": Wiring.CLAMP}.get(component, Wiring.OUTLET)
    watts = next((body[name] for name in ("apower", "act_power", "total_act_power") if name in body), None)
    if "apower" in body or "aenergy" in body:
        device.memory.switched.add(index)
        if component == "switch":
            device.switched_by(index, _switch_off(device.topic.rsplit("/", 2)[0], index))
    is_off = body.get("output") is False and index in device.memory.switched
    if watts is not None:
        device.draws(index, 0 if is_off else watts, wiring)
    elif is_off:
        device.turned_off(index)
    else:
        device.is_alive(index)
        device.counted(index, within(body, "aenergy", "total"), "Wh")


def event(device: Device, body: Any, part: str) -> None:
    changes = within(body, "params")
    if isinstance(changes, dict) and body.get("method") in ("NotifyStatus", "NotifyFullStatus"):
        if isinstance(changes.get("ts"), int | float):
            device.timed(round(changes["ts"] * 1000, 0))
        for component, changed in changes.items():
            if re.fullmatch(COMPONENT, component):
                status(device, changed, component)


def _switch_off(prefix: str, index: int) -> OffCommand:
    """An RPC call, which every later generation takes. It answers under `src`, which keeps that to its own topics."""
    call = {"id": 1, "src": f"{prefix}/wattward", "method": "Switch.Set", "params": {"id": index, "on": False}}
    return OffCommand(f"{prefix}/rpc", orjson.dumps(call).decode())
