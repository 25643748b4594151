"""An appliance's limits and habits, from its own readings.

Each limit rests on what the appliance did on several different days, so one fault cannot move it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from energy.detection.cnn.glitches import LONGEST_DIP_S
from energy.detection.evidence import (
    BLOCK_S,
    ENOUGH_DAYS,
    FINE_STEPS,
    GRID_S,
    METER_NOISE_W,
    DayOfReadings,
    Watts,
    days_apart,
    end_to_end,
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
from energy.detection.rules import COARSEST_UNBROKEN_S
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Quality, Trace
from energy.series.tracing import COARSEST_SAMPLE_S
from households.kinds import Kind

__all__ = ["Habits", "Learned", "learn"]

IDLE_SHARE = 0.35  # a floor above this share of the top is the appliance at work
FEWEST_RUNS, ENOUGH_RUNS = 3, 5
RUN_MARGIN = 2
FAR_LONGER = 1.8  # times the longest of any other day
COARSEST_COOLING_S = 900  # longer means hide a compressor's rests
COOKERS = (Kind.KETTLE, Kind.MICROWAVE, Kind.OVEN)
HEATING_MEAN_W = 300  # over a long interval, a cooker's few brief uses or its lamp average less
LONGEST_USUAL_REST = 2.5  # times the median of its day
SHORTEST_STOP_MINUTES, FIRST_STOP_MINUTES = 180, 360


@dataclass(frozen=True)
class Learned:
    thresholds: Thresholds
    habits: Habits

    def overridden(self, chosen: dict[str, float]) -> "Learned":
        """With an admin's values. Those are no habits, even where they equal the learned ones."""
        forgotten: dict[str, Any] = dict.fromkeys(chosen.keys() & {"active_max_w", "max_run_minutes"})
        if "max_run_minutes" in chosen:
            forgotten["times_long_means"] = False
        return Learned(self.thresholds.overridden(chosen), replace(self.habits, **forgotten))


def learn(days: Iterable[Trace], kind: Kind) -> Learned:
    """Learn from whole UTC days, in order."""
    return learn_from([DayOfReadings(day) for day in days], kind)


