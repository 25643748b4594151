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
METER_NOISE_W = 2.5
IDLE_SHARE = 0.35  # a floor above this share of the top is the appliance at work
FAULTY_SHARE = 0.1  # of days; this many may hold a fault without moving a limit
ENOUGH_DAYS = 3
SETTLED_DAYS = 5  # with fewer, margins are wider
ENOUGH_RUNS = 5
RUN_MARGINS = (1.6, 3)
REST_MARGINS = (2.5, 3)
SHORTEST_STOP_MINUTES = 120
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
    # Means smear a switch over their interval, so they are used only where there is little else.
    levels = power.values[sampled if sampled.sum() * GRID_S >= DAY_S else power.known]
    limits, usual_w = _on_and_off(np.sort(levels), profile)
    if usual_w is None or kind is Kind.MAINS:
        return Learned(limits, Habits())

    surge_s = _surge_s(power, sampled)
    measured = np.where(sampled & (power.quality != np.uint8(Quality.FILLED)), power.values, np.float32(0))
    most_w = _active_max_w(measured, limits.active_min_w, surge_s, profile)
    habits = _habits(power, limits, profile)
    habits = replace(habits, usual_w=_rounded(usual_w, FINE_STEPS), active_max_w=most_w, surge_s=surge_s)
    return Learned(replace(limits, active_max_w=most_w, max_run_minutes=habits.max_run_minutes), habits)


def _on_grid(days: Sequence[Trace]) -> Trace:
    grid = np.arange(0, DAY_S + 1, GRID_S)
    cut = [day.between(day.start, day.start + DAY_S).cut(day.start + grid) for day in days or [Trace.unknown(0, 1)]]
    return replace(Trace.joined(cut), edges=np.arange(0, len(cut) * DAY_S + 1, GRID_S))


def _on_and_off(levels: Watts, profile: Profile) -> tuple[Thresholds, float | None]:
    """The standby ceiling, the least active power and the usual power, from sorted readings."""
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
        return Thresholds(_rounded(idle_w), _rounded(1.5 * idle_w)), None

    usual_w = _at(working, 0.5)
    # A defrost heater, not the compressor, is the top of a fridge's range.
    share_w = profile.active_share * (usual_w if profile.cools else _at(working, 0.9))
    standby_w = _rounded(max(1.2 * _at(idle, 0.97) if len(idle) else 0, 0.75 * share_w, least_w))
    active_w = _rounded(1.2 * standby_w)
    return Thresholds(standby_w, active_w), usual_w


