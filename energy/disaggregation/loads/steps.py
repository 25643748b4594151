"""Large steps in the mains, paired into the bursts of the loads that made them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from energy.disaggregation.features import BASE_SLOTS, Watts

# `before` is the last slot at the old level, and `after` the first at the new one.
STEP = np.dtype([("before", "i8"), ("after", "i8"), ("watts", "f4")])

DISTINCT_W = 3600  # nothing on a household socket draws this much, so few loads can be confused above it
RAMP_SLOTS = 3  # a meter that sends a minute's mean spreads one switch over this many

_LEAST_W, _LEAST_CHANGE_W = 1200, 100
_PAIRED_WITHIN = 0.15
_HELD_SHARE, _BLURRED_SHARE = 0.75, 0.15
_LEAST_BLURRED_STEPS, _LONGEST_BLURRED_SLOTS = 4, 300


class Burst(NamedTuple):
    """A load's time between switching on and off, in slots. It takes in those that it fills only in part."""

    start: int
    end: int
    watts: float
    before_w: float  # the mains on each side of it
    after_w: float
    paired: bool  # otherwise only one of its steps was seen
    cut_off: bool  # the readings end, or begin, within it


class _Step(NamedTuple):
    before: int
    after: int
    watts: float


def bursts_in(mains_w: Watts) -> list[Burst]:
    """In order of start."""
    steps = steps_in(mains_w, _LEAST_CHANGE_W)
    steps = steps[np.abs(steps["watts"]) >= _LEAST_W]
    found, blurred_until = [], 0
    for burst in _paired(mains_w, map(_Step._make, steps.tolist())):
        if burst.start < blurred_until:
            continue
        if end := _blurred_end(mains_w, burst, steps):
            burst, blurred_until = burst._replace(end=end, paired=True), end
        found.append(burst)
    return found


def _blurred_end(mains_w: Watts, burst: Burst, steps: NDArray[np.void]) -> int | None:
    """Where a large load ends whose thermostat, after its first burst, switches faster than the meter reads."""
    if burst.paired or burst.watts < DISTINCT_W or mains_w[burst.start - 1] != burst.before_w:
        return None
    later_w = mains_w[burst.end : burst.start + _LONGEST_BLURRED_SLOTS]
    over = np.flatnonzero(later_w < burst.before_w + _BLURRED_SHARE * burst.watts)
    if not len(over):
        return None
    end = burst.end + int(over[0])
    within = (steps["after"] > burst.end) & (steps["after"] < end)
    return end if within.sum() >= _LEAST_BLURRED_STEPS else None


def _paired(mains_w: Watts, steps: Iterable[_Step]) -> list[Burst]:
    """Each fall is paired with the rise most like it among those that the mains has held since."""
    found: list[Burst] = []
    rises: list[tuple[_Step, int]] = []
    for step in steps:
        if step.watts > 0:
            rises.append((step, step.after + _held(mains_w, *step)))
            continue
        found += [_lone(mains_w, rise, rise.before + 1, until) for rise, until in rises if until < step.before - 1]
        rises = [(rise, until) for rise, until in rises if until >= step.before - 1]
        errors = [abs(np.log(-step.watts / rise.watts)) for rise, _ in rises]
        if errors and min(errors) < _PAIRED_WITHIN:
            rise, _ = rises.pop(errors.index(min(errors)))
            levels_w = mains_w[rise.before], mains_w[step.after]
            found.append(Burst(rise.before + 1, step.after, (rise.watts - step.watts) / 2, *levels_w, True, False))
        else:
            last = len(mains_w) - 1
            held = _held(mains_w[::-1], last - step.after, last - step.before, -step.watts)
            found.append(_lone(mains_w, step, step.before + 1 - held, step.after))
    found += [_lone(mains_w, rise, rise.before + 1, until) for rise, until in rises]
    return sorted(burst for burst in found if burst.start < burst.end)


def steps_in(mains_w: Watts, least_change_w: float) -> NDArray[np.void]:
    """A `STEP` for each series of changes in one direction, with at most one still slot between them."""
    changes_w = np.diff(mains_w)
    at = np.flatnonzero(np.abs(changes_w) > least_change_w)
    if not len(at):
        return np.zeros(0, STEP)
    apart = (np.diff(at) > 2) | (np.diff(np.sign(changes_w[at])) != 0)
    steps = np.zeros(apart.sum() + 1, STEP)
    steps["before"], steps["after"] = at[np.append(True, apart)], at[np.append(apart, True)] + 1
    steps["watts"] = mains_w[steps["after"]] - mains_w[steps["before"]]
    return steps


def _held(mains_w: Watts, before: int, after: int, watts: float) -> int:
    """For how many slots after a rise the mains has room for it above the base load."""
    base_w = np.fmin.reduce(mains_w[max(before - BASE_SLOTS, 0) : before + 1])
    return int(np.append(mains_w[after:] >= base_w + _HELD_SHARE * watts, False).argmin())


def _lone(mains_w: Watts, step: _Step, start: int, end: int) -> Burst:
    beyond, level_w = (end, mains_w[step.before]) if step.watts > 0 else (start - 1, mains_w[step.after])
    cut_off = not 0 <= beyond < len(mains_w) or bool(np.isnan(mains_w[beyond]))
    return Burst(start, end, abs(step.watts), level_w, level_w, False, cut_off)
