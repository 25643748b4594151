"""What one request or message brought."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from energy.readers.live.senders import Sender
from energy.readers.readings import EARLIEST_MS, MOST_POWER_W
from households.names import LONGEST_NAME

LARGEST_BODY_BYTES = 32 * 2**20
MOST_READINGS = 250_000
FURTHEST_AHEAD_MS = 3_600_000
_LARGEST_TOTAL_WH = 1e12

UNREADABLE = "unreadable"
BAD_TIME = "timed before 2001 or in the future"
BAD_POWER = f"beyond {MOST_POWER_W // 1000} kW"
BAD_NAME = f"without a name of 1 to {LONGEST_NAME} characters"


@dataclass(frozen=True, eq=False)
class Arrival:
    """One channel's readings as they came: watts, or 1 and 0 for presence. NaN is unknown."""

    sender: Sender
    at_ms: NDArray[np.int64]
    values: NDArray[np.float32]
    introduces: bool = True  # a switch that turns off, or a device that goes offline, need not measure anything


@dataclass(frozen=True, eq=False)
class Totals:
    """An energy counter's readings as they came. Single precision would lose the steps of a large one."""

    sender: Sender
    at_ms: NDArray[np.int64]
    total_wh: NDArray[np.float64]


class Prices(NamedTuple):
    entity: str
    unit: str
    stamps_s: list[float]
    values: list[float]


class OffCommand(NamedTuple):
    """The MQTT message that opens an outlet's own relay. It has no topic where the outlet has no such relay."""

    topic: str = ""
    payload: str = ""
    presumed: bool = False  # the device has not listed its relays yet


@dataclass
class Batch:
    now_ms: int
    received_ms: set[int] = field(default_factory=set)  # when its messages came, if that was before `now_ms`
    arrivals: list[Arrival] = field(default_factory=list)
    counters: list[Totals] = field(default_factory=list)
    prices: list[Prices] = field(default_factory=list)
    alive: dict[Sender, int] = field(default_factory=dict)  # when a plug last reported anything but its power
    off_commands: dict[str, dict[OffCommand, None]] = field(default_factory=dict)  # by outlet, the latest last
    set_aside: Counter[str] = field(default_factory=Counter)
    unused: dict[str, str] = field(default_factory=dict)  # entities and topics that give no readings, with why

    def add(self, sender: Sender, stamps_ms: ArrayLike, numbers: ArrayLike, *, introduces: bool = True) -> None:
        """Take the readings that can be true, and count the rest. `numbers` are in the sender's own unit."""
        at_ms, values, origin = np.asarray(stamps_ms), np.asarray(numbers, np.float64), sender.origin
        introduces = introduces and not sender.unused
        if not sender.is_well_named:
            self.set_aside[BAD_NAME] += len(values) * introduces
            return
        if sender.counts and np.count_nonzero(unknown := np.isnan(values)):
            at_ms, values = at_ms[~unknown], values[~unknown]
        if origin.sense:
            values = np.where(values >= 0, values > 0, np.nan)
        elif sender.scale != 1:
            values = values * sender.scale
        timely, absurd = self._timely(at_ms), np.abs(values) > (_LARGEST_TOTAL_WH if sender.counts else MOST_POWER_W)
        if np.count_nonzero(timely) < len(timely) or np.count_nonzero(absurd):
            if not sender.unused:
                self.set_aside += Counter({BAD_TIME: int((~timely).sum()), BAD_POWER: int((timely & absurd).sum())})
            at_ms, values = at_ms[timely & ~absurd], values[timely & ~absurd]
        at_ms = at_ms.astype(np.int64, copy=False)
        if sender.unused and (sender.counts or not len(values)):
            self.unused[sender.label] = sender.unused
        elif sender.counts and len(values):
            self.counters.append(Totals(sender, at_ms, values))
        elif len(values):
            self.arrivals.append(Arrival(sender, at_ms, values.astype(np.float32), introduces))

    def add_one(self, sender: Sender, at_ms: int, number: float, *, introduces: bool = True) -> None:
        """Like `add`. An ordinary reading of power is checked without arrays, as most messages hold just one."""
        is_power = not (sender.counts or sender.unused or sender.origin.sense)
        if is_power and sender.is_well_named and self._timely(at_ms) and abs(number * sender.scale) <= MOST_POWER_W:
            watts = np.array([number * sender.scale], np.float32)
            self.arrivals.append(Arrival(sender, np.array([at_ms], np.int64), watts, introduces))
        else:
            self.add(sender, [at_ms], [number], introduces=introduces)

    def add_prices(self, entity: str, unit: str, at_ms: NDArray[np.number], values: NDArray[np.float64]) -> None:
        timely = self._timely(at_ms)
        self.prices.append(Prices(entity, unit, (at_ms[timely] / 1000).tolist(), values[timely].tolist()))

    def add_sign_of_life(self, sender: Sender, at_ms: int) -> None:
        if sender.is_well_named and self._timely(at_ms):
            self.alive[sender] = max(at_ms, self.alive.get(sender, at_ms))

    @property
    def complaint(self) -> str:
        counts = ", ".join(f"{count:,} {cause}" for cause, count in self.set_aside.items() if count)
        return counts and f"Readings set aside: {counts}."

    def _timely(self, at_ms: Any) -> Any:
        return (at_ms >= EARLIEST_MS) & (at_ms <= self.now_ms + FURTHEST_AHEAD_MS)
