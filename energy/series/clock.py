"""Instants as times on a local clock."""

from bisect import bisect
from datetime import datetime, timedelta, tzinfo

import numpy as np

from energy.series.spans import DAY_S, Seconds, all_edges

_STRIDE_S = 4 * DAY_S  # no zone changes its offset twice within this


def on_the_clock(at_s: Seconds, zone: tzinfo) -> Seconds:
    """Each instant's local date and time, in seconds since the local midnight that began 1970."""

    def offset_s(second: int) -> int:
        return (datetime.fromtimestamp(second, zone).utcoffset() or timedelta()) // timedelta(seconds=1)

    starts: list[int] = []
    for start in (all_edges(at_s // _STRIDE_S) * _STRIDE_S).tolist():
        starts.append(start)
        if (first := offset_s(start)) != offset_s(start + _STRIDE_S):
            starts.append(start + bisect(range(start, start + _STRIDE_S), False, key=lambda at: offset_s(at) != first))
    offsets_s = np.array([offset_s(start) for start in starts], np.int64)
    return at_s + offsets_s[np.searchsorted(starts, at_s, "right") - 1]
