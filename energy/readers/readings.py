"""What every reader gives, whether it read a file, a request or a message."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from households.kinds import Kind, Sense
from households.roles import Flow, Role

EARLIEST_MS = 978_307_200_000  # 2001; a device that has not found the time counts from 1970 or 2000
MOST_POWER_W = 100_000  # above what any home's supply can carry
PLAUSIBLE_POWER_W = 25_000

Values = NDArray[np.floating[Any]]


class Form(StrEnum):
    SAMPLES = "samples"  # taken at a regular step; short gaps are filled
    CHANGES = "changes"  # irregular or change-only; each value holds until the next
    MEANS = "means"  # the mean over an interval, which is also what energy and counters become
    OPENING = "opening"  # where a file's counter stood at its first row, in Wh, which is no reading of power
    CLOSING = "closing"  # and at its last


STANDINGS = (Form.OPENING, Form.CLOSING)


@dataclass(frozen=True)
class Timing:
    """How long a reading counts for: until the next if that comes within `hold_s`, and for `tail_s` otherwise."""

    form: Form
    step_s: int  # the resolution; where sources overlap, the finer wins
    hold_s: int
    tail_s: int

    @classmethod
    def regular(cls, step_s: int, form: Form = Form.SAMPLES) -> "Timing":
        return cls(form, step_s, step_s, step_s)


@dataclass(frozen=True)
class Origin:
    """The appliance, or with `sense` the presence sensor, that readings belong to."""

    name: str
    sense: Sense | None = None
    kind: Kind | None = None  # only where the format knows better than the name, as for a utility's meter
    room: str | None = None
    assumed: bool = False  # the file does not say whose readings these are, so `name` may be another device's too
    role: Role | None = Role.APPLIANCE  # None where the evidence does not choose, so that a person must
    flow: Flow = Flow.BOTH
    phase: int | None = None  # 1 to 3, where this is one phase of a supply
    register: str = ""  # where this is one tariff register of a meter, such as "T1"
    supply: str = ""  # names a second meter, inverter or battery that the same source shows to be a separate one
    part_of: str | None = None  # the name of the circuit that this appliance is on
    inverted: bool = False  # a live sender counts the other way round, as when discharging is positive


@dataclass(frozen=True)
class Readings:
    """A stretch of one channel. Stamps may come in any order and repeat; the later row wins.

    Values are watts, negative for export, or 1 and 0 for presence. NaN is unknown, and ends the value before it.
    """

    origin: Origin
    timing: Timing
    at_ms: NDArray[np.int64]  # since 1970, UTC; the start, for an interval
    values: NDArray[np.float32]


def last_of_each(stamps: NDArray[np.int64]) -> slice | NDArray[np.intp]:
    """Selects rows in order of time. Of rows that share a stamp, the last is kept."""
    if (stamps[1:] > stamps[:-1]).all():
        return slice(None)
    order = np.argsort(stamps, kind="stable")
    return order[np.append(np.diff(stamps[order]) > 0, True)]
