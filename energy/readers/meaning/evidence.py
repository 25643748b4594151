"""What is known of a series of numbers, and what it is then taken to mean."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from energy.readers.meaning.units import ENERGY_UNITS
from energy.readers.options import Number
from energy.readers.readings import Origin
from households.kinds import Kind, Sense
from households.refusal import Question
from households.roles import Flow, Role

NOT_ELECTRICITY = "not power, energy or presence"
OF_ENERGY = (Number.ENERGY, Number.COUNTER)


@dataclass(frozen=True)
class Meaning:
    title: str  # as the source has it
    name: str = ""  # of the channel
    unit: str | None = None
    number: Number | None = None
    certain: bool = False  # the values cannot change the kind of number
    role: Role | None = None  # None for presence, and where the evidence does not choose
    flow: Flow = Flow.BOTH
    phase: int | None = None
    register: str = ""
    supply: str = ""
    part_of: str | None = None
    inverted: bool = False  # a two-way series in which drawing is negative
    kind: Kind | None = None
    sense: Sense | None = None
    room: str | None = None
    device: str = ""  # series that measure the same thing share it
    part: str | None = None  # "phase" or "tariff": the series of a device that share it are added up
    path: tuple[str, str] | None = None  # where it flowed from and to, as in "PV to battery"
    also: tuple[Role, Flow] | None = None  # a second channel that it is a part of
    net: bool = False  # import less export
    absence: bool = False  # 1 means that nobody is there
    unnamed: bool = False  # the title says what is measured, but not of what
    doubtful: bool = False  # nothing says that it is electricity at all
    chosen: bool = False  # a person gave it its name
    skipped: str | None = None  # why it is ignored
    question: Question | None = field(default=None, compare=False)  # what a person must say before a file is read

    def with_unit(self, unit: str) -> Self:
        fitting = OF_ENERGY if unit in ENERGY_UNITS else (Number.POWER, Number.MEAN)
        return replace(self, unit=unit, number=self.number if self.number in fitting else fitting[0], doubtful=False)

    def with_number(self, number: Number) -> Self:
        """A unit that does not fit is dropped."""
        fits = (self.unit in ENERGY_UNITS) == (number in OF_ENERGY)
        return replace(self, number=number, certain=True, unit=self.unit if fits else None, doubtful=False)

    def origin(self, name: str = "") -> Origin:
        if self.sense:
            return Origin(name or self.name, self.sense, room=self.room)
        return Origin(
            name or self.name,
            kind=self.kind,
            room=self.room,
            role=self.role,
            flow=self.flow,
            phase=self.phase,
            register=self.register,
            supply=self.supply,
            part_of=self.part_of,
            inverted=self.inverted,
        )


@dataclass(frozen=True, eq=False)
class Evidence:
    title: str  # a column's title, with the cells that say whose row it is; or an entity's name, or a topic
    unit: str = ""  # as sent beside the value, whatever it is a unit of
    device_class: str = ""  # Home Assistant's
    state_class: str = ""
    values: NDArray[np.floating[Any]] | None = None
    at_ms: NDArray[np.int64] | None = None  # in rising order
    live: bool = False  # more is to come, and nobody can be asked
    stated: Meaning | None = None  # what the format or a person has settled
    # The rest is known only of a file's columns.
    shown: str = ""  # what to call it, where that is not its title
    meter_id: str = ""
    file_name: str = ""
    preamble: tuple[str, ...] = ()  # cells that speak of the whole table
    beside: tuple[str, ...] = ()  # the table's titles
    of_a_hub: bool = False  # one of a hub's entities, which reports changes and may measure anything
    of_a_utility: bool = False  # the format is that of a utility's download
    has_ends: bool = False  # each value comes with the end of its interval
    by_date: bool = False  # the rows have dates and no times of day
    utc_offset_s: int | None = None  # of the household's clocks
    known_kind: Kind | None = None  # of the household's channel of this name
    known_role: str | None = None  # likewise; one of `ROLES`
    by_person: bool = False  # a person gave the stated role
    wanted: bool = False  # a person said that it is a reading
    given_name: str | None = None  # a person's, for this series
    default_name: str | None = None  # a person's, for a file of one device
    default_unit: str | None = None  # a person's, for what states none
    default_counter: bool = False

    @property
    def stated_role(self) -> Role | None:
        return self.stated.role if self.stated else None
