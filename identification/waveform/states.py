"""Dividing a capture into the states between its switchings.

Each cycle is a point: the 1st, 3rd and 5th harmonics of every phase's current, in volt-amperes. That ignores noise and
a decaying offset, and it sees a load that draws no real power.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from identification.waveform.load import Direction

RESTLESS_CYCLES = 5
IDLE_VA = 5.0
MIN_STEP_VA = 20.0
"""The smallest load that is looked for while another is running. Electronics wander by about this much."""

_NEAR = 10
_SETTLING_S = 1.5
_WANDER_VA = 100.0


@dataclass(frozen=True)
class State:
    """Cycles `start` to `stop`, less `stop` itself."""

    start: int
    stop: int
    steady: bool = True

    @property
    def cycles(self) -> int:
        return self.stop - self.start

    def head(self, cycles: int) -> "State":
        return State(self.start, min(self.stop, self.start + cycles), self.steady)

    def tail(self, cycles: int) -> "State":
        return State(max(self.start, self.stop - cycles), self.stop, self.steady)

    def of(self, per_cycle: np.ndarray) -> np.ndarray:
        return per_cycle[self.start : self.stop]

    def mean(self, per_cycle: np.ndarray) -> np.ndarray:
        return self.of(per_cycle).mean(axis=0)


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
    """Every step from state to state, with an inrush counted as part of its switch-on. Pulses are still apart."""
    before, *states = _states(points)
    found: list[Switch] = []
    for after in states:
        switch = _switch(before, after, points, power_w, rms_v)
        if switch is None and before.steady and after.steady:
            after = State(before.start, after.stop)
        started = found[-1] if found and found[-1].direction == "on" else None
        if started and switch is None:
            if (after.steady and not started.running.steady) or after.cycles > started.running.cycles:
                found[-1] = replace(started, running=after)
        elif started and switch and _settles(started, switch, after, points, _SETTLING_S * mains_hz):
            found[-1] = replace(started, running=after)
        elif switch:
            found.append(switch)
        before = after
    return found


def _states(points: np.ndarray) -> list[State]:
    """Runs of like cycles, and whatever lies between them that is more than the way from one to the next."""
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
        between, was = State(run.stop, following.start, steady=False), points[run.stop - 1]
        if between.cycles >= RESTLESS_CYCLES + 2:
            states.append(State(between.start + 1, between.stop - 1, steady=False))
        elif between.cycles and size(points[following.start] - was) < 0.04 * size(between.of(points) - was).max():
            states.append(between)
    states.append(runs[-1])
    return states + [State(runs[-1].stop + 1, count, steady=False)] * (count - runs[-1].stop > 1)


def _switch(before: State, after: State, points: np.ndarray, power_w: np.ndarray, rms_v: np.ndarray) -> Switch | None:
    old = before.tail(_NEAR) if before.steady else before
    new = after.head(_NEAR) if after.steady else after
    was, now = old.mean(points), new.mean(points)
    step, gain_w = size(now - was), new.mean(power_w) - old.mean(power_w)
    level = min(size(was), size(now))
    rising = gain_w > 0 if abs(gain_w) > 0.5 * step else size(now) > size(was)
    quiet, busy = (
        (before.tail(5 * _NEAR), after.head(5 * _NEAR)) if rising else (after.head(5 * _NEAR), before.tail(5 * _NEAR))
    )
    sag = abs(new.mean(rms_v) / max(old.mean(rms_v), 1) - 1)
    least = max(min(MIN_STEP_VA, IDLE_VA + level), (0.012 + 2.5 * sag) * level)
    if step < _WANDER_VA:
        least = max(least, 5 * _spread(quiet.of(points)), 5 * _spread(busy.of(points)) * (step < level))
    if step < least:
        return None
    if rising:
        moved = size(points[before.stop : after.stop] - was) > min(least, step / 2)
        return Switch(before.stop + int(moved.argmax()), "on", before, after)
    still_on = size(points[before.start : after.start] - now) > step / 2
    if still_on[::-1].argmax() > 3:  # A slow fall is a load settling.
        return None
    return Switch(max(after.start - 1 - int(still_on[::-1].argmax()), before.stop), "off", after, before)


def _spread(points: np.ndarray) -> float:
    """How much a state wanders, leaving aside a cycle or two of an inrush."""
    middle = np.median(points.real, axis=0) + 1j * np.median(points.imag, axis=0)
    return float(np.quantile(size(points - middle), 0.6))


def _settles(start: Switch, then: Switch, after: State, points: np.ndarray, max_cycles: float) -> bool:
    """Whether `then` is only the end of the inrush that `start` began."""
    background = start.background.tail(_NEAR).mean(points)
    peak, now = start.running.tail(_NEAR).mean(points) - background, after.head(_NEAR).mean(points) - background
    if then.cycle - start.cycle > max_cycles or size(now) < max(IDLE_VA, 0.03 * size(peak)):
        return False
    if not start.running.steady:
        return True
    background_stopped = size(peak - now - background) < 0.15 * size(background)
    return then.direction == "off" and size(peak - now) > 0.15 * size(peak) and not background_stopped
