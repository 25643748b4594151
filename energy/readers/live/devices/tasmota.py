"""Tasmota's messages. It reports a change of power, but not the one at switching off."""

import re
from typing import Any

from energy.readers.live.batch import OffCommand
from energy.readers.live.devices.device import MOST_OUTLETS, Device, within

_PREFIXES = ("cmnd", "stat", "tele")


def energy(device: Device, body: Any, part: str) -> None:
    report = within(within(body, "StatusSNS") or body, "ENERGY")
    if (watts := within(report, "Power")) is None:
        for index, total in enumerate(_each(within(report, "Total"))):
            device.counted(index, total, "kWh")
        return
    device.memory.outlets = len(_each(watts))
    for index, each in enumerate(_each(watts)):
        device.draws(index, each)
    _offer_commands(device)


def state(device: Device, body: Any, part: str) -> None:
    """The periodic message that lists every relay."""
    if isinstance(body, dict):
        found = ((re.fullmatch(r"POWER([1-8]?)", key), value) for key, value in body.items())
        device.memory.relays = {int(key[1] or 1) - 1: value != "OFF" for key, value in found if key}
        device.memory.listed = True
        _offer_commands(device)


def relay(device: Device, body: Any, part: str) -> None:
    """`part` is the relay's number, which a device with only one leaves out."""
    memory, index = device.memory, int(part or 1) - 1
    if part and index in memory.relays:
        memory.relays[index] = body != "OFF"
    if index >= memory.least_relays:
        memory.least_relays = index + 1
        _offer_commands(device)
    if body != "OFF":
        return
    if not part:
        if memory.outlets == 1:  # beside several meters, one relay is a contactor's
            device.turned_off(0)
    elif memory.outlets > 1:
        device.turned_off(index)
    elif memory.relays and not any(memory.relays.values()):  # a strip with one meter
        device.turned_off(0)


def sibling_topics(topic: str) -> list[str]:
    """A command's topic and, if it is Tasmota's, the same under the prefixes that its device reports with."""
    return [_with_prefix(topic, prefix) or topic for prefix in _PREFIXES] if "cmnd" in topic.split("/") else [topic]


def _offer_commands(device: Device) -> None:
    for index in range(device.memory.outlets if device.memory.senders else 0):
        device.switched_by(index, _switch_off(device, index))


def _switch_off(device: Device, index: int) -> OffCommand:
    """Only an outlet with both a meter and a relay has one. Behind a shared meter, any relay may be a freezer's."""
    memory, topic = device.memory, _with_prefix(device.topic, "cmnd")
    relays = len(memory.relays) if memory.listed else max(memory.least_relays, memory.outlets)
    if not topic or relays != memory.outlets:
        return OffCommand()
    number = index + 1 if memory.outlets > 1 else ""
    return OffCommand(f"{topic.rpartition('/')[0]}/POWER{number}", "OFF", presumed=not memory.listed)


def _with_prefix(topic: str, prefix: str) -> str:
    """The prefix may stand at any level of a full topic. Gives nothing unless exactly one level is a prefix."""
    levels = topic.split("/")
    if sum(level in _PREFIXES for level in levels) != 1:
        return ""
    return "/".join(prefix if level in _PREFIXES else level for level in levels)


def _each(value: Any) -> list[Any]:
    return value[:MOST_OUTLETS] if isinstance(value, list) else [value]
