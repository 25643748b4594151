"""Absences and overloads added to a recording: a careful household's own history has next to none."""

import numpy as np

from energy.detection.cnn.signal import Signal
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S

EPISODES_A_DAY = 1
ABSENCE_S = (600, 3600)
OVERLOAD_S = (30, 180)
OVERLOAD_FACTOR = (1.0, 1.5)


def injected(signal: Signal, limits: Thresholds, rng: np.random.Generator, skip_s: int = 0) -> Signal:
    """With about one absence and one overload a day, after `skip_s`, each starting while it is active."""
    power_w, empty = signal.power_w.copy(), signal.empty.copy()
    active = power_w >= np.float32(limits.active_min_w)
    starts = skip_s + np.flatnonzero(active[skip_s:])
    if not len(starts):
        return signal
    episodes = EPISODES_A_DAY * -(-int(signal.known[skip_s:].sum()) // DAY_S)
    for start in rng.choice(starts, episodes):
        empty[start : start + rng.integers(*ABSENCE_S)] = True
    if limits.active_max_w is not None:
        for start in rng.choice(starts, episodes):
            during = slice(start, start + rng.integers(*OVERLOAD_S))
            power_w[during][active[during]] = limits.active_max_w * rng.uniform(*OVERLOAD_FACTOR)
    return Signal(power_w, empty)
