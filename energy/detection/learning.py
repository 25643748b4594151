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
MOST_FAULTY_DAYS = 4  # what happens on more days than this is a habit, however long the history
FAR = 1.3  # times another day's level
ENOUGH_DAYS = 3
SETTLED_DAYS = 5  # with fewer, margins are wider
ENOUGH_RUNS = 5
LEAST_MARGIN, WIDEST_MARGIN = 1.6, 3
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
    limits, used = _on_and_off(np.sort(levels), profile)
    if not used or kind is Kind.MAINS:
        minutes = profile.max_run_minutes
        return Learned(replace(limits, max_run_minutes=minutes), Habits(max_run_minutes=minutes))

    surge_s = _surge_s(power, sampled)
    measured = np.where(sampled & (power.quality != np.uint8(Quality.FILLED)), power.values, np.float32(0))
    most_w = _active_max_w(measured, limits.active_min_w, surge_s, profile)
    habits = _habits(power, limits, profile)
    habits = replace(habits, active_max_w=most_w, surge_s=surge_s)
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

    # A defrost heater, not the compressor, is the top of a fridge's range.
    share_w = profile.active_share * _at(working, 0.5 if profile.cools else 0.9)
    standby_w = _rounded(max(1.2 * _at(idle, 0.97) if len(idle) else 0, 0.75 * share_w, least_w))
    active_w = _rounded(1.2 * standby_w)
    return Thresholds(standby_w, active_w), True