def learn_from(days: Sequence[DayOfReadings], kind: Kind) -> Learned:
    """Learn from days laid end to end, so that a sample of days keeps its nights whole."""
    profile, days = PROFILES[kind], days or [DayOfReadings(Trace.unknown(0, 1))]
    power = replace(Trace.joined([day.grid for day in days]), edges=np.arange(0, len(days) * DAY_S + 1, GRID_S))
    sampled = power.known & (power.quality != np.uint8(Quality.AVERAGED))
    from_means = not sampled.any()
    taught = power.known if from_means else sampled
    step_s = int(np.median(power.step_s[taught][:: BLOCK_S // GRID_S])) if taught.any() else 0
    blur_s = step_s if from_means and step_s > COARSEST_UNBROKEN_S else 0
    if profile.cools and blur_s > COARSEST_COOLING_S:
        # A compressor's long mean can be lower than a door lamp.
        profile = replace(profile, standby_w=2 * METER_NOISE_W)
    # Means smear a switch over their interval, so they are used only where there is little else.
    levels = power.values[sampled if sampled.sum() * GRID_S >= DAY_S else power.known]
    limits, used = _on_and_off(np.sort(levels), profile)
    if blur_s and kind in COOKERS:
        limits = Thresholds(HEATING_MEAN_W, rounded(1.2 * HEATING_MEAN_W))
    if not used or kind is Kind.MAINS:
        assumed: dict[str, Any] = {"active_max_w": profile.first_max_w, "max_run_minutes": profile.max_run_minutes}
        return Learned(replace(limits, **assumed), Habits(**assumed))

    # A little over one step, for a meter that does not keep time.
    surge_s = step_s * 5 // 4 if GRID_S < step_s <= (COARSEST_UNBROKEN_S if from_means else COARSEST_SAMPLE_S) else 0
    measured = np.where(taught & (power.quality != np.uint8(Quality.FILLED)), power.values, np.float32(0))
    if from_means and step_s > GRID_S:
        most_w = active_max_of_means_w(measured, limits.active_min_w, step_s, surge_s, profile)
    else:
        most_w = active_max_w(measured, limits.active_min_w, surge_s, profile)
    meter = Habits(active_max_w=most_w, surge_s=surge_s, from_means=from_means)
    habits = _habits(days, power, limits, profile, meter, blur_s)
    return Learned(replace(limits, active_max_w=most_w, max_run_minutes=habits.max_run_minutes), habits)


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

    # The median, since the top of the range may be a defrost heater or a fault.
    share_w = profile.active_share * _at(working, 0.5)
    standby_w = rounded(max(1.2 * _at(idle, 0.97) if len(idle) else 0, 0.75 * share_w, least_w))
    active_w = rounded(1.2 * standby_w)
    return Thresholds(standby_w, active_w), True


def _habits(
    days: Sequence[DayOfReadings], power: Trace, limits: Thresholds, profile: Profile, meter: Habits, blur_s: int
) -> Habits:
    """`meter` with the habits of running added. `blur_s` is the step of long means, where there is nothing finer."""
    on, known = end_to_end([day.runs(limits) for day in days]), end_to_end([day.known for day in days])
    rest_s = longest_rest_s(profile, meter)
    max_rest_minutes = _max_rest_minutes(power, on, known, profile) if profile.cools else None

    # Long means stretch a run, so they are timed only against each other.
    if not blur_s:
        known -= end_to_end([day.coarse for day in days])
    on = on.bridged(LONGEST_DIP_S + 1) & known
    cycling = bool(rest_s and len(thermostat_runs(on, known, rest_s, THERMOSTAT_BURSTS)))
    uses = across_dropouts(on, known, rest_s if cycling else 1) - long_dropouts(known)

    minutes = profile.max_run_minutes
    always_on = bool(minutes is None and len(uses) and covered_s(uses, known).sum() >= 0.9 * known.lengths_s.sum())
    if len(uses) >= FEWEST_RUNS:
        patience = profile.patience_minutes if len(uses) >= ENOUGH_RUNS else minutes or 2 * profile.patience_minutes
        minutes = max(_too_long_minutes(uses, profile, never_habit=profile.hot), patience)
        minutes = min(minutes, profile.safe_run_minutes or minutes)
    timed = not always_on and (not blur_s or _shows_runs(blur_s, profile))
    minutes = _usable(minutes + 2 * blur_s / 60) if timed and minutes is not None else None
    return replace(
        meter,
        cycling=cycling,
        always_on=always_on,
        max_run_minutes=minutes,
        max_rest_minutes=max_rest_minutes,
        times_long_means=bool(blur_s and minutes),
    )


def _shows_runs(blur_s: int, profile: Profile) -> bool:
    """Whether long means in a row are one run. For a washer or a mixed circuit they may as well be many short ones."""
    return profile.steady or profile.hot or (profile.cools and blur_s <= COARSEST_COOLING_S)


def _max_rest_minutes(power: Trace, on: Spans, known: Spans, profile: Profile) -> float | None:
    cooling = on[on.lengths_s >= SHORTEST_COOLING_S]
    rests = known - cooling
    if not len(cooling):
        return None
    if len(rests) >= ENOUGH_RUNS:
        minutes = _too_long_minutes(_without_stops(rests), profile, never_habit=True)
    else:
        minutes = FIRST_STOP_MINUTES if cooling.lengths_s.sum() < DAY_S / 2 else 0
    # A mean can hide a short run at each end of a rest.
    blur_s = 4 * int(power.step_s[power.quality == np.uint8(Quality.AVERAGED)].max(initial=0))
    return _usable(max(minutes + blur_s / 60, SHORTEST_STOP_MINUTES))


def _without_stops(rests: Spans) -> Spans:
    """Each rest, cut to what the others of its day make plausible. So even a daily stop teaches nothing."""
    days = np.split(rests.lengths_s, np.flatnonzero(np.diff(rests.start // DAY_S)) + 1)
    usual_s = np.repeat([np.sort(day)[len(day) // 2] for day in days], [len(day) for day in days])
    return Spans(rests.start, np.minimum(rests.end, rests.start + (LONGEST_USUAL_REST * usual_s).astype(np.int64)))


def _too_long_minutes(spans: Spans, profile: Profile, *, never_habit: bool) -> float:
    """A margin beyond a busy day's longest."""
    minutes = spans.lengths_s / 60
    daily = np.sort(np.maximum.reduceat(minutes, np.unique(spans.start // DAY_S, return_index=True)[1]))[::-1]
    if len(daily) < ENOUGH_DAYS:
        return rounded(RUN_MARGIN * np.sort(minutes)[-2], FINE_STEPS)
    # A fifth of the days is more than one a week, and less than every weekend, which people's own runs follow.
    weekly = len(daily) // 5
    faulty = days_apart(daily, FAR_LONGER, int(0.4 * len(daily)) if profile.self_timed else weekly)
    busy = daily[max(trusted_rank(len(daily)), faulty, weekly if never_habit else 0)]
    return rounded(RUN_MARGIN * busy, FINE_STEPS)


def _usable(minutes: float) -> float | None:
    return float(minutes) if minutes * 60 <= LONGEST_HABIT_S else None


def _at(ordered: Watts, share: float) -> float:
    return float(ordered[int(share * (len(ordered) - 1))])
