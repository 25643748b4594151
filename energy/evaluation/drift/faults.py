"""Real recordings as they would be if the appliance used 30% more for each job."""

from collections.abc import Iterator

import numpy as np

from energy.detection.drift.measures import Job
from energy.detection.outline import Flag, Outline
from energy.detection.runs import find_runs
from energy.series.spans import Seconds, Spans
from energy.series.trace import Trace
from households.kinds import Kind

RISE = 0.3
_MOST_DUTY = 0.7  # a compressor that runs for more of the time cannot run 30% longer


def raised(power: Trace, outline: Outline, kind: Kind, job: Job) -> Iterator[tuple[str, Trace]]:
    """Give each sort of rise that a job can have, with the readings that have it throughout."""
    scaled = Trace(power.edges, power.values * np.float32(1 + RISE), power.quality, power.step_s)
    if job is Job.STANDBY:
        yield "Higher standby", scaled
    elif job is Job.COOLING:
        yield "Cooling, higher power", scaled
        on = outline.where(Flag.ON)
        if len(on) and on.lengths_s.sum() < _MOST_DUTY * outline.where(Flag.KNOWN).lengths_s.sum():
            yield "Cooling, longer duty", _with_longer_cycles(power, on)
    elif runs := find_runs(outline, kind):
        yield "Programme, higher power", scaled
        heater_w = np.full(len(runs), np.median([run.peak_w for run in runs]))
        extra_s = np.rint(RISE * 3600 * np.array([run.energy_wh for run in runs]) / heater_w).astype(np.int64)
        spans = Spans.of((run.start_s, run.end_s) for run in runs)
        yield "Programme, longer heating", _prolonged(power, spans, extra_s, heater_w)


def _with_longer_cycles(power: Trace, on: Spans) -> Trace:
    """Prolong each cycle in proportion. Some rests are too short for that, so the share is corrected once."""
    whole = np.array([power.start, power.end])
    watts = 3600 * power.energy_wh(np.column_stack((on.start, on.end)).ravel())[::2] / on.lengths_s
    first = _prolonged(power, on, np.rint(RISE * on.lengths_s).astype(np.int64), watts)
    share = RISE * RISE / (first.energy_wh(whole)[0] / power.energy_wh(whole)[0] - 1)
    return _prolonged(power, on, np.rint(share * on.lengths_s).astype(np.int64), watts)


def _prolonged(power: Trace, spans: Spans, extra_s: Seconds, watts: np.ndarray) -> Trace:
    """Add this much time at this power after each span, as far as the next leaves room."""
    end = np.minimum(spans.end + extra_s, np.append(spans.start[1:], power.end))
    added = end > spans.end
    edges = np.union1d(power.edges, end[added])
    trace, latest = power.cut(edges), np.searchsorted(spans.end, edges[:-1], "right") - 1
    inside = (latest >= 0) & (edges[:-1] < end[latest]) & trace.known
    return Trace(edges, np.where(inside, watts[latest], trace.values).astype(np.float32), trace.quality, trace.step_s)
