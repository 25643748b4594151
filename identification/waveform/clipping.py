"""Telling peaks that an instrument cut off from peaks that are merely flat or coarsely digitised."""

import numpy as np

_LEAST_LEVELS = 16  # With fewer, a true peak sits on the top one for as long as a saturated peak would.


def clipped_share(signal: np.ndarray, period: float) -> float:
    """Of the cycles in which the signal is active, the share that run into the end of the instrument's range."""
    starts = np.arange(0, len(signal), round(period))
    clipped = np.logical_or.reduceat(_at_rail(signal), starts)
    saturated = _saturated(signal, round(period))
    clipped[: len(saturated)] |= saturated
    active = np.maximum.reduceat(signal, starts) - np.minimum.reduceat(signal, starts) > 0.05 * np.ptp(signal)
    return float(clipped[active].mean()) if active.any() else 0.0


def _at_rail(signal: np.ndarray) -> np.ndarray:
    """Whether each sample is held at a converter's highest or lowest value."""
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
    return flat


def _saturated(signal: np.ndarray, period: int) -> np.ndarray:
    """Whether each whole cycle was cut off before the converter, by a probe or an amplifier, so that its top is noisy.

    Such a cycle is level for a fifth of its time at both ends, and steep between them. A half-wave load is level at one
    end only, and a lamp's constant-current driver rests in the middle.
    """
    cycles = np.sort(signal[: len(signal) // period * period].reshape(-1, period))
    places = np.rint(np.array([0.03, 0.2, 0.45, 0.55, 0.8, 0.97]) * (period - 1)).astype(int)
    bottom, _, middle, _, top = rises = np.diff(cycles[:, places]).T
    swing = rises.sum(axis=0)
    # The flattest top that a 3rd harmonic can give still varies by nearly 1% of the swing.
    saturated = (np.maximum(bottom, top) < 0.008 * swing) & (middle > 0.1 * swing)
    saturated[saturated] = np.count_nonzero(np.diff(cycles[saturated]), axis=1) >= _LEAST_LEVELS
    return saturated