def _active_max_w(watts: Watts, active_w: float, surge_s: int, profile: Profile) -> float | None:
    """Above every level that the appliance holds on several days, by more the less alike those days are."""
    blocks = np.sort(watts.reshape(-1, BLOCK_S // GRID_S))
    held = blocks[:, -2 - surge_s // GRID_S]  # an inrush fills one reading at most
    peaks = _highest(held, DAY_S, active_w)
    headroom = profile.headroom
    if len(peaks) >= ENOUGH_DAYS:
        rank = _trusted_rank(len(peaks))
        if profile.varies and len(peaks) < SETTLED_DAYS:
            headroom = 2
    else:
        # A fault can lie across two hours, and a few hours are weak evidence.
        peaks, rank, headroom = _highest(held, 3600, active_w), 2, max(headroom, 1.25)
        if profile.has_settings or len(peaks) <= rank + 1:
            return None

    top_w = float(peaks[rank])
    scatter = top_w / float(peaks[min(2 * rank + 1, len(peaks) - 1)])
    # A step down to a lower setting says nothing about how far the top one varies.
    limit_w = top_w * max(headroom, min(scatter**2, 1.5) if scatter < 1.5 or profile.has_settings else 1)
    # A setting is held for minutes, and may be chosen only twice in a month.
    settings = _highest(blocks[:, -SETTING_S // GRID_S], DAY_S, active_w)
    if profile.has_settings and len(settings) > 1:
        limit_w = max(limit_w, headroom * float(settings[1 + len(settings) // 60]))
    # Nor is it a fault if it makes up a quarter of all use, and half an hour at least.
    working = np.sort(watts[watts >= active_w])[::-1]
    common_w = float(working[max(len(working) // 4, 1800 // GRID_S) :].max(initial=0))
    limit_w = max(limit_w, headroom * common_w, top_w + METER_NOISE_W)
    return _rounded(limit_w / OVERLOAD_SHARE, FINE_STEPS)


def _highest(blocks: Watts, period_s: int, active_w: float) -> Watts:
    """The greatest level of each period of use, greatest first."""
    peaks = blocks.reshape(-1, period_s // BLOCK_S).max(axis=1)
    return np.sort(peaks[peaks >= active_w])[::-1]


def _habits(power: Trace, limits: Thresholds, profile: Profile) -> Habits:
    on, known = runs(power, limits), power.where(power.known)
    habits = Habits(max_run_minutes=profile.max_run_minutes)
    if profile.cools:
        habits = _with_rests(habits, on[on.lengths_s >= SHORTEST_COOLING_S], known, power)

    known = power.where(power.known & ((power.step_s <= COARSEST_UNBROKEN_S) | (power.quality != Quality.AVERAGED)))
    on &= known
    uses = across_dropouts(on, known, 1)
    if profile.thermostat_rest_s and len(thermostat_runs(on, known, profile.thermostat_rest_s, THERMOSTAT_BURSTS)):
        uses, habits = across_dropouts(on, known, profile.thermostat_rest_s), replace(habits, cycling=True)
    uses -= long_dropouts(known)
    if not len(uses):
        return habits

    known_s = known.lengths_s.sum()
    if covered_s(uses, known).sum() >= 0.9 * known_s:
        proven = known_s >= ENOUGH_DAYS * DAY_S or profile.max_run_minutes is None
        return replace(habits, always_on=True, max_run_minutes=None) if proven else habits
    long_s = _too_long_s(uses, RUN_MARGINS)
    if long_s is None:
        return habits
    most = max(_rounded(long_s / 60), float(profile.patience_minutes))
    return replace(
        habits,
        usual_run_minutes=_rounded(float(np.median(uses.lengths_s)) / 60),
        max_run_minutes=most if most * 60 <= LONGEST_HABIT_S else None,
    )


def _with_rests(habits: Habits, cooling: Spans, known: Spans, power: Trace) -> Habits:
    rests = known - cooling
    long_s = _too_long_s(rests, REST_MARGINS)
    if long_s is None:
        if cooling.lengths_s.sum() < DAY_S / 2:
            return habits
        long_s = 0  # it hardly ever rests
    else:
        habits = replace(habits, usual_rest_minutes=_rounded(float(np.median(rests.lengths_s)) / 60))
    # One mean can hide a short run.
    long_s += 4 * int(power.step_s[power.quality == np.uint8(Quality.AVERAGED)].max(initial=0))
    most = _rounded(max(long_s / 60, SHORTEST_STOP_MINUTES))
    return replace(habits, max_rest_minutes=most if most * 60 <= LONGEST_HABIT_S else None)


def _too_long_s(spans: Spans, margins: tuple[float, float]) -> float | None:
    """As far beyond a busy day's longest as that is beyond an ordinary day's. None if there are too few to say."""
    if len(spans) < ENOUGH_RUNS:
        return None
    longest = np.maximum.reduceat(spans.lengths_s, np.unique(spans.start // DAY_S, return_index=True)[1])
    if len(longest) < ENOUGH_DAYS:
        return margins[1] * float(np.sort(spans.lengths_s)[-2])
    busy_s = np.sort(longest)[::-1][_trusted_rank(len(longest))]
    margin = np.clip(busy_s / np.median(longest), *margins) if len(longest) >= SETTLED_DAYS else margins[1]
    return float(busy_s * margin)


def _surge_s(power: Trace, sampled: NDArray[np.bool_]) -> int:
    if not sampled.any():
        return 0
    step_s = int(np.median(power.step_s[sampled][:: BLOCK_S // GRID_S]))
    # A little over one step, for a meter that does not keep time.
    return step_s * 5 // 4 if GRID_S < step_s <= COARSEST_SAMPLE_S else 0


def _trusted_rank(days: int) -> int:
    """How many of the most extreme days are set aside."""
    return max(1, round(FAULTY_SHARE * days))


def _at(ordered: Watts, share: float) -> float:
    return float(ordered[int(share * (len(ordered) - 1))])


def _rounded(value: float, steps: Sequence[int] = ROUND_STEPS) -> float:
    """Up to a round number, so that a limit seldom moves as readings arrive: each move relabels history."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return round(unit * next(step for step in steps if step * unit >= value * (1 - 1e-6)), 3)
