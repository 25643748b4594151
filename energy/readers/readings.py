"""What every reader gives, whether it read a file, a request or a message."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from households.kinds import Kind, Sense


class Form(StrEnum):
    SAMPLES = "samples"  # taken at a regular step; short gaps are filled
    CHANGES = "changes"  # irregular or change-only; each value holds until the next
    MEANS = "means"  # the mean over an interval, which is also what energy and counters become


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


@dataclass(frozen=True)
class Readings:
    """A stretch of one channel. Stamps may come in any order and repeat; the later row wins.

    Values are watts, negative for export, or 1 and 0 for presence. NaN is unknown, and ends the value before it.
    """

    origin: Origin
    timing: Timing
    at_ms: NDArray[np.int64]  # since 1970, UTC; the start, for an interval
    values: NDArray[np.float32]
