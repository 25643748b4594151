"""Lasting rises of the always-on load."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from energy.detection.episodes import Episode
from energy.detection.meter import resting
from energy.detection.meter.excess import Cause, episode, lasted
from energy.detection.meter.load import Load
from energy.detection.meter.windows import Watts, before, quantile
from energy.series.spans import DAY_S, Spans

LASTING_DAYS = 21
LONGEST_DAYS = 365  # then it is the home's new level
_LEAST_W = 26
_LEAST_SHARE = 0.1
_SEASONAL_W = 100  # a rise of more that also came a year before is heating or cooling
_REFERENCES_DAYS = 42, 180  # a step shows against the weeks before it, and a creep against the months
_FEWEST_DAYS = 14
FEWEST_HISTORY_DAYS = LASTING_DAYS + _FEWEST_DAYS
_SHARES = np.array([0.3, 0.5, 0.7])


def drifts(load: Load, without: Spans) -> Iterator[Episode]:
    """`without` has the times of other episodes, which are not the always-on load."""
    table_w = load.by_day(load.hourly_without(without))
    daily_w = resting.level_w(table_w, load.sunlit)
    # Row `day` of each of these ends with the day before it.
    lately_w = before(np.append(daily_w, np.nan), LASTING_DAYS)
    level_w = quantile(lately_w, 0.5, _FEWEST_DAYS)
    earlier_w = before(np.append(np.full(LASTING_DAYS, np.nan), daily_w), max(_REFERENCES_DAYS))[: len(level_w)]
    lowest_w = np.fmin.reduce([quantile(earlier_w[:, -days:], 0.5, _FEWEST_DAYS) for days in _REFERENCES_DAYS])
    rises: list[tuple[int, int, float, Cause]] = []
    since = 0
    for day in np.flatnonzero(level_w - lowest_w > _LEAST_W).tolist():
        for days, cause in zip(_REFERENCES_DAYS, (Cause.STEP, Cause.CREEP), strict=True):
            begin = max(day - LASTING_DAYS - days, since)
            earlier = slice(begin, max(day - LASTING_DAYS, 0))
            same_hours_w = daily_w[earlier]
            if load.sunlit[day - 1].any():
                # As the days lengthen, the sun hides some of the quiet hours. Only the same hours can be compared.
                same_hours_w = resting.level_w(table_w[earlier], load.sunlit[earlier] | load.sunlit[day - 1])
            was_w = _level_risen_from(same_hours_w, lately_w[day])
            if was_w is not None and not _is_seasonal(level_w, day, was_w):
                first = day - lasted(daily_w[begin:day][::-1] - was_w, level_w[day] - was_w, LASTING_DAYS)
                rises.append((min(first, day - 1), day, was_w, cause))
                since = day - LASTING_DAYS // 2
                break

    for (first, day, was_w, cause), then in zip(rises, [*(rise[0] for rise in rises[1:]), len(daily_w)], strict=False):
        ahead_w = daily_w[day : min(then, first + LONGEST_DAYS)] - was_w
        after = day + lasted(ahead_w, level_w[day] - was_w, LASTING_DAYS // 2)
        quarters = load.quarter_at(load.midnight(first)), load.quarter_at(load.midnight(after))
        rise_w = float(quantile(daily_w[first:after], 0.5)) - was_w
        found = episode(load, "drift", cause, quarters, load.midnight(day), rise_w)
        yield replace(found, limit=round(was_w, 1), peak_w=was_w + rise_w, pause_s=LASTING_DAYS // 2 * DAY_S)


def least_rise_w(was_w: float) -> float:
    return max(_LEAST_W, _LEAST_SHARE * was_w)


def _is_seasonal(level_w: Watts, day: int, was_w: float) -> bool:
    """Whether the level was as far up within a few weeks of this day last year."""
    rise_w = level_w[day] - was_w
    last_year_w = level_w[max(day - 365 - LASTING_DAYS, 0) : max(day - 365 + LASTING_DAYS, 0)]
    return bool(rise_w > _SEASONAL_W and (last_year_w > was_w + rise_w / 2).any())


def _level_risen_from(earlier_w: Watts, lately_w: Watts) -> float | None:
    """The earlier level, if most recent days are above it by more than its days differed among themselves."""
    if np.count_nonzero(~np.isnan(earlier_w)) < _FEWEST_DAYS:
        return None
    (low_w, was_w, high_w), (low_now_w, now_w, _) = _middle_w(earlier_w), _middle_w(lately_w)
    need_w = max(least_rise_w(was_w), high_w - low_w)
    return float(was_w) if now_w - was_w > need_w and low_now_w - low_w > need_w else None


def _middle_w(daily_w: Watts) -> Watts:
    """A low quantile, the median and a high one. `np.quantile` is ten times slower on so few values."""
    known_w = np.sort(daily_w[~np.isnan(daily_w)])
    return np.interp(_SHARES * (len(known_w) - 1), np.arange(len(known_w)), known_w)
