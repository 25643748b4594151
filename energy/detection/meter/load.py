"""A home's power by the quarter hour, and the same by hour and local day."""

from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from energy.detection.meter.windows import Watts, mean
from energy.series.clock import on_the_clock
from energy.series.spans import Seconds, Spans

HOUR_S = 3600
QUARTER_S = 900
QUARTERS = HOUR_S // QUARTER_S

_NOTHING_W = 5  # no lived-in home draws less for an hour, unless something else supplies it
_LITTLE_W = 50  # an hour that exported and drew more was covered only in part
SUN_MEMORY_DAYS = 120  # longer than a winter without export
_SUNNY_DAYS = 3  # fewer may be power cuts
_DAYTIME = np.isin(range(24), range(7, 18))


@dataclass(frozen=True, eq=False)
class Load:
    """Each array has a value for every quarter hour of whole hours from `start`. NaN is unknown."""

    start: int
    zone: tzinfo
    mean_w: Watts  # what the home used where that is known, else what it drew from the grid
    least_w: Watts  # its lowest reading, known only from readings a minute apart or less
    exported: NDArray[np.bool_]  # it fed the grid from generation that is not measured, so it used more than `mean_w`
    drawn_only: NDArray[np.bool_] | bool = True  # `mean_w` is a meter's, with no measured generation added

    @classmethod
    def of(cls, start: int, zone: tzinfo, step_s: int, mean_w: Watts) -> "Load":
        """From means over a quarter, half or whole hour each."""
        quarters = np.repeat(mean_w, step_s // QUARTER_S)
        return cls(start, zone, quarters, np.full(len(quarters), np.nan), np.zeros(len(quarters), bool))

    @cached_property
    def edges(self) -> Seconds:
        return self.start + QUARTER_S * np.arange(len(self.mean_w) + 1)

    def quarter_at(self, at_s: int) -> int:
        return min(max((at_s - self.start) // QUARTER_S, 0), len(self.mean_w))

    @cached_property
    def hourly_w(self) -> Watts:
        return mean(self.mean_w.reshape(-1, QUARTERS))

    def hourly_without(self, times: Spans) -> Watts:
        return np.where(times.contain(self.edges[QUARTERS // 2 :: QUARTERS]), np.nan, self.hourly_w)

    @cached_property
    def clock(self) -> Seconds:
        """For each hour, the hours on the local clock since the first day's midnight."""
        local = on_the_clock(self.edges[:-1:QUARTERS], self.zone) // HOUR_S
        return local - local[0] // 24 * 24

    @cached_property
    def day(self) -> Seconds:
        """Each hour's row in `by_day`."""
        return self.clock // 24

    def by_day(self, hourly: Watts) -> Watts:
        """A row of 24 for each local day."""
        table = np.full((self.day[-1] + 1) * 24, np.nan)
        table[self.clock] = hourly
        return table.reshape(-1, 24)

    def by_hour(self, table: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `by_day`."""
        return np.asarray(table.ravel()[self.clock])

    def midnight(self, day: int) -> int:
        """When a row of `by_day` starts, within the readings' period."""
        return self.start + HOUR_S * int(np.searchsorted(self.day, day))

    @cached_property
    def sunlit(self) -> NDArray[np.bool_]:
        """By day, the hours in which unmeasured solar may hide use: those in which it has lately covered all of it."""
        exported, drawn_only = self._in_any_quarter(self.exported), self._in_any_quarter(self.drawn_only)
        drawn_w = self.by_day(self.hourly_w)
        nothing = (drawn_w < _NOTHING_W) & drawn_only
        # A whole day of nothing is a dead meter or a main switch turned off.
        covered = exported | (nothing & (drawn_w >= _NOTHING_W).any(axis=1, keepdims=True))
        ever = (_lately(covered, SUN_MEMORY_DAYS) >= _SUNNY_DAYS) | exported
        often = _lately(covered & (drawn_w < _LITTLE_W), 21) >= _SUNNY_DAYS
        # Panels lower what is drawn for an hour before and after they cover it, and small ones do so all day.
        twilight = np.roll(often, 1, axis=1) | np.roll(often, -1, axis=1)
        return np.asarray(drawn_only & (ever | twilight | (ever.any(axis=1, keepdims=True) & _DAYTIME) | nothing))

    def _in_any_quarter(self, flags: NDArray[np.bool_] | bool) -> NDArray[np.bool_]:
        hours = np.broadcast_to(flags, self.mean_w.shape).reshape(-1, QUARTERS).any(axis=1)
        return np.asarray(self.by_day(np.asarray(hours, float)) == 1)


def _lately(table: NDArray[np.bool_], days: int) -> NDArray[np.int64]:
    """On how many of the days up to each one an hour was set."""
    counts = np.cumsum(table.astype(np.int64), axis=0)
    counts[days:] -= counts[:-days].copy()
    return counts
