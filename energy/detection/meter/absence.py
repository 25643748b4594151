"""Use above the resting level while a home is known to be empty, and the days on which it only looks empty."""

from collections.abc import Iterator

import numpy as np

from energy.detection.episodes import Episode
from energy.detection.meter.excess import Cause, episode, lasted
from energy.detection.meter.load import HOUR_S, QUARTER_S, QUARTERS, Load
from energy.detection.meter.usual import FEWEST_DAYS, HABIT_DAYS, Usual
from energy.detection.meter.windows import before, mean, quantile, trailing_least
from energy.series.spans import Spans

VACANT_HOURS = 3  # longer than a wash that was started on the way out
_MARGIN_W = 100  # a fridge and a freezer that happen to run together
_MARGIN_SHARE = 0.5
_QUIET_SHARE = 0.33  # of a usual day's changes from hour to hour
_LONE_QUIET_SHARE = 0.2
_LIVED_IN_W = 20  # where a usual day changes by less, people do not show in the readings
_FEWEST_CHANGES = 5
_LARGEST_CHANGE_W = 500  # so that a water heater or a car on a timer does not outweigh the people


def vacancies(usual: Usual, empty: Spans) -> Iterator[Episode]:
    """At most one for each absence. What runs at the same hours every day, such as a water heater, raises none."""
    load = usual.load
    for start, end in empty[empty.lengths_s >= VACANT_HOURS * HOUR_S]:
        first, after = load.quarter_at(start + QUARTER_S - 1), load.quarter_at(end)
        if after - first < VACANT_HOURS * QUARTERS:
            continue
        days, clock = load.day[first // QUARTERS : after // QUARTERS], load.clock[np.arange(first, after) // QUARTERS]
        day = days[np.isnan(usual.rest_w[days]).argmin()]
        rest_w = usual.rest_w[day]
        above_w = load.mean_w[first:after] - np.fmax(usual.low_w[day], rest_w)[clock % 24]
        hourly_w = np.convolve(above_w, np.full(QUARTERS, 1 / QUARTERS), "valid")
        held_w = trailing_least(hourly_w, (VACANT_HOURS - 1) * QUARTERS + 1)
        proofs = np.flatnonzero(held_w > allowed_w(rest_w))
        if not len(proofs):
            continue
        extra_w, level_w = load.mean_w[first:after] - rest_w, float(np.median(held_w[proofs]))
        proved = int(proofs[0]) + QUARTERS
        begun = proved - VACANT_HOURS * QUARTERS // 2
        begun -= lasted(extra_w[:begun][::-1], level_w, 2 * QUARTERS)
        ended = int(proofs[-1]) + 1
        ended += lasted(extra_w[ended:], level_w, 2 * QUARTERS)
        quarters, due = (first + begun, first + ended), int(load.edges[first + proved])
        yield episode(load, "vacancy", Cause.ABOVE_REST, quarters, due, float(mean(extra_w[begun:ended])))


def allowed_w(rest_w: float) -> float:
    """How far an empty home may stay above its resting level."""
    return max(_MARGIN_W, _MARGIN_SHARE * rest_w)


def empty_looking(load: Load) -> Spans:
    """Whole days on which the load hardly changed, as it does whenever people cook, wash and switch on lamps."""
    table_w = load.by_day(load.hourly_w)
    changes_w = np.abs(np.diff(np.where(load.sunlit, np.nan, table_w), axis=1)).clip(max=_LARGEST_CHANGE_W)
    seen = np.count_nonzero(~np.isnan(changes_w), axis=1)
    judged = (seen >= _FEWEST_CHANGES) & (np.isnan(table_w).sum(axis=1) <= 4) & (table_w > 0).any(axis=1)
    change_w = np.where(judged, mean(changes_w), np.nan)
    usual_w = quantile(before(change_w, HABIT_DAYS), 0.6, FEWEST_DAYS)
    share = change_w / np.where(usual_w >= _LIVED_IN_W, usual_w, np.nan)
    quiet = share < _QUIET_SHARE
    beside = np.convolve(quiet, [1, 0, 1])[1:-1]
    # One day on its own must be quieter still, and not hidden by the sun.
    quiet = (quiet & (beside > 0)) | ((share < _LONE_QUIET_SHARE) & (seen >= 18)) | (beside == 2)
    return Spans.where(load.edges[::QUARTERS], quiet[load.day])
