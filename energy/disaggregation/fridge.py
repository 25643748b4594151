"""Times when a fridge's cycles are missing from the mains, because it has stopped or because it never rests.

The network sees a fridge in too many other things for its silence to be relied on. So only those of its runs count
that have the steps of this home's own fridge. All times and lengths here are in slots.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from energy.disaggregation.features import Watts
from energy.disaggregation.loads.steps import steps_in
from energy.disaggregation.targets import DAY_SLOTS, SLOT_S
from energy.series.spans import Seconds, Spans

_HOUR = 3600 // SLOT_S
MEMORY_DAYS, LONGEST_DAYS = 14, 2
_LEAST_KNOWN, _LEAST_CYCLES = 40 * _HOUR, 15
_LEAST_LIMIT, _MOST_LIMIT, _MARGIN = 6 * _HOUR, 24 * _HOUR, 2.5
_FROZEN, _LONGEST_GAP = _HOUR // 2, _HOUR // 2
_LEAST_CHANGE_W = 12
_FALL_WITHIN, _RISE_WITHIN, _LENGTH_RATIO = 0.2, 0.35, 3
_NEAR, _PERIODS = 3, 3.5


@dataclass(frozen=True)
class Lapse:
    """In slots from the start of the mains."""

    start: int
    end: int
    due: int  # when its cycles had been missing for too long to be chance
    watts: float  # what the fridge draws
    running: bool  # all the time, as the mains never came down to where it rests
    resumed: bool  # a cycle ended it, and not the end of the readings


@dataclass(frozen=True)
class _Cycle:
    rise_w: float
    fall_w: float
    slots: float
    period: float


class Watch(NamedTuple):
    lapses: list[Lapse]
    days: list[bool]  # for each, whether the fridge's cycles were clear enough for a lapse to be noticed


def watch(mains_w: Watts, runs: Spans) -> Watch:
    """`mains_w` has whole UTC days of slots, and `runs` are the slots in which the network sees a fridge.

    A lapse depends only on the `MEMORY_DAYS` before its day, and lasts for at most `LONGEST_DAYS`.
    """
    home, found = _Mains(mains_w, runs), Watch([], [])
    for day in range(0, len(mains_w), DAY_SLOTS):
        begun = home.lapses_from(day)
        found.days.append(begun is not None and not np.isnan(home.mains_w[day : day + DAY_SLOTS]).all())
        for lapse in begun or ():
            if not found.lapses or lapse.start >= found.lapses[-1].end:
                found.lapses.append(lapse)
    return found


class _Mains:
    def __init__(self, mains_w: Watts, runs: Spans) -> None:
        edges = np.arange(len(mains_w) + 1)
        still = Spans.where(edges[:-1], np.diff(mains_w) == 0)
        still = still[still.lengths_s >= _FROZEN]
        known = ~np.isnan(mains_w) & ~Spans(still.start, still.end + 1).contain(edges[:-1])
        self.mains_w = np.where(known, mains_w, np.nan)
        self.known_before = np.append(0, known.cumsum())
        self.seen = Spans.where(edges, known).bridged(_LONGEST_GAP)
        steps = steps_in(self.mains_w, _LEAST_CHANGE_W)
        self.rises, self.falls, self.runs = steps[steps["watts"] > 0], steps[steps["watts"] < 0], runs

    def lapses_from(self, day: int) -> list[Lapse] | None:
        """Those that begin in the day that starts at this slot. None if the days before it are not clear enough."""
        since = max(day - MEMORY_DAYS * DAY_SLOTS, 0)
        cycle = self._usual_cycle(since, day)
        if cycle is None:
            return None
        until = min(day + (1 + LONGEST_DAYS) * DAY_SLOTS, len(self.mains_w))
        ends = self._cycle_ends(cycle, since, until)
        earlier = np.concatenate(([since], ends[ends < day], [day]))
        rests = np.sort(np.diff(self.known_before[earlier]))
        # Given a week of them, the longest may be a real stop, which must not hide the next.
        usual = rests[-2:][0] if rests.sum() > 7 * DAY_SLOTS else rests[-1]
        limit = max(_LEAST_LIMIT, int(_MARGIN * usual))
        if limit > _MOST_LIMIT:
            return None
        later = np.append(ends[ends >= day], until)
        found = []
        for place in np.flatnonzero((np.diff(later) > limit) & (later[:-1] < day + DAY_SLOTS)):
            last, following = later[place : place + 2].tolist()
            for start, end in self.seen & Spans.of([(last, min(following, last + LONGEST_DAYS * DAY_SLOTS))]):
                due = int(np.searchsorted(self.known_before, self.known_before[start] + limit))
                if due < end:
                    resumed = end == following < until
                    running = self._is_running(cycle, last, start, due)
                    found.append(Lapse(start, end, due, cycle.fall_w, running, resumed))
                    break
        return found

    def _usual_cycle(self, since: int, until: int) -> _Cycle | None:
        """The commonest of the steps that begin and end the network's runs."""
        runs = self.runs[(self.runs.start >= since) & (self.runs.end < until)]
        if self.known_before[until] - self.known_before[since] < _LEAST_KNOWN or not len(runs):
            return None
        rise_w, fall_w = _step_at(self.rises, runs.start), -_step_at(self.falls, runs.end)
        clear = (rise_w > 0.7 * fall_w) & (fall_w > 0.5 * rise_w) & (runs.lengths_s >= 8)
        if clear.sum() < _LEAST_CYCLES:
            return None
        runs, rise_w, fall_w = runs[clear], rise_w[clear], fall_w[clear]
        alike = np.abs(np.log(fall_w / fall_w[:, None])) < _FALL_WITHIN / 2
        usual = alike[alike.sum(axis=1).argmax()]
        if usual.sum() < _LEAST_CYCLES:
            return None
        period = np.percentile(np.diff(runs.end[usual]), 30)
        rise, fall, length = (float(np.median(each[usual])) for each in (rise_w, fall_w, runs.lengths_s))
        return _Cycle(rise, fall, length, float(period))

    def _cycle_ends(self, cycle: _Cycle, since: int, until: int) -> Seconds:
        """The ends of the runs that begin or end with its step, and have another near. One alone may be anything."""
        runs = self.runs[(self.runs.end >= since) & (self.runs.end < until)]
        runs = runs[runs.lengths_s > cycle.slots / _LENGTH_RATIO]
        begun = _has_step(self.rises, runs.start, cycle.rise_w, _RISE_WITHIN)
        ends = runs.end[begun | _has_step(self.falls, runs.end, -cycle.fall_w, _FALL_WITHIN)]
        periods = np.array([-_PERIODS, -0.5, 0.5, _PERIODS])[:, None]
        early, not_late, not_early, late = np.searchsorted(ends, ends + periods * cycle.period)
        return ends[(early < not_late) | (not_early < late)]

    def _is_running(self, cycle: _Cycle, last: int, start: int, due: int) -> bool:
        resting_w = np.nanpercentile(self.mains_w[max(last - DAY_SLOTS, 0) : last + 1], 2)
        # The first hours may hold a last rest, or a cycle that was missed.
        least_w = np.nanpercentile(self.mains_w[(2 * start + due) // 3 : due], 2)
        return bool(least_w > resting_w + 0.7 * cycle.fall_w)


def _step_at(steps: NDArray[np.void], slots: Seconds) -> Watts:
    """The watts of the step within a slot or two of each of these. NaN where there is none."""
    if not len(steps):
        return np.full(len(slots), np.nan, np.float32)
    near = steps[np.searchsorted(steps["after"], slots - 1).clip(max=len(steps) - 1)]
    return np.where((near["before"] <= slots + 1) & (near["after"] >= slots - 1), near["watts"], np.nan)


def _has_step(steps: NDArray[np.void], slots: Seconds, watts: float, within: float) -> NDArray[np.bool_]:
    """Whether a step of about this size lies near each of these."""
    if not len(slots):
        return np.zeros(0, bool)
    steps = steps[slice(*np.searchsorted(steps["after"], (slots[0] - _NEAR, slots[-1] + _NEAR + 1)))]
    at = steps["after"][np.abs(np.log(steps["watts"] / watts)) < within]
    return np.searchsorted(at, slots - _NEAR) < np.searchsorted(at, slots + _NEAR, "right")
