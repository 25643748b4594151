"""What one request or message brought."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from energy.readers.readings import EARLIEST_MS, MOST_POWER_W, Origin
from households.names import LONGEST_NAME

LARGEST_BODY_BYTES = 32 * 2**20
MOST_READINGS = 250_000
FURTHEST_AHEAD_MS = 3_600_000

UNREADABLE = "unreadable"
BAD_TIME = "timed before 2001 or in the future"
BAD_POWER = f"beyond {MOST_POWER_W // 1000} kW"
BAD_NAME = f"without a name of 1 to {LONGEST_NAME} characters"


@dataclass(frozen=True)
class Sender:
    origin: Origin
    on_change: bool = False  # it may say nothing while its value holds
    known_as: str = ""  # its own id, which an appliance may already go by


@dataclass(frozen=True, eq=False)
class Arrival:
    """One channel's readings as they came: watts, or 1 and 0 for presence. NaN is unknown."""

    sender: Sender
    at_ms: NDArray[np.int64]
    values: NDArray[np.float32]
    introduces: bool = True  # a switch that turns off, or a device that goes offline, need not measure anything


@dataclass
class Batch:
    now_ms: int
    arrivals: list[Arrival] = field(default_factory=list)
    alive: dict[Sender, int] = field(default_factory=dict)  # when a plug last reported anything but its power
    set_aside: Counter[str] = field(default_factory=Counter)

    def add(self, sender: Sender, stamps_ms: ArrayLike, numbers: ArrayLike, *, introduces: bool = True) -> None:
        """Take the readings that can be true, and count the rest."""
        at_ms, values, origin = np.asarray(stamps_ms), np.asarray(numbers, np.float64), sender.origin
        if not all(map(_usable, (origin.name, origin.room or "home", sender.known_as or "none"))):
            self.set_aside[BAD_NAME] += len(values) * introduces
            return
        if origin.sense:
            values = np.where(values >= 0, values > 0, np.nan)
        timely, absurd = self._timely(at_ms), np.abs(values) > MOST_POWER_W
        if not timely.all() or absurd.any():
            self.set_aside += Counter({BAD_TIME: int((~timely).sum()), BAD_POWER: int((timely & absurd).sum())})
            at_ms, values = at_ms[timely & ~absurd], values[timely & ~absurd]
        if len(values):
            at_ms = at_ms.astype(np.int64, copy=False)
            self.arrivals.append(Arrival(sender, at_ms, values.astype(np.float32), introduces))

    def add_sign_of_life(self, sender: Sender, at_ms: int) -> None:
        if _usable(sender.origin.name) and _usable(sender.known_as or "none") and self._timely(np.asarray(at_ms)):
            self.alive[sender] = max(at_ms, self.alive.get(sender, at_ms))

    @property
    def complaint(self) -> str:
        counts = ", ".join(f"{count:,} {cause}" for cause, count in self.set_aside.items() if count)
        return counts and f"Readings set aside: {counts}."

    def _timely(self, at_ms: NDArray[np.number]) -> NDArray[np.bool_]:
        return (at_ms >= EARLIEST_MS) & (at_ms <= self.now_ms + FURTHEST_AHEAD_MS)


def _usable(name: str) -> bool:
    return name.isprintable() and 0 < len(name.strip()) <= LONGEST_NAME
