"""Dividing a capture into the states between its switchings.

Each cycle is a point: the 1st, 3rd and 5th harmonics of every phase's current, in volt-amperes. That ignores noise and
a decaying offset, and it sees a load that draws no real power.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import percentile_filter

from identification.waveform.load import Direction

RESTLESS_CYCLES = 5
IDLE_VA = 5.0
MIN_STEP_VA = 20.0
"""The smallest load that is looked for while another is running. Electronics wander by about this much."""

_NEAR = 10
_SETTLING_S = 1.5
_WANDER_VA = 100.0


@dataclass(frozen=True)
class LoadState:
    """Cycles `start` to `stop`, less `stop` itself."""

    start: int
    stop: int
    steady: bool = True

    @property
    def cycles(self) -> int:
        return self.stop - self.start

    def head(self, cycles: int) -> "LoadState":
        return LoadState(self.start, min(self.stop, self.start + cycles), self.steady)

    def tail(self, cycles: int) -> "LoadState":
        return LoadState(max(self.start, self.stop - cycles), self.stop, self.steady)

    def of(self, per_cycle: np.ndarray) -> np.ndarray:
        return per_cycle[self.start : self.stop]

    def mean(self, per_cycle: np.ndarray) -> np.ndarray:
        return self.of(per_cycle).mean(axis=0)


@dataclass(frozen=True)
class Switch:
    """The load runs in `running` and not in `background`. `cycle` is the one in which it switched."""

    cycle: int
    direction: Direction
    background: LoadState
    running: LoadState


def size(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points, axis=-1)


def switches(points: np.ndarray, power_w: np.ndarray, rms_v: np.ndarray, mains_hz: float) -> list[Switch]:
    """Every step from state to state, with an inrush counted as part of its switch-on. Pulses are still apart."""
    before, *states = _states(points)
    found: list[Switch] = []
    for after in states:
        started_loads = [_own(each, points) for each in found[-_NEAR:] if each.direction == "on"]
        switch = _switch(before, after, points, power_w, rms_v, started_loads)
        if switch is None and before.steady:
            if not after.steady:  # Wandering, or a small load's inrush: the next steady state will tell.
                continue
            after = LoadState(before.start, after.stop)
        started = found[-1] if found and found[-1].direction == "on" else None
        if started and switch is None:
            if (after.steady and not started.running.steady) or after.cycles > started.running.cycles:
                found[-1] = replace(started, running=after)
        elif started and switch and _settles(started, switch, after, points, started_loads[:-1], mains_hz):
            found[-1] = replace(started, running=after)
        elif switch:
            found.append(switch)
        before = after
    return found


def _states(points: np.ndarray) -> list[LoadState]:
    """Runs of like cycles, and whatever lies between them that is more than the way from one to the next."""
    count = len(points)
    if count < 4:
        return [LoadState(0, count)]
    change, level = size(np.diff(points, axis=0)), np.minimum(size(points[1:]), size(points[:-1]))
    noise = 3.5 * np.quantile(change, 0.25)
    # A load may jitter more than the rest of its capture. Second differences see that, and not an inrush's smooth fall.
    jitter = np.pad(size(np.diff(points, 2, axis=0)), (0, 1), mode="edge")
    nearby = 2 * percentile_filter(jitter, 25, size=2 * _NEAR + 1)
    alike = change <= np.maximum(max(IDLE_VA / 2, noise), np.clip(nearby, 0.01 * level, 0.05 * level))
    edges = np.flatnonzero(np.diff(np.r_[False, alike, False])).reshape(-1, 2)
    runs = [LoadState(a, b + 1) for a, b in edges.tolist() if b - a >= 2 or a == 0 or b == count - 1]
    if not runs:
        return [LoadState(0, count, steady=False)]
    states = [LoadState(0, runs[0].start - 1, steady=False)] if runs[0].start > 1 else []
    for run, following in pairwise(runs):
        states.append(run)
        between, was = LoadState(run.stop, following.start, steady=False), points[run.stop - 1]
        if between.cycles >= RESTLESS_CYCLES + 2:
            states.append(LoadState(between.start + 1, between.stop - 1, steady=False))
        elif between.cycles and size(points[following.start] - was) < 0.04 * size(between.of(points) - was).max():
            states.append(between)
    states.append(runs[-1])
    return states + [LoadState(runs[-1].stop + 1, count, steady=False)] * (count - runs[-1].stop > 1)


def _switch(
    before: LoadState,
    after: LoadState,
    points: np.ndarray,
    power_w: np.ndarray,
    rms_v: np.ndarray,
    started: list[np.ndarray],
) -> Switch | None:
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
    least = max(_least_step(level), (0.012 + 2.5 * sag) * level)
    if step < _WANDER_VA and not _is_one_of(was - now, started):
        if _works_harder(*((was, now) if rising else (now, was))):
            return None
        least = max(least, 5 * _spread(quiet.of(points)), 5 * _spread(busy.of(points)) * (step < level))
    if step < least:
        return None
    if rising:
        moved = size(points[before.stop : after.stop] - was) > min(least, step / 2)
        return Switch(before.stop + int(moved.argmax()), "on", before, after)
    left = size(points[before.start : after.start + 2] - now)
    last = int(np.flatnonzero(left[: after.start - before.start] > step / 2).max(initial=0))
    sudden = left[max(last - 1, 0)] - left[last : last + 3].min() > 0.75 * step
    if after.start - before.start - last > 4 and not sudden:  # A slow fall is a load settling.
        return None
    return Switch(max(before.start + last, before.stop), "off", after, before)


def _least_step(beside_va: np.ndarray) -> float:
    return min(MIN_STEP_VA, IDLE_VA + float(beside_va))


def _works_harder(low: np.ndarray, high: np.ndarray) -> bool:
    """Whether a step only adds a part of what some electronics already drew, with much the same distortion."""
    step = high - low
    distorted = all(size(each[::3]) < 0.97 * size(each) for each in (low, step))
    return bool(distorted and size(step) < 0.75 * size(low) and np.vdot(low, step).real > 0.85 * size(low) * size(step))


def _spread(points: np.ndarray) -> float:
    """How much a state wanders, leaving aside a cycle or two of an inrush."""
    middle = np.median(points.real, axis=0) + 1j * np.median(points.imag, axis=0)
    return float(np.quantile(size(points - middle), 0.6))


def _settles(
    start: Switch, then: Switch, after: LoadState, points: np.ndarray, others: list[np.ndarray], mains_hz: float
) -> bool:
    """Whether `then` is only the end of the inrush that `start` began, and not one of the `others` stopping."""
    background = start.background.tail(_NEAR).mean(points)
    peak, now = _own(start, points), after.head(_NEAR).mean(points) - background
    least = max(_least_step(size(background)), 0.03 * size(peak), 0.03 * size(background))
    if then.cycle - start.cycle > _SETTLING_S * mains_hz or size(now) < least:
        return False
    if not start.running.steady:
        return True
    fall = peak - now
    another_stopped = _is_one_of(fall, [background, *others])
    # No inrush falls by more than it rose.
    return then.direction == "off" and 0.15 < size(fall) / size(peak) < 1.1 and not another_stopped


def _is_one_of(fall: np.ndarray, loads: list[np.ndarray]) -> bool:
    return any(size(fall - load) < 0.15 * size(load) for load in loads)


def _own(start: Switch, points: np.ndarray) -> np.ndarray:
    return start.running.tail(_NEAR).mean(points) - start.background.tail(_NEAR).mean(points)
