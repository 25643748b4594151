"""Loads that were held for a few hours at a level that the home has not held before."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from energy.detection.episodes import Episode
from energy.detection.meter.excess import Cause, episode, lasted
from energy.detection.meter.load import QUARTERS
from energy.detection.meter.long_loads import LONGEST_DAYS
from energy.detection.meter.usual import FEWEST_DAYS, HABIT_DAYS, RECENT_DAYS, Usual
from energy.detection.meter.windows import Watts, before, quantile, trailing_least
from energy.series.spans import Spans


@dataclass(frozen=True)
class Rule:
    quarters: int  # for which the load is held
    least_w: float
    headroom: float  # over what the home has held before
    fewest_days: int
    first_hours: range  # of the day, in which it may begin


# The lowest of fast readings tells a steady load from cooking and washing, which means cannot.
STEADY = Rule(10, 750, 1.1, FEWEST_DAYS, range(24))
# One that begins in the evening or at night is taken for a car or a storage heater.
AVERAGED = Rule(16, 1000, 1.5, RECENT_DAYS, range(6, 17))

_BEFORE_QUARTERS = 3 * QUARTERS
_FRESH_DAYS = 3


def short_loads(usual: Usual, power_w: Watts, rule: Rule, without: Spans) -> Iterator[Episode]:
    """`power_w` has a value for each quarter hour. What the home held during `without` is no precedent."""
    load = usual.load
    held_w = trailing_least(power_w, rule.quarters)
    rest_w = usual.rest_w[load.day].repeat(QUARTERS)
    record_w = _record_w(usual, np.where(without.contain(load.edges[:-1]), np.nan, held_w - rest_w), rule)
    free_from = 0
    for last in np.flatnonzero(held_w - rest_w > np.maximum(rule.headroom * record_w, rule.least_w)).tolist():
        first = last + 1 - rule.quarters
        if first < max(free_from, _BEFORE_QUARTERS):
            continue
        base_w = np.fmax(np.fmin.reduce(power_w[first - _BEFORE_QUARTERS : first]), rest_w[last])
        level_w = held_w[last] - base_w
        if level_w < rule.least_w:
            continue
        first -= lasted(power_w[free_from:first][::-1][: 24 * QUARTERS] - base_w, level_w, 1)
        ahead_w = power_w[last + 1 : first + LONGEST_DAYS * 24 * QUARTERS] - base_w
        free_from = last + 1 + lasted(ahead_w, level_w, QUARTERS)
        if load.clock[first // QUARTERS] % 24 in rule.first_hours:
            extra_w = float(quantile(power_w[first:free_from], 0.5) - base_w)
            yield episode(load, "unusual", Cause.STAYED_ON, (first, free_from), int(load.edges[last + 1]), extra_w)


def _record_w(usual: Usual, held_w: Watts, rule: Rule) -> Watts:
    """For each quarter hour, the most that was held on two earlier days, or on one of the last few."""
    load = usual.load
    daily_w = np.fmax.reduce(load.by_day(np.fmax.reduce(held_w.reshape(-1, QUARTERS), axis=1)), axis=1)
    earlier_w = before(daily_w, HABIT_DAYS)
    # A load that runs over midnight counts for two days.
    record_w = np.fmax(-np.sort(-earlier_w, axis=1)[:, 1], np.fmax.reduce(earlier_w[:, -_FRESH_DAYS:], axis=1))
    # The first day has no resting level to measure from.
    known = np.count_nonzero(~np.isnan(earlier_w), axis=1) >= rule.fewest_days - 1
    return np.where(known, record_w, np.nan)[load.day].repeat(QUARTERS)
