"""Lasting rises of the always-on load, read from the least hour of each day.

Seasons move that level too, but gradually, unevenly, and again each year. So no rise counts that also came last year,
and one that is large enough to be heating or cooling must have come at once and held steady.
"""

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
_LOW_BASE_W, _SMALL_W = 300, 75  # a rise of less, from a level of less, is seldom the weather's
# The earlier days that the last three weeks are compared with, as from and until how many days ago.
_REFERENCES = {
    Cause.STEP: (LASTING_DAYS + 42, LASTING_DAYS),
    Cause.CREEP: (LASTING_DAYS + 180, LASTING_DAYS),
}
_ONSET_DAYS = 7
_SUDDEN_SHARE = 0.8  # of a step, between the weeks before and after it
_UNSTEADY_W, _UNSTEADY_SHARE = 20, 0.15  # by this much, and this share of a rise, its lower days may differ
# A late night only ever adds to a day's level, so the lower days say most about what is always on.
_LOW, _USUAL, _HIGH, _HIGHEST = 0.1, 0.25, 0.4, 0.6


@dataclass(frozen=True)
class _Rise:
    first: int
    due: int
    from_w: float
    by_w: float
    cause: Cause


def drifts(load: Load, without: Spans, stayed_on: Spans) -> Iterator[Episode]:
    """`without` has the times of other episodes. Days that look empty are left out too, as people unplug things.

    `stayed_on` has those of loads that were seen to come on and stay, which need not be steady.
    """
    table_w = load.by_day(load.hourly_without(without | empty_looking(load)))
    daily_w, shown_w = (resting.level_w(table_w, load.sunlit, share) for share in (0, resting.QUIET_SHARE))
    rises = list(_rises(load, table_w, daily_w, stayed_on))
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


def _rises(load: Load, table_w: Watts, daily_w: Watts, stayed_on: Spans) -> Iterator[_Rise]:
    # Row `day` of each of these ends with the day before it.
    padded_w = np.append(daily_w, np.nan)
    lately_w = before(padded_w, LASTING_DAYS)
    level_w = quantile(lately_w, _USUAL, _FEWEST_DAYS)
    references_w = (before(padded_w, first)[:, : first - after] for first, after in _REFERENCES.values())
    lowest_w = np.fmin.reduce([quantile(each_w, _USUAL, _FEWEST_DAYS) for each_w in references_w])
    since = 0
    for day in np.flatnonzero(level_w - lowest_w > _LEAST_W).tolist():
        for cause, (first, after) in _REFERENCES.items():
            earlier = slice(max(day - first, since), max(day - after, 0))
            seen_w = daily_w[:day]
            if load.sunlit[day - 1].any():
                # As the days lengthen, the sun hides some of the quiet hours. Only the same hours can be compared.
                days = slice(max(day - first, 0), day)
                seen_w = seen_w.copy()
                seen_w[days] = resting.level_w(table_w[days], load.sunlit[days] | load.sunlit[day - 1], 0)
            if not _has_risen(seen_w[earlier], lately_w[day]):
                continue
            from_w, to_w = (float(_quantiles(each_w, 0.5)[0]) for each_w in (seen_w[earlier], lately_w[day]))
            days_up = lasted(seen_w[earlier.start :][::-1] - from_w, to_w - from_w, LASTING_DAYS)
            rise = _Rise(day - max(days_up, 1), day, from_w, to_w - from_w, cause)
            if _is_news(
                rise, seen_w, level_w, stayed_on.contain(np.array([load.midnight(day - LASTING_DAYS // 2)]))[0]
            ):
                yield rise
                since = day - LASTING_DAYS // 2
                break


def _is_news(rise: _Rise, daily_w: Watts, level_w: Watts, came_on: bool) -> bool:
    is_small = rise.from_w < _LOW_BASE_W and rise.by_w < _SMALL_W
    is_load = came_on or (_is_sudden(daily_w, rise) and _is_steady(daily_w, rise))
    return (is_small or is_load) and not _is_yearly(level_w, rise)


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


def _is_steady(daily_w: Watts, rise: _Rise) -> bool:
    """Whether it holds as a load that is always on does. Heating and cooling go up and down with the weather."""
    low_w, high_w = _quantiles(daily_w[max(rise.due - LASTING_DAYS, 0) : rise.due], _LOW, _HIGHEST)
    return bool(high_w - low_w < _UNSTEADY_W + _UNSTEADY_SHARE * rise.by_w)


def _is_sudden(daily_w: Watts, rise: _Rise) -> bool:
    """Whether most of it lies between the last days with readings before its start and the first from then."""
    earlier_w, later_w = (each_w[~np.isnan(each_w)] for each_w in np.split(daily_w, [rise.first]))
    if not (len(earlier_w) and len(later_w)):
        return False
    (from_w,), (to_w,) = (_quantiles(each_w, _HIGH) for each_w in (earlier_w[-_ONSET_DAYS:], later_w[:_ONSET_DAYS]))
    return bool(to_w - from_w >= _SUDDEN_SHARE * rise.by_w)


def _is_yearly(level_w: Watts, rise: _Rise) -> bool:
    """Whether the level rose nearly as far within a few weeks of this day last year."""
    last_year, (first, after) = rise.due - 365, _REFERENCES[rise.cause]
    then_w = level_w[max(last_year - LASTING_DAYS, 0) : max(last_year + LASTING_DAYS, 0)]
    earlier_w = level_w[max(last_year - first, 0) : max(last_year - after, 0)]
    from_w = np.fmin.reduce(earlier_w, initial=np.nan)
    return bool((then_w > np.nan_to_num(from_w, nan=rise.from_w) + 0.75 * rise.by_w).any())


def _quantiles(daily_w: Watts, *shares: float) -> Watts:
    """`np.nanquantile` is ten times slower on so few values."""
    known_w = np.sort(daily_w[~np.isnan(daily_w)])
    return np.asarray(np.interp(np.multiply(shares, len(known_w) - 1), np.arange(len(known_w)), known_w))
