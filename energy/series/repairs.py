"""An admin's repairs, applied to traces as they are read."""

from dataclasses import replace

import numpy as np

from energy.series.trace import Trace
from households.models import Repair


def repaired(traces: dict[int, Trace], start: int, end: int) -> dict[int, Trace]:
    repairs = Repair.objects.filter(channel_id__in=traces, start_s__lt=end, end_s__gt=start)
    for channel_id, action, first, last in repairs.values_list("channel_id", "action", "start_s", "end_s"):
        trace = traces[channel_id]
        trace = trace.cut(np.union1d(trace.edges, [max(first, start), min(last, end)]))
        inside = (trace.edges[:-1] >= first) & (trace.edges[:-1] < last)
        changed = np.float32(np.nan) if action == Repair.Action.EXCLUDE else 0 - trace.values
        traces[channel_id] = replace(trace, values=np.where(inside, changed, trace.values)).merged()
    return traces