def _active_max_w(watts: Watts, active_w: float, surge_s: int, profile: Profile) -> float | None:
    """Above every level that the appliance holds on several days, by more the less alike those days are."""
    blocks = np.sort(watts.reshape(-1, BLOCK_S // GRID_S))
    # An inrush fills one reading. A compressor's can reach a second, and it has no short bursts to overlook.
    held = blocks[:, -(3 if profile.cools else 2) - surge_s // GRID_S]
    peaks = _highest(held, DAY_S, active_w)
    headroom = profile.headroom
    if len(peaks) >= ENOUGH_DAYS:
        rank = _trusted_rank(len(peaks))
        # With one working level, two days far above all the others are two faults. A fridge's may be its defrost.
        if not (profile.has_settings or profile.cools) and len(peaks) >= SETTLED_DAYS and peaks[1] > FAR * peaks[2]:
            rank = max(rank, 2)
        if profile.varies and len(peaks) < SETTLED_DAYS:
            headroom = 2
    else:
        # A fault can lie across two hours, and a few hours are weak evidence.
        peaks, rank, headroom = _highest(held, 3600, active_w), 2, max(headroom, 1.25)
        if len(peaks) <= rank + 1 and not profile.cools:
            peaks = _highest(held, BLOCK_S, active_w)
        if profile.has_settings or len(peaks) <= rank + 1:
            return None

    top_w = float(peaks[rank])
    limit_w = headroom * top_w
    if profile.has_settings:
        scatter = top_w / float(peaks[min(2 * rank + 1, len(peaks) - 1)])
        # A setting is held for minutes, and may be chosen only twice in a month.
        settings = _highest(blocks[:, -SETTING_S // GRID_S], DAY_S, active_w)[1 + len(peaks) // 60 :]
        limit_w = max(limit_w, top_w * min(scatter**2, 1.5), headroom * float(settings.max(initial=0)))
    # No level is a fault that makes up a quarter of all use, and half an hour at least.
    working = np.sort(watts[watts >= active_w])[::-1]
    common_w = float(working[max(len(working) // 4, 1800 // GRID_S) :].max(initial=0))
    limit_w = max(limit_w, headroom * common_w, top_w + METER_NOISE_W)
    return _rounded(limit_w / OVERLOAD_SHARE, FINE_STEPS)


def _highest(blocks: Watts, period_s: int, active_w: float) -> Watts:
    """The greatest level of each period of use, greatest first."""
    peaks = blocks.reshape(-1, period_s // BLOCK_S).max(axis=1)
    return np.sort(peaks[peaks >= active_w])[::-1]


def _habits(power: Trace, limits: Thresholds, profile: Profile) -> Habits:
    on, rest_s = runs(power, limits), profile.thermostat_rest_s
    max_rest_minutes = _max_rest_minutes(power, on) if profile.cools else None

    known = power.where(power.known & ((power.step_s <= COARSEST_UNBROKEN_S) | (power.quality != Quality.AVERAGED)))
    on &= known
    cycling = bool(rest_s and len(thermostat_runs(on, known, rest_s, THERMOSTAT_BURSTS)))
    uses = across_dropouts(on, known, rest_s if cycling else 1) - long_dropouts(known)

    known_s = known.lengths_s.sum()
    always_on = bool(profile.may_stay_on and len(uses) and covered_s(uses, known).sum() >= 0.9 * known_s)
    # A first day of an iron that never cools is a fault, not a way of life.
    always_on &= bool(known_s >= ENOUGH_DAYS * DAY_S) or profile.max_run_minutes is None
    minutes = _too_long_minutes(uses)
    minutes = profile.max_run_minutes if minutes is None else _usable(max(minutes, profile.patience_minutes))
    return Habits(cycling, always_on, max_run_minutes=None if always_on else minutes, max_rest_minutes=max_rest_minutes)


def _max_rest_minutes(power: Trace, on: Spans) -> float | None:
    cooling = on[on.lengths_s >= SHORTEST_COOLING_S]
    minutes = _too_long_minutes(power.where(power.known) - cooling)
    if not len(cooling) or (minutes is None and cooling.lengths_s.sum() < DAY_S / 2):
        return None
    # A mean can hide a short run at each end of a rest.
    blur_s = 4 * int(power.step_s[power.quality == np.uint8(Quality.AVERAGED)].max(initial=0))
    return _usable(max((minutes or 0) + blur_s / 60, SHORTEST_STOP_MINUTES))


def _too_long_minutes(spans: Spans) -> float | None:
    """As far beyond a busy day's longest as that is beyond an ordinary day's. None if there are too few to say."""
    if len(spans) < ENOUGH_RUNS:
        return None
    minutes = spans.lengths_s / 60
    daily = np.sort(np.maximum.reduceat(minutes, np.unique(spans.start // DAY_S, return_index=True)[1]))[::-1]
    if len(daily) < SETTLED_DAYS:
        return _rounded(WIDEST_MARGIN * (daily[1] if len(daily) >= ENOUGH_DAYS else np.sort(minutes)[-2]))
    busy = daily[_trusted_rank(len(daily))]
    margin = np.clip(busy / np.median(daily), LEAST_MARGIN, WIDEST_MARGIN)
    # Twice as long as on any other day is far beyond habit, however unlike the days are.
    return min(_rounded(busy * margin), _rounded(2 * daily[1], FINE_STEPS))


def _usable(minutes: float) -> float | None:
    return float(minutes) if minutes * 60 <= LONGEST_HABIT_S else None


def _surge_s(power: Trace, sampled: NDArray[np.bool_]) -> int:
    if not sampled.any():
        return 0
    step_s = int(np.median(power.step_s[sampled][:: BLOCK_S // GRID_S]))
    # A little over one step, for a meter that does not keep time.
    return step_s * 5 // 4 if GRID_S < step_s <= COARSEST_SAMPLE_S else 0


def _trusted_rank(days: int) -> int:
    """How many of the most extreme days are set aside."""
    return min(max(1, round(FAULTY_SHARE * days)), MOST_FAULTY_DAYS)


def _at(ordered: Watts, share: float) -> float:
    return float(ordered[int(share * (len(ordered) - 1))])


def _rounded(value: float, steps: Sequence[int] = ROUND_STEPS) -> float:
    """Up to a round number, so that a limit seldom moves as readings arrive: each move relabels history."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return round(unit * next(step for step in steps if step * unit >= value * (1 - 1e-6)), 3)
