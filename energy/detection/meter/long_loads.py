"""Loads that came on at once and stayed on for over half a day, beyond what the home does by habit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from energy.detection.episodes import Episode
from energy.detection.meter.absence import empty_looking
from energy.detection.meter.drift import LASTING_DAYS
from energy.detection.meter.excess import Cause, episode, lasted
from energy.detection.meter.load import HOUR_S, QUARTERS
from energy.detection.meter.usual import HABIT_DAYS, LOW_SHARE, Usual
from energy.detection.meter.windows import Watts, before, mean, onwards, quantile
from energy.series.spans import Spans

LONG_HOURS = 14  # longer than a night's charging or storage heating, and than a day's cooking and washing
LONGEST_DAYS = 56  # then it is the home's new level
LARGE_W = 500

_WITHIN_HOURS = 36  # in which that many must be seen, where sun or gaps hide some
_MARGIN_W = 120
_HEADROOM = 1.2
_SHARES_OF_MEAN = 0.5, 0.75  # less is never unusual, and more always is
_SUDDEN_SHARE = 0.55  # of the load, within two hours; weather takes longer
_EARLY_HOURS = 4
_HELD_HOURS = 5
_PATIENCE_HOURS = 3
_FAR_LARGER = 4
_WEEK_HOURS = 168


@dataclass(frozen=True)
class _Rise:
    """Hours that were all well above the level of the day before them."""

    first: int
    after: int
    level_w: float
    offset_w: float  # how far the day before was itself above the usual


def long_loads(usual: Usual) -> Iterator[Episode]:
    """A small one that stays for weeks has the kind "drift", as it is then told as a rise in the always-on load."""
    load, empty = usual.load, empty_looking(usual.load)
    settled, told = 0, list[tuple[int, float]]()  # for each episode, the hour after its last and its extra power
    for rise in _rises(usual):
        # It is part of an episode that is going on, unless it is far larger.
        free_from = max([settled, *(after for after, extra_w in told if rise.level_w < _FAR_LARGER * extra_w)])
        if rise.first < free_from:
            continue
        extra = _Extra(usual, rise)
        first = extra.first_hour(free_from)
        if not extra.is_sudden(first):
            continue
        after = extra.last_hour(first)
        if not extra.is_long(first, after):
            continue
        # A day later it is in the level that rises are measured from.
        settled, extra_w = min(after, rise.after + 24), extra.mean_w(first, after)
        is_always_on = after - first >= 24 * LASTING_DAYS and extra_w < LARGE_W
        if not _is_weekly(usual, rise, first, after, empty):
            told += [] if is_always_on else [(after, extra_w)]
            due, kind = load.start + rise.after * HOUR_S, "drift" if is_always_on else "unusual"
            found = episode(load, kind, Cause.STAYED_ON, extra.quarters(first, after), due, extra_w)
            # Where unmeasured solar supplied it, the meter's mean is no measure of the home's use.
            dark_w = mean(np.where(load.by_hour(load.sunlit), np.nan, load.hourly_w)[first:after])
            yield replace(found, limit=round(float(np.fmax(found.limit or 0, dark_w - extra_w)), 1))


def _rises(usual: Usual) -> Iterator[_Rise]:
    above_w, sunlit = usual.above_w, usual.load.by_hour(usual.load.sunlit)
    # Measured from the day before, so that weather which has been building up is not counted.
    offset_w = np.nan_to_num(quantile(before(np.where(sunlit, np.nan, above_w), 24), LOW_SHARE, 3))
    need_w = _needed_w(usual, offset_w)[usual.load.day]
    firsts = np.flatnonzero(above_w - offset_w > need_w)
    extra_w = onwards(above_w, _WITHIN_HOURS)[firsts] - offset_w[firsts, None]
    on = extra_w > need_w[firsts, None]
    off = ~on & ~np.isnan(extra_w) & (onwards(sunlit * 1.0, _WITHIN_HOURS)[firsts] == 0)
    enough = (on.cumsum(axis=1) >= LONG_HOURS) & (off.cumsum(axis=1) <= 1)
    rows = enough.any(axis=1)
    firsts, hours = firsts[rows], enough[rows].argmax(axis=1) + 1
    levels_w = quantile(np.where(on[rows] & (np.arange(_WITHIN_HOURS) < hours[:, None]), extra_w[rows], np.nan), 0.25)
    return map(_Rise, firsts.tolist(), (firsts + hours).tolist(), levels_w.tolist(), offset_w[firsts].tolist())


def _needed_w(usual: Usual, offset_w: Watts) -> Watts:
    """For each day, the least rise that is unusual: a margin above those of nine recent days in ten."""
    rise_w = quantile(onwards(usual.above_w, LONG_HOURS), 0.1, LONG_HOURS - 2) - offset_w
    daily_w = np.fmax.reduce(usual.load.by_day(before(rise_w, LONG_HOURS)[:, 0]), axis=1)
    habit_w = quantile(before(daily_w, HABIT_DAYS), 0.9)
    least, most = _SHARES_OF_MEAN
    highest_w = most * np.maximum(usual.mean_w, LARGE_W)
    return np.maximum(np.fmin(_MARGIN_W + _HEADROOM * habit_w.clip(0), highest_w), least * usual.mean_w)


def _is_weekly(usual: Usual, rise: _Rise, first: int, after: int, empty: Spans) -> bool:
    """Whether the same hours of the week were about as high in half of the last four weeks.

    If people seem to be at home, those are weeks in which they were: heating goes back on after a holiday.
    """
    load = usual.load
    if empty.contain(load.start + HOUR_S * np.arange(first, after)).mean() >= 0.5:
        empty = Spans.of()
    earlier = first + np.arange(LONG_HOURS) - _WEEK_HOURS * np.arange(1, 11)[:, None]
    earlier = earlier[(earlier[:, 0] >= 0) & ~empty.contain(load.start + HOUR_S * earlier[:, 0])][:4]
    low_w = usual.low_w[load.day[rise.first]] + rise.offset_w
    levels_w = quantile(load.hourly_w[earlier] - low_w[load.clock[earlier] % 24], 0.25)
    return bool(len(earlier) and (levels_w > 0.75 * rise.level_w).mean() >= 0.5)


class _Extra:
    """The power above what was expected when a rise began."""

    def __init__(self, usual: Usual, rise: _Rise) -> None:
        self.load, self.rise = usual.load, rise
        self.expected_w = usual.low_w[self.load.day[rise.first]] + rise.offset_w

    def first_hour(self, earliest: int) -> int:
        middle = (self.rise.first + self.rise.after) // 2
        back = np.arange(middle - 1, max(earliest, self.rise.first - 48) - 1, -1)
        return middle - lasted(self._in_hours(back), self.rise.level_w, _PATIENCE_HOURS - 1)

    def last_hour(self, first: int) -> int:
        """The hour after its last."""
        ahead = np.arange(self.rise.after, first + 24 * LONGEST_DAYS)
        return self.rise.after + lasted(self._in_hours(ahead), self.rise.level_w, _PATIENCE_HOURS)

    def is_sudden(self, first: int) -> bool:
        """Whether most of it came at once and stayed. Where the hours before it were not seen, it may have."""
        # Cooking or washing just before it makes it seem to begin some hours early.
        starts = first + np.arange(-1, _EARLY_HOURS + 1)
        around_w = self._in_hours(starts[:, None] + np.arange(-2, _HELD_HOURS))
        jumps_w = np.fmin.reduce(around_w[:, 2:], axis=1) - np.fmin.reduce(around_w[:, :2], axis=1)
        return not (jumps_w < _SUDDEN_SHARE * self.rise.level_w).all()

    def is_long(self, first: int, after: int) -> bool:
        """Not if it is a night's large load, with ordinary use on either side making up the hours."""
        extra_w = self._in_hours(np.arange(first, after))
        return bool(np.count_nonzero(extra_w > quantile(extra_w, 0.5) / 3) >= LONG_HOURS - 1)

    def mean_w(self, first: int, after: int) -> float:
        """Day by day, from the quieter hours, so that the residents' other use does not count."""
        days = np.array_split(self._in_hours(np.arange(first, after)), max((after - first) // 24, 1))
        return float(np.nanmean([quantile(day, LOW_SHARE) for day in days]))

    def quarters(self, first: int, after: int) -> tuple[int, int]:
        """Its start and end to the quarter hour, where the readings show that."""
        start, end, near = (first + 1) * QUARTERS, (after - 1) * QUARTERS, np.arange(2 * QUARTERS - 1)
        earlier_w, later_w = (self._at(self.load.mean_w, at, QUARTERS) for at in (start - 1 - near, end + near))
        level_w = self.rise.level_w
        return start - lasted(earlier_w, level_w, QUARTERS), end + lasted(later_w, level_w, QUARTERS)

    def _in_hours(self, hours: NDArray[np.int64]) -> Watts:
        return self._at(self.load.hourly_w, hours, 1)

    def _at(self, values_w: Watts, places: NDArray[np.int64], each_hour: int) -> Watts:
        """Unknown beyond the readings, and where the sun may be hiding the load."""
        inside = places.clip(0, len(values_w) - 1)
        clock = self.load.clock[inside // each_hour]
        extra_w = values_w[inside] - self.expected_w[clock % 24]
        hidden = self.load.sunlit.ravel()[clock] & (extra_w < self.rise.level_w / 2)
        return np.where(hidden | (inside != places), np.nan, extra_w)
