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
    moved = gaps > 0
    if not moved.any():
        return Timing.regular(1)
    if (gaps == gaps[0]).all():
        return Timing.regular(int(gaps[0]))
    gaps = gaps[moved]
    step = int(np.quantile(gaps, 0.5, method="lower"))
    on_step = np.abs(gaps - step) <= step // 4
    repeats = gaps[:0] if values is None else gaps[(values[1:] == values[:-1])[moved]]
    never_repeats = values is not None and not len(repeats)
    # A noisy signal never repeats either, so that only tells where few distinct values occur.
    revisits = never_repeats and values is not None and 2 * len(np.unique(values)) <= len(values)
    if revisits and np.count_nonzero(~on_step) >= 10:
        return CHANGE_ONLY
    on_grid = not (gaps % step).any()
    if on_step.mean() >= 0.75 or (on_grid and on_step.mean() > 0.5 and step > 1 and not never_repeats):
        step = round(float(gaps[on_step].mean()))
        return Timing.regular(step) if on_grid else Timing(Form.SAMPLES, step, step + (step + 1) // 2, step)
    if revisits or (never_repeats and len(gaps) < 50):
        return CHANGE_ONLY
    usual = np.quantile(gaps, 0.99 if never_repeats else 0.95, method="lower")
    heartbeat = np.quantile(repeats, 0.5, method="lower") if len(repeats) else 0
    return Timing(Form.CHANGES, step, max(SHORTEST_LIMIT_S, MISSED_REPORTS * int(max(usual, heartbeat))), step)
