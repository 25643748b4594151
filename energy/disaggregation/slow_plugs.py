"""Taking a plug out of the mains when its readings are too far apart to say when it switched."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d

Samples = NDArray[np.float64]


def without(mains: Samples, plug: Samples, step: int) -> Samples:
    """The mains less a plug that has one reading for each `step` samples. Only the mains may be NaN.

    What the plug also drew in the steps on both sides is steady, and is taken evenly. The rest is taken from the
    highest of the mains in that step. Taken evenly, it would leave its own bursts behind and dig holes beside them.
    """
    steady = minimum_filter1d(plug, 2 * step + 1, mode="nearest")
    left, burst = mains - steady, plug - steady
    steps = np.cumsum(~np.isclose(burst, np.roll(burst, 1)))
    places = np.flatnonzero((burst > 0) & ~np.isnan(mains))
    if not len(places):
        return left
    places = places[np.lexsort((-left[places], steps[places]))]
    _, first, own, counts = np.unique(steps[places], return_index=True, return_inverse=True, return_counts=True)
    sums = np.cumsum(left[places])
    highest = sums - np.append(0, sums)[first][own]
    # The level above which the mains holds just the plug's energy is the greatest of these.
    levels = (highest - burst[places] * counts[own]) / (np.arange(len(places)) - first[own] + 1)
    left[places] = np.minimum(left[places], np.maximum.reduceat(levels, first)[own])
    return left
