"""What the network sees of the mains: for each slot, its level, its steps and how much it wavers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from energy.disaggregation.targets import SAMPLE_S, SAMPLES_A_SLOT, SLOT_S
from energy.series.trace import Trace

Watts = NDArray[np.float32]

FEATURES = 16
BASE_SLOTS = 3600 // SLOT_S  # the base load is the least within this many on either side


def samples_of(power: Trace) -> Watts:
    """The mean of what is known in each sample. The trace must begin and end on a slot's edge."""
    edges = np.arange(power.start, power.end + 1, SAMPLE_S)
    with np.errstate(invalid="ignore"):
        return (power.integral(np.nan_to_num(power.values), edges) / power.integral(power.known, edges)).astype("f4")


def slot_means(samples_w: NDArray[np.floating[Any]]) -> NDArray[Any]:
    """Along the last axis. NaN where any sample is."""
    return samples_w.reshape(*samples_w.shape[:-1], -1, SAMPLES_A_SLOT).mean(axis=-1)


def features(samples_w: Watts) -> NDArray[np.float32]:
    """A row for each slot. An unknown slot's is all zeros."""
    known = ~np.isnan(slot_means(samples_w))
    steps_w = np.nan_to_num(np.diff(samples_w, prepend=samples_w[0]))
    # A switch falls within a sample, so its whole size shows only over two of them.
    pairs_w = (steps_w + np.append(np.float32(0), steps_w[:-1])).reshape(-1, SAMPLES_A_SLOT).T.copy()
    slots_w = samples_w.reshape(-1, SAMPLES_A_SLOT).T.copy()
    mean_w = slots_w.mean(axis=0)
    # A brief dip is left where a plug that is out of step with the meter was subtracted.
    held_w = maximum_filter1d(np.where(known, mean_w, np.inf), 3)
    above_w = np.maximum(mean_w - minimum_filter1d(held_w, 2 * BASE_SLOTS + 1, mode="nearest"), 0)
    change_w = np.nan_to_num(np.diff(mean_w, prepend=mean_w[0]))
    across_w = change_w + np.append(change_w[1:], np.float32(0))
    rise_w, fall_w = pairs_w.max(axis=0), pairs_w.min(axis=0)
    travel_w = np.abs(steps_w).reshape(-1, SAMPLES_A_SLOT)
    columns = (
        np.ones(len(known)),
        np.minimum(above_w / 1500, 6),
        np.log1p(above_w / 30) / 2,
        np.minimum(above_w / 200, 2),
        np.clip(change_w / 1000, -4, 4),
        np.arcsinh(change_w / 25) / 1.5,
        np.clip(across_w / 1000, -4, 4),
        np.arcsinh(across_w / 25) / 1.5,
        np.minimum(rise_w / 1000, 4),
        np.maximum(fall_w / 1000, -4),
        np.arcsinh(rise_w / 25) / 1.5,
        np.arcsinh(fall_w / 25) / 1.5,
        np.arcsinh((slots_w.max(axis=0) - mean_w) / 25) / 1.5,
        np.arcsinh((mean_w - slots_w.min(axis=0)) / 25) / 1.5,
        np.arcsinh((travel_w.sum(axis=1) - travel_w.max(axis=1)) / 25) / 1.5,
        (travel_w > 0.01).mean(axis=1),  # tells a steady load from a slow meter
    )
    return np.where(known[:, None], np.stack(columns, axis=1, dtype=np.float32), np.float32(0))
