"""An appliance's limits and habits, from its own readings.

Each limit rests on what the appliance did on several different days, so one fault cannot move it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from energy.detection.evidence import (
    BLOCK_S,
    ENOUGH_DAYS,
    FINE_STEPS,
    GRID_S,
    METER_NOISE_W,
    SETTLED_DAYS,
    Watts,
    days_apart,
    rounded,
    trusted_rank,
)
from energy.detection.greatest_power import active_max_of_means_w, active_max_w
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
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Quality, Trace
from energy.series.tracing import COARSEST_SAMPLE_S
from households.kinds import Kind

__all__ = ["Habits", "Learned", "learn"]

IDLE_SHARE = 0.35  # a floor above this share of the top is the appliance at work
FEWEST_RUNS, ENOUGH_RUNS = 3, 5
FAR_LONGER = 2.5  # times the longest run of any other day
LEAST_MARGIN, WIDEST_MARGIN = 1.6, 3
SHORTEST_STOP_MINUTES, FIRST_STOP_MINUTES = 120, 360


@dataclass(frozen=True)
class Learned:
    thresholds: Thresholds
    habits: Habits

    def overridden(self, chosen: dict[str, float]) -> "Learned":
        """With an admin's values. Those are no habits, even where they equal the learned ones."""
        forgotten: dict[str, Any] = dict.fromkeys(chosen.keys() & {"active_max_w", "max_run_minutes"})
        return Learned(self.thresholds.overridden(chosen), replace(self.habits, **forgotten))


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
        most_w = active_max_of_means_w(measured, limits.active_min_w, step_s, surge_s, profile)
    else:
        most_w = active_max_w(measured, limits.active_min_w, surge_s, profile)
    meter = Habits(active_max_w=most_w, surge_s=surge_s, from_means=from_means)
    habits = _habits(power, limits, profile, meter, blur_s)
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
        return Thresholds(rounded(idle_w), rounded(1.5 * idle_w)), False

    # A defrost heater, not the compressor, is the top of a fridge's range. A gross fault is a steady load's.
    working_w = _at(working, 0.5 if profile.cools else 0.9)
    share_w = profile.active_share * (min(working_w, 3 * _at(working, 0.5)) if profile.steady else working_w)
    standby_w = rounded(max(1.2 * _at(idle, 0.97) if len(idle) else 0, 0.75 * share_w, least_w))
    active_w = rounded(1.2 * standby_w)
    return Thresholds(standby_w, active_w), True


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
    always_on = bool(not profile.hot and len(uses) and covered_s(uses, known).sum() >= 0.9 * known_s)
    # A first day of a washing machine that never stops is a fault, not a way of life.
    always_on &= bool(known_s >= ENOUGH_DAYS * DAY_S) or profile.max_run_minutes is None
    minutes = profile.max_run_minutes
    if profile.patience_minutes is not None and len(uses) >= (FEWEST_RUNS if minutes is None else ENOUGH_RUNS):
        patience = profile.patience_minutes * (1 if len(uses) >= ENOUGH_RUNS else 2)
        minutes = max(_too_long_minutes(uses, profile), patience)
        minutes = min(minutes, profile.safe_run_minutes or minutes)
    # One day says little of how long an unknown load or a mix of loads may run.
    strange = profile.varies and profile.jump is None and known_s < 2 * DAY_S
    timed = not (always_on or strange or _blurred(blur_s, profile))
    minutes = _usable(minutes + 2 * blur_s / 60) if timed and minutes is not None else None
    return replace(
        meter, cycling=cycling, always_on=always_on, max_run_minutes=minutes, max_rest_minutes=max_rest_minutes
    )


def _blurred(blur_s: int, profile: Profile) -> bool:
    """One boil or one compressor run cannot be told from the next in means that are long beside them."""
    return profile.self_timed and 10 * blur_s > 60 * (profile.patience_minutes or 0)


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
        return rounded(WIDEST_MARGIN * (daily[1] if len(daily) >= ENOUGH_DAYS else np.sort(minutes)[-2]))
    # People choose the length of other runs, and their weekends, two days in seven, are no fault.
    faulty = days_apart(daily, FAR_LONGER, 0.4 if profile.self_timed else 0.2)
    if not profile.self_timed and daily[faulty - 1] < 2 * (profile.patience_minutes or 0):
        faulty = 0
    busy = daily[max(trusted_rank(len(daily)), faulty)]
    margin = np.clip(busy / np.median(daily), LEAST_MARGIN, WIDEST_MARGIN)
    # Twice as long as on any other day is far beyond habit, however unlike the days are.
    return min(rounded(busy * margin), rounded(2 * daily[1], FINE_STEPS))


def _usable(minutes: float) -> float | None:
    return float(minutes) if minutes * 60 <= LONGEST_HABIT_S else None


def _at(ordered: Watts, share: float) -> float:
    return float(ordered[int(share * (len(ordered) - 1))])
