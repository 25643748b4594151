"""A home's power by the quarter hour, and the same by hour and local day."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from energy.detection.meter.windows import Watts, mean
from energy.series.spans import DAY_S, Seconds

HOUR_S = 3600
QUARTER_S = 900
QUARTERS = HOUR_S // QUARTER_S

_NOTHING_W = 5  # no lived-in home draws less for an hour, unless something else supplies it
SUN_MEMORY_DAYS = 120  # longer than a winter without export
_SUNNY_DAYS = 3  # fewer may be power cuts
_TWILIGHT_HOURS = 2  # panels lower what is drawn for this long before and after they cover it all


@dataclass(frozen=True, eq=False)
class Load:
    """Each array has a value for every quarter hour of whole hours from `start`. NaN is unknown."""

    start: int
    zone: tzinfo
    mean_w: Watts  # what the home used where that is known, else what it drew from the grid
    least_w: Watts  # its lowest reading, known only from readings a minute apart or less
    exported: NDArray[np.bool_]  # it fed the grid from generation that is not measured, so it used more than `mean_w`
    metered: bool = True  # else it is a sum of plugs, which may well be nothing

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

    @cached_property
    def clock(self) -> Seconds:
        """For each hour, the hours on the local clock since the first day's midnight."""
        hours = self.edges[:-1:QUARTERS]
        days = range(self.start // DAY_S, int(self.edges[-1]) // DAY_S + 1)
        offsets = [datetime.fromtimestamp(day * DAY_S + DAY_S // 2, self.zone).utcoffset() for day in days]
        offsets_s = np.array([(offset or timedelta()).total_seconds() for offset in offsets], np.int64)
        local = (hours + offsets_s[hours // DAY_S - days.start]) // HOUR_S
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

    def by_hour(self, table: NDArray[np.generic]) -> Watts:
        """The inverse of `by_day`."""
        return np.asarray(table.ravel()[self.clock])

    def midnight(self, day: int) -> int:
        """When a row of `by_day` starts, within the readings' period."""
        return self.start + HOUR_S * int(np.searchsorted(self.day, day))

    @cached_property
    def sunlit(self) -> NDArray[np.bool_]:
        """By day, the hours in which unmeasured solar may hide use: those in which it has lately covered all of it."""
        exported = self.by_day(self.exported.reshape(-1, QUARTERS).any(axis=1) * 1.0) == 1
        drawn_w = self.by_day(self.hourly_w)
        nothing = (drawn_w < _NOTHING_W) & self.metered
        # A whole day of nothing is a dead meter or a main switch turned off.
        days = np.cumsum(exported | (nothing & (drawn_w >= _NOTHING_W).any(axis=1, keepdims=True)), axis=0)
        days[SUN_MEMORY_DAYS:] -= days[:-SUN_MEMORY_DAYS].copy()
        sunny = (days >= _SUNNY_DAYS) | exported
        shifts = range(-_TWILIGHT_HOURS, _TWILIGHT_HOURS + 1)
        return np.any([np.roll(sunny, shift, axis=1) for shift in shifts], axis=0) | nothing

    @cached_property
    def dark_w(self) -> Watts:
        """By day, the hourly means that no solar can have lowered."""
        return np.where(self.sunlit, np.nan, self.by_day(self.hourly_w))
