"""Telling peaks that an instrument cut off from peaks that are merely flat or coarsely digitised."""

import numpy as np


def clipped_share(signal: np.ndarray, period: float) -> float:
    """Of the cycles in which the signal is active, the share that run into the end of the instrument's range."""
    low, high = signal.min(), signal.max()
    flat = np.zeros(len(signal), bool)
    for rail in (low, high):
        at_rail = signal == rail
        held = at_rail[2:] & at_rail[1:-1] & at_rail[:-2]
        # A half-wave load rests at zero, which is no rail.
        if not held.any() or abs(rail) <= 0.05 * (high - low):
            continue
        distance = np.abs(signal[~at_rail] - rail)
        step = distance.min(initial=np.inf)
        # A true peak passes through the levels just below it about as often as it stays on the top one.
        near = np.count_nonzero(distance <= max(2.5 * step, 0.02 * (high - low)))
        if at_rail.sum() > 3 * near:
            flat[2:] |= held
    if not flat.any():
        return 0.0
    starts = np.arange(0, len(signal), round(period))
    active = np.maximum.reduceat(signal, starts) - np.minimum.reduceat(signal, starts) > 0.05 * (high - low)
    return float(np.logical_or.reduceat(flat, starts)[active].mean()) if active.any() else 0.0
