"""What the readers of all makes share: a device's message in hand, and what its earlier ones showed."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from energy.readers.live.batch import Batch, OffCommand
from energy.readers.live.senders import Sender, sender_of
from energy.readers.meaning.claims import names_appliance
from energy.readers.meaning.units import SCALES
from energy.readers.meaning.words import words_in
from energy.readers.readings import EARLIEST_MS, Origin
from households.kinds import Sense
from households.roles import Flow, Role

MOST_OUTLETS = 8


class Wiring(Enum):
    """What a device's make shows of what it measures."""

    OUTLET = auto()
    CLAMP = auto()  # around any one cable: the mains, an inverter's or a circuit's
    PHASE = auto()  # of a three-phase meter
    PHASES = auto()  # all three together


@dataclass
class Memory:
    switched: set[int] = field(default_factory=set)  # outlets whose own relay cuts all that they measure
    outlets: int = 1
    relays: dict[int, bool] = field(default_factory=dict)  # whether each is on, once a message has listed them all
    listed: bool = False  # a message has listed its relays, though it may have none
    least_relays: int = 1  # going by the highest number that a relay has reported under
    senders: set[Sender] = field(default_factory=set)


@dataclass
class Device:
    batch: Batch
    name: str
    at_ms: int
    memory: Memory
    topic: str = ""

    def draws(self, index: int, watts: Any, wiring: Wiring = Wiring.OUTLET) -> None:
        self.reads(_channel(self.name, index, wiring, "W"), watts)

    def counted(self, index: int, total: Any, unit: str, wiring: Wiring = Wiring.OUTLET) -> None:
        self.reads(_channel(self.name, index, wiring, unit), total)

    def fed_back(self, total: Any, unit: str) -> None:
        """A meter's second counter. On a plug it stays at zero."""
        drawn = _channel(self.name, 0, Wiring.CLAMP, unit)
        if total and drawn.origin.role is not Role.APPLIANCE:
            self.reads(drawn.with_origin(name=f"{self.name} export", flow=Flow.FEEDS), total)

    def reads(self, sender: Sender, value: Any) -> None:
        if type(value) in (int, float):
            self.memory.senders.add(sender)
            self.batch.add_one(sender, self.at_ms, value)

    def turned_off(self, index: int) -> None:
        self.batch.add_one(self._outlet(index), self.at_ms, 0, introduces=False)

    def switched_by(self, index: int, command: OffCommand) -> None:
        commands = self.batch.off_commands.setdefault(_outlet_name(self.name, index), {})
        commands.pop(command, None)
        commands[command] = None

    def is_alive(self, index: int) -> None:
        self.batch.add_sign_of_life(self._outlet(index), self.at_ms)

    def went_offline(self) -> None:
        # After a restart its memory is empty, but its channels' names are still known.
        usual = {Sender(Origin(self.name, Sense.PRESENCE), on_change=True), *map(self._outlet, range(MOST_OUTLETS))}
        for sender in usual | {sender for sender in self.memory.senders if not sender.counts}:
            self.batch.add(sender, [self.at_ms], [math.nan], introduces=False)

    def senses(self, sense: Sense, state: Any, name: str = "") -> None:
        if isinstance(state, bool):
            self.reads(Sender(Origin(name or self.name, sense), on_change=True), int(state))

    def timed(self, at_ms: Any) -> None:
        if type(at_ms) in (int, float) and EARLIEST_MS < at_ms < self.at_ms:
            self.at_ms = int(at_ms)

    def _outlet(self, index: int) -> Sender:
        return Sender(Origin(_outlet_name(self.name, index)), on_change=True)


def availability(device: Device, body: Any, part: str) -> None:
    if is_offline(body):
        device.went_offline()


def is_offline(body: Any) -> bool:
    return str(body.get("state") if isinstance(body, dict) else body).lower() in ("offline", "false")


def within(body: Any, *keys: str) -> Any:
    for key in keys:
        body = body.get(key) if isinstance(body, dict) else None
    return body


def _outlet_name(device: str, index: int) -> str:
    return f"{device} {index + 1}" if index else device


@lru_cache(maxsize=8192)
def _channel(device: str, index: int, wiring: Wiring, unit: str) -> Sender:
    """A device's name decides its role. Where the name says nothing, its wiring does."""
    name = _outlet_name(device, index)
    sender = replace(sender_of(name, device, unit), on_change=True, scale=SCALES[unit])
    if sender.unused:
        # A device's name is its owner's choice, and its message has said that this is power.
        sender = replace(sender, unused="").with_origin(role=Role.APPLIANCE)
    role = sender.origin.role
    if role is Role.APPLIANCE and (wiring is Wiring.OUTLET or names_appliance(words_in(device))):
        return sender
    if wiring in (Wiring.PHASE, Wiring.PHASES):
        sender = sender.with_origin(phase=index + 1 if wiring is Wiring.PHASE else None)
        if role in (Role.SOLAR, Role.BATTERY):
            return sender
        return replace(sender, assumed_meter=device).with_origin(role=Role.GRID)
    if role is Role.APPLIANCE:
        return sender.with_origin(role=None)
    if role is Role.SOLAR and wiring is Wiring.OUTLET:
        return sender.with_origin(supply=name)  # each plug has an inverter of its own
    return sender.with_origin(role=None) if index else sender  # a name speaks for the first clamp only
