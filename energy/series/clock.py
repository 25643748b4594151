"""Instants as times on a local clock, and as text."""

from bisect import bisect
from collections.abc import Callable
from datetime import datetime, time, timedelta, timezone, tzinfo
from functools import cache

import numpy as np
from numpy.typing import NDArray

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


def iso_texts(at_s: Seconds, zone: tzinfo) -> NDArray[np.bytes_]:
    """What `isoformat` gives for each instant, such as 2026-03-01T08:00:00+01:00."""
    local_s = on_the_clock(at_s, zone)
    offsets = _by_runs(local_s - at_s, lambda each: [_offset_text(offset_s) for offset_s in each.tolist()])
    return np.strings.add(_without_offset(local_s), offsets)


def utc_texts(at_ms: NDArray[np.int64]) -> NDArray[np.bytes_]:
    """Such as 2026-03-01T07:00:00Z, with milliseconds if any of them has some."""
    at_s, ms = np.divmod(at_ms, 1000)
    endings = np.array([f".{each:03}Z" for each in range(1000)], np.bytes_)[ms] if ms.any() else b"Z"
    return np.strings.add(_without_offset(at_s), endings)


def _without_offset(at_s: Seconds) -> NDArray[np.bytes_]:
    """Each day is spelt once, which is ten times as fast as NumPy's own spelling of every instant."""
    days = at_s // DAY_S
    dates = _by_runs(days, lambda each: np.datetime_as_string(each.astype("datetime64[D]")).tolist())
    return np.strings.add(dates, _times_of_day().take(at_s - days * DAY_S))


def _by_runs(numbers: Seconds, spell: Callable[[Seconds], list[str]]) -> NDArray[np.bytes_]:
    firsts = np.flatnonzero(np.append(True, numbers[1:] != numbers[:-1]))
    return np.array(spell(numbers[firsts]), np.bytes_).repeat(np.diff(firsts, append=len(numbers)))


def _offset_text(offset_s: int) -> str:
    return time(tzinfo=timezone(timedelta(seconds=offset_s))).isoformat().removeprefix("00:00:00")


@cache
def _times_of_day() -> NDArray[np.bytes_]:
    minutes = np.array([f"T{hour:02}:{minute:02}:" for hour in range(24) for minute in range(60)], np.bytes_)
    return np.strings.add(minutes[:, None], np.array([f"{second:02}" for second in range(60)], np.bytes_)).ravel()
