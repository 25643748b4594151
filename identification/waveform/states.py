"""Dividing a capture into the states between its switchings.

Each cycle is a point: the 1st, 3rd and 5th harmonics of every phase's current, in volt-amperes. That ignores noise and
a decaying offset, and it sees a load that draws no real power.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from identification.waveform.load import Direction

IDLE_VA = 5.0
MIN_STEP_VA = 20.0
"""The smallest load that is looked for while another is running. Electronics wander by about this much."""

_NEAR = 10
_SETTLING_S = 1.5
_PULSE_GAP_S = 3.0
_RESTLESS_CYCLES = 6


@dataclass(frozen=True)
class State:
    """Cycles `start` to `stop`, less `stop` itself."""

    start: int
    stop: int
    steady: bool = True

    def head(self, cycles: int) -> "State":
        return State(self.start, min(self.stop, self.start + cycles), self.steady)

    def tail(self, cycles: int) -> "State":
        return State(max(self.start, self.stop - cycles), self.stop, self.steady)

    def of(self, per_cycle: np.ndarray) -> np.ndarray:
        return per_cycle[self.start : self.stop]


@dataclass(frozen=True)
class Switch:
    """The load runs in `running` and not in `background`. `cycle` is the one in which it switched."""

    cycle: int
    direction: Direction
    background: State
    running: State


def size(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points, axis=-1)


def switches(points: np.ndarray, power_w: np.ndarray, rms_v: np.ndarray, mains_hz: float) -> list[Switch]:
    states = _join_pulses(_states(points), points, _PULSE_GAP_S * mains_hz)
    found: list[Switch] = []
    before = states[0]
    for after in states[1:]:
        switch = _switch(before, after, points, power_w, rms_v)
        if found and found[-1].running == before and found[-1].direction == "on":
            last = found[-1]
            if switch is None or _settles(last, switch, after, points, _SETTLING_S * mains_hz):
                before = State(before.start, after.stop, after.steady) if switch is None and before.steady else after
                found[-1] = Switch(last.cycle, "on", last.background, before)
                continue
        if switch:
            found.append(switch)
        before = after if switch else State(before.start, after.stop, before.steady and after.steady)
    return found


def _states(points: np.ndarray) -> list[State]:
    """Runs of like cycles, and between them the restless stretches that are too long to be one switching."""
    count = len(points)
    if count < 4:
        return [State(0, count)]
    change, level = size(np.diff(points, axis=0)), size(points)
    noise = 3.5 * np.quantile(change, 0.25)
    alike = change <= np.maximum(max(IDLE_VA / 2, noise), 0.01 * np.minimum(level[1:], level[:-1]))
    edges = np.flatnonzero(np.diff(np.r_[False, alike, False])).reshape(-1, 2)
    runs = [State(a, b + 1) for a, b in edges.tolist() if b - a >= 2 or a == 0 or b == count - 1]
    if not runs:
        return [State(0, count, steady=False)]
    states = [State(0, runs[0].start - 1, steady=False)] if runs[0].start > 1 else []
    for run, following in pairwise(runs):
        states.append(run)
        if following.start - run.stop >= _RESTLESS_CYCLES:
            states.append(State(run.stop + 1, following.start - 1, steady=False))
    states.append(runs[-1])
    return states + [State(runs[-1].stop + 1, count, steady=False)] * (count - runs[-1].stop > 1)


def _join_pulses(states: list[State], points: np.ndarray, max_gap: float) -> list[State]:
    """Three or more like pulses in quick succession become one restless state."""
    centres = [state.of(points).mean(axis=0) for state in states]
    joined, at = [], 0
    while at < len(states):
        end = at
        while end + 2 < len(states) and states[end + 2].start - states[end].stop <= max_gap:
            height = size(centres[at] - centres[at + 1])
            if (
                size(centres[at]) < size(centres[at + 1]) + IDLE_VA
                or size(centres[end + 2] - centres[at]) > 0.35 * height
                or size(centres[end + 1] - centres[at + 1]) > 0.35 * height
            ):
                break
            end += 2
        if end - at < 4:
            joined.append(states[at])
            at += 1
            continue
        # A pause that the start or end of the capture cuts short is not a switching.
        pause = 1.2 * max(states[k + 2].start - states[k].stop for k in range(at, end, 2)) + 1
        start, stop, rest = states[at].start, states[end].stop, centres[at + 1]
        if at == 1 and start <= pause and size(centres[0] - rest) < 0.35 * height:
            start, joined = 0, []
        if end == len(states) - 2 and len(points) - stop <= pause and size(centres[-1] - rest) < 0.35 * height:
            stop, end = len(points), end + 1
        joined.append(State(start, stop, steady=False))
        at = end + 1
    return joined


def _switch(before: State, after: State, points: np.ndarray, power_w: np.ndarray, rms_v: np.ndarray) -> Switch | None:
    old, new = (
        state if not state.steady else near
        for state, near in ((before, before.tail(_NEAR)), (after, after.head(_NEAR)))
    )
    was, now = old.of(points).mean(axis=0), new.of(points).mean(axis=0)
    step, gain_w = size(now - was), new.of(power_w).mean() - old.of(power_w).mean()
    level = min(size(was), size(now))
    rising = gain_w > 0 if abs(gain_w) > 0.5 * step else size(now) > size(was)
    quiet, busy = (before.tail(5 * _NEAR), after) if rising else (after.head(5 * _NEAR), before)
    sag = abs(new.of(rms_v).mean() / old.of(rms_v).mean() - 1)
    least = max(min(MIN_STEP_VA, IDLE_VA + level), (0.012 + 2.5 * sag) * level, 5 * _spread(quiet.of(points)))
    if step < level:
        least = max(least, 5 * _spread(busy.of(points)[-5 * _NEAR :]))
    between = size(points[before.stop : after.start] - was)
    if step < least:
        # A lamp's electronics charge in one gulp and then draw almost nothing until it strikes.
        gulp = between.max(initial=0) > max(5 * MIN_STEP_VA, 4 * size(was), 4 * least)
        return Switch(before.stop + int((between > least).argmax()), "on", before, after) if gulp else None
    if rising:
        moved = np.flatnonzero(size(points[before.stop : after.stop] - was) > min(least, step / 2))
        return Switch(before.stop + int(moved[0]), "on", before, after)
    last = np.flatnonzero(size(points[before.start : after.start] - now) > step / 2)
    cycle = before.start + int(last[-1])
    if after.start - cycle > 4:  # A slow fall is a load settling.
        return None
    return Switch(max(cycle, before.stop), "off", after, before)


def _spread(points: np.ndarray) -> float:
    """How much a state wanders, leaving aside a cycle or two of an inrush."""
    return float(np.quantile(size(points - np.median(points.real, axis=0) - 1j * np.median(points.imag, axis=0)), 0.6))


def _settles(start: Switch, then: Switch, after: State, points: np.ndarray, max_cycles: float) -> bool:
    """Whether `then` is only the end of the inrush that `start` began."""
    background, peak, now = (
        state.of(points).mean(axis=0) for state in (start.background.tail(_NEAR), start.running, after)
    )
    if then.cycle - start.cycle > max_cycles or size(now - background) < max(IDLE_VA, 0.03 * size(peak - background)):
        return False
    if then.direction == "on":
        return not start.running.steady
    return bool(size(peak - now - background) > 0.15 * size(background))
