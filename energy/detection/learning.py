"""An appliance's limits and habits, from its own readings.

Each limit rests on what the appliance did on several different days, so one fault cannot move it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from energy.detection.habits import (
    LONGEST_HABIT_S,
    SHORTEST_COOLING_S,
    THERMOSTAT_BURSTS,
    Habits,
    across_dropouts,
    covered_s,
    long_dropouts,
    longest_rest_s,
    thermostat_runs,
)
from energy.detection.profiles import PROFILES, Profile
from energy.detection.rules import COARSEST_UNBROKEN_S, runs
from energy.detection.thresholds import OVERLOAD_SHARE, Thresholds
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Quality, Trace
from energy.series.tracing import COARSEST_SAMPLE_S
from households.kinds import Kind

__all__ = ["Habits", "Learned", "learn"]

GRID_S = 10
BLOCK_S = 600
SETTING_S = 150
LASTING_S = 900  # a level that recurs and is held this long is a defrost or a way of working
METER_NOISE_W = 2.5
IDLE_SHARE = 0.35  # a floor above this share of the top is the appliance at work
FAULTY_SHARE = 0.1  # of days; this many may hold a fault without moving a limit
MOST_FAULTY_DAYS = 4  # what happens on more days than this is a habit, however long the history
ENOUGH_DAYS = 3
SETTLED_DAYS = 5  # with fewer, margins are wider
FEWEST_RUNS, ENOUGH_RUNS = 3, 5
FAR_LONGER = 2.5  # times the longest run of any other day
FIRST_HEADROOM = 2.5  # over a level whose range has not yet been seen
LONG_MEANS_HEADROOM = 1.5
LEAST_MARGIN, WIDEST_MARGIN = 1.6, 3
SHORTEST_STOP_MINUTES, FIRST_STOP_MINUTES = 120, 360
ROUND_STEPS = (10, 12, 15, 18, 20, 24, 30, 36, 42, 50, 60, 72, 90, 100)
FINE_STEPS = (*range(10, 30), *range(30, 60, 2), *range(60, 101, 5))

Watts = NDArray[np.float32]


@dataclass(frozen=True)
class Learned:
    thresholds: Thresholds
    habits: Habits


def learn(days: Sequence[Trace], kind: Kind) -> Learned:
    """From whole UTC days, in order. They are laid end to end, so that a sample of days keeps its nights whole."""
    profile = PROFILES[kind]
    power = _on_grid(days)
    sampled = power.known & (power.quality != np.uint8(Quality.AVERAGED))
    from_means = not sampled.any()
    taught = power.known if from_means else sampled
    step_s = int(np.median(power.step_s[taught][:: BLOCK_S // GRID_S])) if taught.any() else 0
    blur_s = step_s if from_means and step_s > COARSEST_UNBROKEN_S else 0
    if profile.cools and _blurred(blur_s, profile):
        # A compressor's long mean can be lower than a door lamp.
        profile = replace(profile, standby_w=2 * METER_NOISE_W)
    # Means smear a switch over their interval, so they are used only where there is little else.
    levels = power.values[sampled if sampled.sum() * GRID_S >= DAY_S else power.known]
    limits, used = _on_and_off(np.sort(levels), profile)
    if not used or kind is Kind.MAINS:
        minutes = profile.max_run_minutes
        return Learned(replace(limits, max_run_minutes=minutes), Habits(max_run_minutes=minutes))

    # A little over one step, for a meter that does not keep time.
    surge_s = step_s * 5 // 4 if GRID_S < step_s <= (COARSEST_UNBROKEN_S if from_means else COARSEST_SAMPLE_S) else 0
    measured = np.where(taught & (power.quality != np.uint8(Quality.FILLED)), power.values, np.float32(0))
    if from_means and step_s > GRID_S:
        most_w = _active_max_of_means_w(measured, limits.active_min_w, step_s, surge_s, profile)
    else:
        most_w = _active_max_w(measured, limits.active_min_w, surge_s, profile)
    habits = _habits(
        power, limits, profile, Habits(active_max_w=most_w, surge_s=surge_s, from_means=from_means), blur_s
    )
    return Learned(replace(limits, active_max_w=most_w, max_run_minutes=habits.max_run_minutes), habits)


def _on_grid(days: Sequence[Trace]) -> Trace:
    """One reading in every `GRID_S`, at a wandering phase so that a thermostat's rhythm cannot hide between them."""
    cells = np.arange(DAY_S // GRID_S + 1)
    grid = cells * GRID_S + abs(cells % (2 * GRID_S - 1) - (GRID_S - 1))
    cut = [day.between(day.start, day.start + DAY_S).cut(day.start + grid) for day in days or [Trace.unknown(0, 1)]]
    return replace(Trace.joined(cut), edges=np.arange(0, len(cut) * DAY_S + 1, GRID_S))


def _on_and_off(levels: Watts, profile: Profile) -> tuple[Thresholds, bool]:
    """The standby ceiling, the least active power and whether it was ever reached, from sorted readings."""
    idle_w = profile.standby_w
    least_w = min(idle_w, 2 * METER_NOISE_W)
    if len(levels):
        floor_w, top_w = max(_at(levels, 0.05), 0), _at(levels, 0.998)
        # Several boxes on one plug idle higher than their kind. A compressor that never rests is not idling.
        highest_floor_w = idle_w if profile.cools else max(3 * idle_w, 0.1 * top_w)
        if top_w > 0.6 * idle_w and floor_w <= min(IDLE_SHARE * top_w, highest_floor_w):
            idle_w = max(min(idle_w, IDLE_SHARE * top_w), 1.5 * floor_w, least_w)
    idle, working = np.split(levels, [np.searchsorted(levels, idle_w, "right")])
    if len(working) * GRID_S < 60:
        return Thresholds(_rounded(idle_w), _rounded(1.5 * idle_w)), False

    # A defrost heater, not the compressor, is the top of a fridge's range. A gross fault is a steady load's.
    working_w = _at(working, 0.5 if profile.cools else 0.9)
    share_w = profile.active_share * (min(working_w, 3 * _at(working, 0.5)) if profile.steady else working_w)
    standby_w = _rounded(max(1.2 * _at(idle, 0.97) if len(idle) else 0, 0.75 * share_w, least_w))
    active_w = _rounded(1.2 * standby_w)
    return Thresholds(standby_w, active_w), True


def _active_max_of_means_w(means: Watts, active_w: float, step_s: int, surge_s: int, profile: Profile) -> float | None:
    """A mean shows an appliance's power only if that held for the whole interval, as a burst of work seldom does."""
    if not (profile.steady or (profile.cools and step_s <= COARSEST_UNBROKEN_S)):
        return None
    if step_s > COARSEST_UNBROKEN_S:
        # The first and the last mean of a run cover some idle time too.
        on, step = means >= active_w, step_s // GRID_S
        means = np.where(np.roll(on, step) & np.roll(on, -step), means, np.float32(0))
        profile = replace(profile, headroom=LONG_MEANS_HEADROOM)
    if step_s > COARSEST_SAMPLE_S and (means >= active_w).reshape(-1, DAY_S // GRID_S).any(axis=1).sum() < ENOUGH_DAYS:
        return None
    return _active_max_w(means, active_w, surge_s, profile)


def _active_max_w(watts: Watts, active_w: float, surge_s: int, profile: Profile) -> float | None:
    """Above every level that the appliance holds on several days, by more the less alike those days are."""
    blocks = np.sort(watts.reshape(-1, BLOCK_S // GRID_S))
    # An inrush fills one reading. A compressor's can reach a second, and it has no short bursts to overlook.
    held = blocks[:, -(3 if profile.cools else 2) - surge_s // GRID_S]
    peaks = _highest(held, DAY_S, active_w)
    lasting = np.partition(watts.reshape(-1, DAY_S // GRID_S), -LASTING_S // GRID_S)[:, -LASTING_S // GRID_S]
    # A television's one level is well known, so it takes a third day to show that something else shares its plug.
    recurring_w = float(np.sort(lasting)[: -1 if profile.has_settings or profile.cools else -2].max(initial=0))
    # No level is a fault that makes up a quarter of all use, and half an hour at least.
    working = np.sort(watts[watts >= active_w])[::-1]
    common_w = float(working[max(len(working) // 4, 1800 // GRID_S) :].max(initial=0))
    if len(peaks) < ENOUGH_DAYS:
        limit_w = _first_limit_w(held, working, active_w, max(common_w, recurring_w), profile)
        return limit_w and _rounded(limit_w / OVERLOAD_SHARE, FINE_STEPS)

    faulty = _days_apart(peaks, profile.jump, 0.4) if profile.jump else 0
    if recurring_w > profile.headroom * peaks[faulty]:
        faulty = 0
    rank = max(_trusted_rank(len(peaks)), faulty)
    headroom = 2 if profile.varies and len(peaks) < SETTLED_DAYS else profile.headroom
    top_w = float(peaks[rank])
    limit_w = max(headroom * max(top_w, common_w), top_w + METER_NOISE_W)
    if profile.has_settings:
        scatter = top_w / float(peaks[min(2 * rank + 1, len(peaks) - 1)])
        # A setting is held for minutes, and may be chosen only twice in a month.
        settings = _highest(blocks[:, -SETTING_S // GRID_S], DAY_S, active_w)[max(1 + len(peaks) // 60, faulty) :]
        limit_w = max(limit_w, top_w * min(scatter**2, 1.5), headroom * float(settings.max(initial=0)))
    return _rounded(limit_w / OVERLOAD_SHARE, FINE_STEPS)


def _first_limit_w(held: Watts, working: Watts, active_w: float, normal_w: float, profile: Profile) -> float | None:
    """Before there are days to compare, hours or single uses vote. A fault can lie across two of them."""
    if profile.jump is None or len(working) * GRID_S < 2 * SETTING_S:
        return None
    peaks = _highest(held, 3600, active_w)
    if len(peaks) <= 3 and not profile.cools:
        peaks = _highest(held, BLOCK_S, active_w)
    usual_w, top_w = float(working[len(working) // 2]), float(peaks[2:].max(initial=0))
    top_w = max(min(top_w, FIRST_HEADROOM * usual_w) if profile.steady else top_w, normal_w)
    if len(peaks) > 3 and not profile.has_settings:
        return max(max(profile.headroom, 1.25) * top_w, top_w + METER_NOISE_W)
    return max(FIRST_HEADROOM, profile.jump) * max(top_w, usual_w)


def _highest(blocks: Watts, period_s: int, active_w: float) -> Watts:
    """The greatest level of each period of use, greatest first."""
    peaks = blocks.reshape(-1, period_s // BLOCK_S).max(axis=1)
    return np.sort(peaks[peaks >= active_w])[::-1]


def _habits(power: Trace, limits: Thresholds, profile: Profile, meter: Habits, blur_s: int) -> Habits:
    """`meter` with the habits of running added. `blur_s` is the step of long means, where there is nothing finer."""
    on, rest_s = runs(power, limits), longest_rest_s(profile, meter)
    max_rest_minutes = _max_rest_minutes(power, on, profile) if profile.cools else None

    # Long means stretch a run, so they are timed only against each other.
    fine = (power.step_s <= COARSEST_UNBROKEN_S) | (power.quality != Quality.AVERAGED)
    known = power.where(power.known & (fine | bool(blur_s)))
    on &= known
    cycling = bool(rest_s and len(thermostat_runs(on, known, rest_s, THERMOSTAT_BURSTS)))
    uses = across_dropouts(on, known, rest_s if cycling else 1) - long_dropouts(known)

    known_s = known.lengths_s.sum()
    always_on = bool(profile.may_stay_on and len(uses) and covered_s(uses, known).sum() >= 0.9 * known_s)
    # A first day of an iron that never cools is a fault, not a way of life.
    always_on &= bool(known_s >= ENOUGH_DAYS * DAY_S) or profile.max_run_minutes is None
    minutes = profile.max_run_minutes
    if len(uses) >= (FEWEST_RUNS if minutes is None else ENOUGH_RUNS):
        patience = profile.patience_minutes * (1 if len(uses) >= ENOUGH_RUNS else 2)
        minutes = max(_too_long_minutes(uses, profile), patience)
    # One day says little of how long an unknown load or a mix of loads may run.
    strange = profile.varies and profile.jump is None and known_s < 2 * DAY_S
    timed = not (always_on or strange or _blurred(blur_s, profile))
    minutes = _usable(minutes + 2 * blur_s / 60) if timed and minutes is not None else None
    return replace(
        meter, cycling=cycling, always_on=always_on, max_run_minutes=minutes, max_rest_minutes=max_rest_minutes
    )


def _blurred(blur_s: int, profile: Profile) -> bool:
    """One boil or one compressor run cannot be told from the next in means that are long beside them."""
    return profile.self_timed and 10 * blur_s > 60 * profile.patience_minutes


def _max_rest_minutes(power: Trace, on: Spans, profile: Profile) -> float | None:
    cooling = on[on.lengths_s >= SHORTEST_COOLING_S]
    rests = power.where(power.known) - cooling
    if not len(cooling):
        return None
    if len(rests) >= ENOUGH_RUNS:
        minutes = _too_long_minutes(rests, profile)
    else:
        minutes = FIRST_STOP_MINUTES if cooling.lengths_s.sum() < DAY_S / 2 else 0
    # A mean can hide a short run at each end of a rest.
    blur_s = 4 * int(power.step_s[power.quality == np.uint8(Quality.AVERAGED)].max(initial=0))
    return _usable(max(minutes + blur_s / 60, SHORTEST_STOP_MINUTES))


def _too_long_minutes(spans: Spans, profile: Profile) -> float:
    """As far beyond a busy day's longest as that is beyond an ordinary day's."""
    minutes = spans.lengths_s / 60
    daily = np.sort(np.maximum.reduceat(minutes, np.unique(spans.start // DAY_S, return_index=True)[1]))[::-1]
    if len(daily) < SETTLED_DAYS:
        return _rounded(WIDEST_MARGIN * (daily[1] if len(daily) >= ENOUGH_DAYS else np.sort(minutes)[-2]))
    # People choose the length of other runs, and their weekends, two days in seven, are no fault.
    faulty = _days_apart(daily, FAR_LONGER, 0.4 if profile.self_timed else 0.2)
    if not profile.self_timed and daily[faulty - 1] < 2 * profile.patience_minutes:
        faulty = 0
    busy = daily[max(_trusted_rank(len(daily)), faulty)]
    margin = np.clip(busy / np.median(daily), LEAST_MARGIN, WIDEST_MARGIN)
    # Twice as long as on any other day is far beyond habit, however unlike the days are.
    return min(_rounded(busy * margin), _rounded(2 * daily[1], FINE_STEPS))


def _usable(minutes: float) -> float | None:
    return float(minutes) if minutes * 60 <= LONGEST_HABIT_S else None


def _days_apart(daily: NDArray[np.floating], far: float, share: float) -> int:
    """How many of the days, greatest first, stand this far above all the rest. At most this share of them can."""
    most = min(int(share * len(daily)), MOST_FAULTY_DAYS)
    return max((count for count in range(2, most + 1) if daily[count - 1] > far * daily[count]), default=0)


def _trusted_rank(days: int) -> int:
    """How many of the most extreme days are set aside."""
    return min(max(1, round(FAULTY_SHARE * days)), MOST_FAULTY_DAYS)


def _at(ordered: Watts, share: float) -> float:
    return float(ordered[int(share * (len(ordered) - 1))])


def _rounded(value: float, steps: Sequence[int] = ROUND_STEPS) -> float:
    """Up to a round number, so that a limit seldom moves as readings arrive: each move relabels history."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return round(unit * next(step for step in steps if step * unit >= value * (1 - 1e-6)), 3)
