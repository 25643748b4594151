"""Values that each stand for an interval: how long those are, and the readings that they make."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from energy.readers.readings import Form, Origin, Readings, Timing, Values
from households.times import zone_named

Seconds = NDArray[np.int64]


def steady_runs(gaps: Seconds, shortest: int = 3) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first place of each run of like gaps, and the place after it.

    At either end of the file, where a run may have been cut, it can be one shorter.
    """
    changes = np.diff(gaps)
    np.abs(changes, out=changes)
    suspects = np.flatnonzero(changes > gaps.min() // 4)
    unlike = changes[suspects] * 4 > np.minimum(gaps[suspects], gaps[suspects + 1])
    bounds = np.concatenate([[0], suspects[unlike] + 1, [len(gaps)]])
    lengths = np.diff(bounds)
    long_enough = lengths >= shortest
    long_enough[[0, -1]] = lengths[[0, -1]] >= shortest - 1
    return bounds[:-1][long_enough], bounds[1:][long_enough]


def _local_steps(gaps_s: Seconds) -> tuple[Seconds, float]:
    """The step in force at each gap, and the share of the gaps that keep to theirs.

    A run of like gaps sets the step, and any other gap means that rows are missing.
    """
    firsts, ends = steady_runs(gaps_s)
    if not len(firsts):
        return np.full(len(gaps_s), np.quantile(gaps_s, 0.5, method="lower")), 0.0
    places = np.arange(len(gaps_s)).clip(firsts[0])
    latest = np.minimum(places, ends[np.searchsorted(firsts, places, "right") - 1] - 1)
    return gaps_s[latest], float((ends - firsts).sum() / len(gaps_s))


def lengths_s(at_s: Seconds, step_s: int | None) -> Seconds:
    """How long each row's interval is, for stamps that mark the start. It takes two rows, or the step."""
    gaps = np.diff(at_s)
    if step_s:
        return np.append(np.where(gaps * 10 <= step_s * 11, gaps, step_s), step_s)
    steps, steady_share = _local_steps(gaps)
    irregular = steady_share < 0.5 and (gaps % steps).any()
    lengths = gaps if irregular else np.where(gaps * 2 <= steps * 3, gaps, steps)
    return np.append(lengths, min(lengths[-1], steps[-1]))


def month_from(at_s: Seconds, zone: str | None, months: int) -> Seconds | None:
    """Each stamp a calendar month later (1) or earlier (-1). None unless they are monthly, on one day of the month."""
    if len(at_s) < 2 or not 27 < np.diff(at_s).min() / 86_400 < 32:
        return None
    import pandas as pd  # here, as it takes longer than reading most files

    times = pd.to_datetime(at_s, unit="s", utc=True).tz_convert(zone_named(zone or "UTC"))
    if times.day.nunique() > 1:
        return None
    moved = times.tz_localize(None) + pd.DateOffset(months=months)
    return np.array([each.replace(tzinfo=times.tz).timestamp() for each in moved.to_pydatetime()], np.int64)


def hourly_means(at_ms: NDArray[np.int64], values: Values) -> int:
    """Counts the leading rows that are hourly means, which Home Assistant puts in place of states that it has dropped.

    Nothing marks them, but a real change hardly ever falls on the hour to the millisecond, and never repeats a value.
    """
    count = int(np.argmin(np.append(at_ms % 3_600_000 == 0, False)))
    running = np.diff(at_ms[:count]) == 3_600_000
    repeats = running & (np.diff(values[:count]) == 0)
    return count if repeats.any() or (running.sum() > 2 and 2 * running.sum() > count) else 0


def means(origin: Origin, starts_s: Seconds, ends_s: Seconds, watts: Values) -> Iterator[Readings]:
    """A chunk for each rough length of interval, so that none claims a finer step than it has."""
    lengths = ends_s - starts_s
    left = ~np.isnan(watts)
    while left.any():
        step = int(np.quantile(lengths[left], 0.5, method="lower"))
        alike = left & (lengths < 2 * step) & (2 * lengths > step)
        left &= ~alike
        if (lengths[alike] == step).all():
            timing = Timing.regular(step, Form.MEANS)
            yield Readings(origin, timing, starts_s[alike] * 1000, watts[alike].astype(np.float32))
        else:
            yield closed(origin, Timing(Form.MEANS, step, 2 * step, step), starts_s[alike], ends_s[alike], watts[alike])


def closed(origin: Origin, timing: Timing, starts_s: Seconds, ends_s: Seconds, values: Values) -> Readings:
    """With NaN at the end of each interval that the next does not continue."""
    last = np.flatnonzero(np.append(ends_s[:-1] < starts_s[1:], True))
    at_s, values = np.insert(starts_s, last + 1, ends_s[last]), np.insert(values, last + 1, np.nan)
    return Readings(origin, timing, at_s * 1000, values.astype(np.float32))
