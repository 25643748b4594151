"""Tasmota's messages. It reports a change of power, but not the one at switching off."""

import re
from typing import Any

from energy.readers.live.devices.device import MOST_OUTLETS, Device, within


def energy(device: Device, body: Any, part: str) -> None:
    report = within(within(body, "StatusSNS") or body, "ENERGY")
    if (watts := within(report, "Power")) is None:
        for index, total in enumerate(_each(within(report, "Total"))):
            device.counted(index, total, "kWh")
        return
    device.memory.outlets = len(_each(watts))
    for index, each in enumerate(_each(watts)):
        device.draws(index, each)


def state(device: Device, body: Any, part: str) -> None:
    """The periodic message that lists every relay."""
    if isinstance(body, dict):
        found = ((re.fullmatch(r"POWER([1-8])", key), value) for key, value in body.items())
        device.memory.relays = {int(key[1]) - 1: value != "OFF" for key, value in found if key}


def relay(device: Device, body: Any, part: str) -> None:
    """`part` is the relay's number, which a device with only one leaves out."""
    memory, index = device.memory, int(part or 1) - 1
    if part and index in memory.relays:
        memory.relays[index] = body != "OFF"
    if body != "OFF":
        return
    if not part:
        if memory.outlets == 1:  # beside several meters, one relay is a contactor's
            device.turned_off(0)
    elif memory.outlets > 1:
        device.turned_off(index)
    elif memory.relays and not any(memory.relays.values()):  # a strip with one meter
        device.turned_off(0)


def _each(value: Any) -> list[Any]:
    return value[:MOST_OUTLETS] if isinstance(value, list) else [value]
