"""Lasting rises of the always-on load, read from the least hour of each day."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from energy.detection.episodes import Episode
from energy.detection.meter import resting
from energy.detection.meter.absence import empty_looking
from energy.detection.meter.excess import Cause, episode, lasted
from energy.detection.meter.load import Load
from energy.detection.meter.windows import Watts, before, quantile
from energy.series.spans import DAY_S, Spans

LASTING_DAYS = 21
LONGEST_DAYS = 365  # then it is the home's new level
_FEWEST_DAYS = 14
FEWEST_HISTORY_DAYS = LASTING_DAYS + _FEWEST_DAYS

_LEAST_W = 26
_STANDBY_W = 200  # what is always on beyond this is mostly heating or cooling, which moves with the weather
_WEATHER_SHARE = 0.25
_SEASONAL_W = 100  # a rise of more that also came a year before is heating or cooling
_REFERENCES_DAYS = {Cause.STEP: 42, Cause.CREEP: 180}
# A late night only ever adds to a day's level, so the lower days say most about what is always on.
_LOW, _USUAL, _HIGH = 0.1, 0.25, 0.4


@dataclass(frozen=True)
class _Rise:
    first: int
    due: int
    from_w: float
    by_w: float
    cause: Cause


def drifts(load: Load, without: Spans) -> Iterator[Episode]:
    """`without` has the times of other episodes. Days that look empty are left out too, as people unplug things."""
    table_w = load.by_day(load.hourly_without(without | empty_looking(load)))
    daily_w, shown_w = (resting.level_w(table_w, load.sunlit, share) for share in (0, resting.QUIET_SHARE))
    rises = list(_rises(load, table_w, daily_w))
    for rise, next_first in zip(rises, [*(each.first for each in rises[1:]), len(daily_w)], strict=False):
        ahead_w = daily_w[rise.due : min(next_first, rise.first + LONGEST_DAYS)] - rise.from_w
        after = min(rise.due + lasted(ahead_w, rise.by_w, LASTING_DAYS // 2), next_first)
        days = slice(rise.first, after)
        by_w, now_w = (float(quantile(each_w[days], 0.5)) for each_w in (daily_w - rise.from_w, shown_w))
        if by_w > 0:
            quarters = load.quarter_at(load.midnight(rise.first)), load.quarter_at(load.midnight(after))
            found = episode(load, "drift", rise.cause, quarters, load.midnight(rise.due), by_w)
            yield replace(found, limit=round(now_w - by_w, 1), peak_w=now_w, pause_s=LASTING_DAYS // 2 * DAY_S)


def least_rise_w(was_w: float) -> float:
    return max(_LEAST_W, _WEATHER_SHARE * (was_w - _STANDBY_W))


def _rises(load: Load, table_w: Watts, daily_w: Watts) -> Iterator[_Rise]:
    # Row `day` of each of these ends with the day before it.
    lately_w = before(np.append(daily_w, np.nan), LASTING_DAYS)
    level_w = quantile(lately_w, _USUAL, _FEWEST_DAYS)
    shifted_w = np.append(np.full(LASTING_DAYS, np.nan), daily_w)
    references_w = (before(shifted_w, days)[: len(level_w)] for days in _REFERENCES_DAYS.values())
    lowest_w = np.fmin.reduce([quantile(each_w, _USUAL, _FEWEST_DAYS) for each_w in references_w])
    since = 0
    for day in np.flatnonzero(level_w - lowest_w > _LEAST_W).tolist():
        for cause, days in _REFERENCES_DAYS.items():
            earlier = slice(max(day - LASTING_DAYS - days, since), max(day - LASTING_DAYS, 0))
            earlier_w = daily_w[earlier]
            if load.sunlit[day - 1].any():
                # As the days lengthen, the sun hides some of the quiet hours. Only the same hours can be compared.
                earlier_w = resting.level_w(table_w[earlier], load.sunlit[earlier] | load.sunlit[day - 1], 0)
            if not _has_risen(earlier_w, lately_w[day]):
                continue
            from_w, to_w = (float(_quantiles(each_w, 0.5)[0]) for each_w in (earlier_w, lately_w[day]))
            if not _is_seasonal(level_w, day, from_w):
                days_up = lasted(daily_w[earlier.start : day][::-1] - from_w, to_w - from_w, LASTING_DAYS)
                yield _Rise(day - max(days_up, 1), day, from_w, to_w - from_w, cause)
                # A large rise may be a season's heating, which goes on climbing for weeks.
                since = day + (LASTING_DAYS if to_w - from_w > _SEASONAL_W else -LASTING_DAYS // 2)
                break


def _has_risen(earlier_w: Watts, lately_w: Watts) -> bool:
    """Whether nearly all recent days are above the earlier ones, by more than those differed among themselves."""
    if np.count_nonzero(~np.isnan(earlier_w)) < _FEWEST_DAYS:
        return False
    low_w, usual_w, high_w, median_w = _quantiles(earlier_w, _LOW, _USUAL, _HIGH, 0.5)
    *rises_w, median_rise_w = _quantiles(lately_w, _LOW, _USUAL, 0.5) - (low_w, usual_w, median_w)
    # The median must rise too: with only fewer low days than before, nothing has been added.
    return bool(
        min(rises_w) > max(least_rise_w(usual_w), high_w - low_w) and 2 * median_rise_w > least_rise_w(median_w)
    )


def _is_seasonal(level_w: Watts, day: int, from_w: float) -> bool:
    """Whether the level was as far up within a few weeks of this day last year."""
    rise_w = level_w[day] - from_w
    last_year_w = level_w[max(day - 365 - LASTING_DAYS, 0) : max(day - 365 + LASTING_DAYS, 0)]
    return bool(rise_w > _SEASONAL_W and (last_year_w > from_w + rise_w / 2).any())


def _quantiles(daily_w: Watts, *shares: float) -> Watts:
    """`np.nanquantile` is ten times slower on so few values."""
    known_w = np.sort(daily_w[~np.isnan(daily_w)])
    return np.asarray(np.interp(np.multiply(shares, len(known_w) - 1), np.arange(len(known_w)), known_w))
