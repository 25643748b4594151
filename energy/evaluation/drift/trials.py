"""Looking for drift in a home's real recordings, as they are and with a rise that begins on each of many days."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from energy.detection.drift import measures
from energy.detection.drift.measures import Job, Measures, jobs_of
from energy.detection.drift.rises import LEAST_YEARLY_WH, find_rises
from energy.detection.learning import learn
from energy.detection.outline import Outline
from energy.detection.rules import apply_rules
from energy.detection.thresholds import Thresholds
from energy.evaluation.drift.faults import RISE, raised
from energy.evaluation.recordings import Recording
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Trace
from households.kinds import Kind

WITHIN_DAYS = 14
_HEALTHY_DAYS = 21  # before the first rise; the limits are learned from these
_EVERY_DAYS = 3
_FEWEST = {Job.COOLING: 10, Job.STANDBY: 10, Job.PROGRAMME: 1}  # measures in the two weeks, or nothing was recorded

Detector = Callable[[Measures, Kind, int, Sequence[Measures]], list[int]]


def wattward(measured: Measures, kind: Kind, last_day: int, others: Sequence[Measures]) -> list[int]:
    """Give the days on which an alert is raised."""
    return [rise.found_day for rise in find_rises(measured, kind, last_day, others)]


def baseline(measured: Measures, kind: Kind, last_day: int, others: Sequence[Measures], rise: float = 1.2) -> list[int]:
    """Alert when the mean of two weeks comes to lie a fifth above that of the four weeks before."""
    found, was_high = [], False
    for day in np.unique(measured.day[measured.day <= last_day]).tolist():
        oldest, middle, after = np.searchsorted(measured.day, [day - 42, day - 14, day], "right")
        if middle - oldest >= 4:
            high = measured.level[middle:after].mean() > rise * measured.level[oldest:middle].mean()
            found += [day] * bool(high and not was_high)
            was_high = high
    return found


# The last shows what the baseline still finds when it is made to raise few other alerts.
DETECTORS: tuple[Detector, ...] = (wattward, baseline, partial(baseline, rise=1.7))


@dataclass
class Trial:
    """Each list has an entry for each of `DETECTORS`."""

    home: str
    days: int = 0
    other_alerts: list[int] = field(default_factory=lambda: [0] * len(DETECTORS))
    found: dict[str, list[list[bool]]] = field(default_factory=lambda: defaultdict(list))  # by sort, for each rise


def trial_of(home: str, recordings: Sequence[Recording]) -> Trial:
    trial = Trial(home)
    fridges = {
        each.name: _measures(
            Job.COOLING, each.kind, each.power, learn(each.days()[:_HEALTHY_DAYS], each.kind).thresholds
        )
        for each in recordings
        if Job.COOLING in jobs_of(each.kind)
    }
    for recording in recordings:
        days, kind, power = recording.days(), recording.kind, recording.power
        trial.days, last_day = max(trial.days, len(days)), power.end // DAY_S - 1
        if len(days) < _HEALTHY_DAYS + WITHIN_DAYS:
            continue
        limits = learn(days[:_HEALTHY_DAYS], kind).thresholds
        outline = _outline(power, limits)
        onsets = [day.start // DAY_S for day in days[_HEALTHY_DAYS : 1 - WITHIN_DAYS : _EVERY_DAYS]]
        for job in jobs_of(kind):
            clean = _measures(job, kind, power, limits)
            beside = [each for name, each in fridges.items() if name != recording.name and job is Job.COOLING]
            others = [detector(clean, kind, last_day, beside) for detector in DETECTORS]
            trial.other_alerts = [count + len(new) for count, new in zip(trial.other_alerts, others, strict=True)]
            if job is Job.STANDBY and not (len(clean.day) and RISE * np.median(clean.level) * 8760 >= LEAST_YEARLY_WH):
                continue
            for sort, faulty in raised(power, outline, kind, job):
                high = _measures(job, kind, faulty, limits)
                for onset in onsets:
                    if np.count_nonzero((clean.day >= onset) & (clean.day < onset + WITHIN_DAYS)) >= _FEWEST[job]:
                        trial.found[sort].append(_found(_from_day(clean, high, onset), kind, onset, beside))
    return trial


def _found(measured: Measures, kind: Kind, onset: int, others: Sequence[Measures]) -> list[bool]:
    return [max(each(measured, kind, onset + WITHIN_DAYS - 1, others), default=0) >= onset for each in DETECTORS]


def _outline(power: Trace, limits: Thresholds) -> Outline:
    return apply_rules(power, Spans.of(), limits, needs_presence=False)[0]


def _measures(job: Job, kind: Kind, power: Trace, limits: Thresholds) -> Measures:
    if job is Job.STANDBY:
        quarters = power.cells(np.arange(power.start, power.end + 1, 900)).reshape(-1, 96)
        return measures.standby(np.arange(power.start // DAY_S, power.end // DAY_S), quarters)
    outline = _outline(power, limits)
    return measures.cooling(outline) if job is Job.COOLING else measures.programmes(outline, kind)


def _from_day(before: Measures, after: Measures, day: int) -> Measures:
    early, late = before.day < day, after.day >= day
    columns = (np.append(getattr(before, n)[early], getattr(after, n)[late]) for n in ("day", "level", "working_w"))
    return Measures(before.job, *columns)
