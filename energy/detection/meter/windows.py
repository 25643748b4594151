"""Statistics over sliding windows of series with gaps, in which NaN is unknown."""

from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Watts = NDArray[np.float64]


def before(values: Watts, count: int) -> Watts:
    """For each row, the `count` rows before it along a new last axis, oldest first."""
    padded = np.concatenate((np.full((count, *values.shape[1:]), np.nan), values))
    return sliding_window_view(padded, count, axis=0)[:-1]


def onwards(values: Watts, count: int) -> Watts:
    """For each value, itself and those after it, `count` in all."""
    return sliding_window_view(np.append(values, np.full(count, np.nan)), count)[:-1]


def quantile(values: Watts, share: float | Watts, fewest: int = 1) -> Watts:
    """Along the last axis, NaN where under `fewest` values are known. `np.nanquantile` loops over rows in Python."""
    ordered = np.sort(values, axis=-1)
    known = np.count_nonzero(ordered == ordered, axis=-1)
    place = share * np.maximum(known - 1, 0)[..., None]
    low, high = (np.take_along_axis(ordered, side(place).astype(int), -1) for side in (np.floor, np.ceil))
    return np.where(known >= fewest, (low + (high - low) * (place % 1))[..., 0], np.nan)


def mean(values: Watts) -> Watts:
    """Along the last axis, of the values that are known."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=-1) / np.count_nonzero(values == values, axis=-1))


def trailing_least(values: Watts, count: int) -> Watts:
    """For each value, the least of the `count` that end with it. NaN unless all are known."""
    least = np.full(len(values), np.nan)
    if len(values) >= count:
        shifted = (values[shift : len(values) - count + 1 + shift] for shift in range(count))
        least[count - 1 :] = reduce(np.minimum, shifted)
    return least
