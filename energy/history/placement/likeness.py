"""How two channels' readings compare, which tells one thing measured twice from two things, and a part from a whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

_ALIKE = 0.9  # the smaller total over the larger
_NOISE_SHARE = 0.05
_LEAST_STEPS = 8
_LEAST_HOURS = 3


@dataclass(frozen=True)
class Likeness:
    ratio: float  # of the smaller total to the larger
    first_is_smaller: bool
    correlation: float
    within: bool  # the smaller hardly ever exceeds the larger
    shows: bool  # the larger steps up and down with the smaller

    @property
    def same_total(self) -> bool:
        return self.ratio >= _ALIKE

    @property
    def same_shape(self) -> bool:
        return self.correlation >= 0.85


def likeness(one_w: Values, other_w: Values) -> Likeness | None:
    """Of mean powers over the same intervals, NaN where unknown. None if they were never both read and working."""
    both = ~np.isnan(one_w + other_w)
    smaller, larger = sorted((one_w[both], other_w[both]), key=np.sum)
    if not larger.sum():
        return None
    flat = [np.ptp(each) <= _NOISE_SHARE * each.max() for each in (smaller, larger)]
    steps = np.diff(smaller)
    return Likeness(
        float(smaller.sum() / larger.sum()),
        bool(one_w[both].sum() < other_w[both].sum()),
        float(all(flat)) if any(flat) else float(np.corrcoef(smaller, larger)[0, 1]),
        bool(np.maximum(smaller - larger, 0).sum() <= _NOISE_SHARE * smaller.sum()),
        bool(np.count_nonzero(steps) >= _LEAST_STEPS and 0.7 < steps @ np.diff(larger) / (steps @ steps) < 1.3),
    )


def is_on_circuit(plug_w: Values, circuit_w: Values) -> bool:
    """Whether the plug never draws more than the circuit, and each of its steps shows in the circuit at full size."""
    both = ~np.isnan(plug_w + circuit_w)
    plug_w, circuit_w = plug_w[both], circuit_w[both]
    if plug_w.sum() > _ALIKE * circuit_w.sum() or np.maximum(plug_w - circuit_w, 0).sum() > 0.01 * plug_w.sum():
        return False
    steps_w, seen_w = np.diff(plug_w), np.diff(circuit_w)
    large = np.abs(steps_w) > max(10, 0.25 * np.abs(steps_w).max(initial=0))
    return bool(large.sum() >= _LEAST_STEPS and np.mean(np.abs(seen_w[large] / steps_w[large] - 1) < 0.1) >= 0.6)


def misses_some(meter_w: Values, others_w: Sequence[Values], hours: Values, *, with_solar: bool) -> bool:
    """Whether a meter reads clearly less than some other channel, as one of the whole home cannot.

    The values are hourly means, and `hours` their times of day. Panels can supply what is missing, except at night.
    """
    most_w = np.fmax.reduce([*others_w, np.full(len(meter_w), np.nan)])
    compared = ~np.isnan(meter_w + most_w) & ((hours >= 22) | (hours < 4) | (not with_solar))
    missed_w = (most_w - meter_w)[compared]
    # Where one of the two clocks is wrong, a load's energy is missed in its own hours and found in others.
    below = np.mean(missed_w > 10 + 0.1 * most_w[compared]) if len(missed_w) >= _LEAST_HOURS else 0
    return bool(below > 0.5 or (below > 0 and missed_w.sum() > 0.2 * most_w[compared].sum()))
