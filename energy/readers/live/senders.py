"""Who sends a series of live readings, and what the one decision on roles and units makes of its name."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from energy.readers.meaning.decision import propose
from energy.readers.meaning.evidence import NOT_ELECTRICITY, Evidence
from energy.readers.meaning.units import ENERGY_UNITS, SCALES
from energy.readers.options import ROLES, Number
from energy.readers.readings import Origin
from households.names import LONGEST_NAME
from households.roles import Flow, Role


@dataclass(frozen=True)
class Sender:
    origin: Origin
    on_change: bool = False  # it may say nothing while its value holds
    title: str = ""  # what its role was proposed from; nothing where the sender stated its role
    known_as: tuple[str, ...] = ()  # its own id, and other names that its channel may already have
    counts: bool = False  # its values are a running total of energy
    scale: float = 1.0  # to watts or watt-hours
    unused: str = ""  # why it gets no channel. One that it already has goes on storing its readings
    assumed_meter: str = ""  # a three-phase meter's name, where it is taken to measure the grid
    channel_id: int | None = None  # where a person has said which channel it feeds, which has a feed already

    @property
    def label(self) -> str:
        return self.known_as[0] if self.known_as else self.origin.name

    @cached_property
    def is_well_named(self) -> bool:
        origin = self.origin
        names = (origin.name, *filter(None, (origin.room, origin.part_of)), *self.known_as)
        return all(name.isprintable() and 0 < len(name.strip()) <= LONGEST_NAME for name in names)

    @cached_property
    def measures(self) -> str:
        """Senders that differ in this must not share a channel, however alike their names."""
        origin = self.origin
        flow = "feeds" if origin.flow is Flow.FEEDS and origin.role is not Role.SOLAR else ""
        return f"{origin.role} {flow} {origin.phase or ''} {origin.register}" if origin.role else ""

    def with_origin(self, **changes: object) -> "Sender":
        return replace(self, origin=replace(self.origin, **changes))  # type: ignore[arg-type]


@lru_cache(maxsize=8192)
def sender_of(name: str, title: str, unit: str, device_class: str = "", state_class: str = "") -> Sender:
    """The sender of power or energy that a title describes, storing under `name`."""
    (meaning,) = propose([Evidence(title, unit, device_class, state_class, live=True)])
    counts = meaning.unit in ENERGY_UNITS
    sender = Sender(replace(meaning.origin(name), sense=None), title=title, counts=counts)
    sender = replace(sender, scale=SCALES.get(meaning.unit or unit, 1.0))
    if meaning.skipped or meaning.sense or not meaning.number:
        return replace(sender, unused=meaning.skipped or NOT_ELECTRICITY, counts=unit in ENERGY_UNITS)
    if not meaning.unit and meaning.number is not Number.POWER:
        return replace(sender, unused="nothing says whether it counts Wh or kWh", counts=True)
    if counts and state_class == "measurement":
        return replace(sender, unused="it is an amount of energy, not a running total")
    if meaning.role is Role.APPLIANCE and meaning.flow is Flow.FEEDS:
        return replace(sender, unused="it is what an appliance fed back") if counts else sender.with_origin(role=None)
    return sender


@lru_cache(maxsize=8192)
def named_sender(name: str, unit: str) -> Sender:
    """For readings that a script says are of this appliance. They are always stored, so that a person can overrule."""
    sender = sender_of(name, name, unit)
    role = sender.origin.role if not sender.unused else None if sender.unused == NOT_ELECTRICITY else Role.IGNORED
    return replace(sender, unused="", counts=unit in ENERGY_UNITS, scale=SCALES[unit]).with_origin(role=role)


def with_stated_role(sender: Sender, word: str) -> Sender:
    """`word` is one of `ROLES`."""
    role, flow = ROLES[word]
    sender = sender.with_origin(role=role, flow=flow or Flow.BOTH, kind=None, inverted=False)
    return replace(sender, title="", unused="")


def first_origin(sender: Sender, at_ms: NDArray[np.int64], watts: NDArray[np.float32]) -> Origin:
    """For a new channel. Its first readings can speak against a name that says nothing, as a day of sunshine does."""
    if not sender.title or sender.origin.role is not Role.APPLIANCE:
        return sender.origin
    (meaning,) = propose([Evidence(sender.title, "W", values=watts.astype(float), at_ms=at_ms, live=True)])
    if meaning.role in (Role.APPLIANCE, Role.IGNORED):
        return sender.origin
    return replace(meaning.origin(sender.origin.name), room=sender.origin.room)
