"""How long a reading counts for, judged from how its source reports."""

import numpy as np
from numpy.typing import NDArray

from energy.readers.readings import Form, Timing

CHANGE_ONLY = Timing(Form.CHANGES, 1, 366 * 86400, 1)
SHORTEST_LIMIT_S = 60
MISSED_REPORTS = 3


def infer_timing(at_ms: NDArray[np.int64], values: NDArray[np.floating] | None = None) -> Timing:
    """Regular, jittery, irregular or change-only, for stamps in rising order.

    Only `values` can show that a source reports changes alone, so without them silence always has a limit.
    """
    gaps = np.diff(at_ms // 1000)
    if not len(gaps) or (gaps == gaps[0]).all():
        return Timing.regular(int(gaps[:1].max(initial=1)))
    repeated = np.zeros(len(gaps), bool) if values is None else values[1:] == values[:-1]
    if not (moved := gaps > 0).all():
        gaps, repeated = gaps[moved], repeated[moved]
    step = _median(gaps)
    off_by = gaps[gaps != step] - step
    near = np.abs(off_by) <= step // 4
    off_step = np.count_nonzero(~near)
    on_step = len(gaps) - off_step
    never_repeats = values is not None and not repeated.any()
    # A noisy signal never repeats either, so that only tells where few distinct values occur.
    revisits = never_repeats and values is not None and 2 * len(np.unique(values)) <= len(values)
    if revisits and off_step >= 10:
        return CHANGE_ONLY
    on_grid = not (off_by % step).any()
    if on_step >= 3 * off_step or (on_grid and on_step > off_step and step > 1 and not never_repeats):
        step = round(float(step + off_by[near].sum() / on_step))
        return Timing.regular(step) if on_grid else Timing(Form.SAMPLES, step, step + (step + 1) // 2, step)
    if revisits or (never_repeats and len(gaps) < 50):
        return CHANGE_ONLY
    usual = np.quantile(gaps, 0.99 if never_repeats else 0.95, method="lower")
    heartbeat = _median(gaps[repeated]) if repeated.any() else 0
    return Timing(Form.CHANGES, step, max(SHORTEST_LIMIT_S, MISSED_REPORTS * int(max(usual, heartbeat))), step)


def _median(gaps: NDArray[np.int64]) -> int:
    """The lower one. Most gaps are usually equal, which is quick to count and slow to sort."""
    middle = gaps[len(gaps) // 2]
    return int(middle if 2 * np.count_nonzero(gaps == middle) > len(gaps) else np.quantile(gaps, 0.5, method="lower"))
