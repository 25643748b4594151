"""Pieces of power curves, a sample at a time, from which appliances are simulated."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from energy.disaggregation.targets import SAMPLE_S

Curve = NDArray[np.float64]
Device = Callable[[], Curve]  # gives a run each time that it is called

MINUTE_S = 60
MOTOR_W = 450  # up to this a machine's power is mostly its motor's, and beyond it its heater's


class Shapes:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def between(self, least: float, most: float) -> float:
        return least + (most - least) * self.random.random()

    def spread(self, least: float, most: float) -> float:
        """Evenly on a logarithmic scale."""
        return float(least * (most / least) ** self.random.random())

    def near(self, value: float, share: float) -> float:
        return float(value * np.exp(share * self.random.standard_normal()))

    def count(self, least: int, most: int) -> int:
        return int(self.random.integers(least, most + 1))

    def steady(self, watts: float, seconds: float, ripple: float = 0) -> Curve:
        size = max(round(seconds / SAMPLE_S), 1)
        return watts * (1 + ripple * self.random.standard_normal(size)) if ripple else np.full(size, float(watts))

    def settling(self, watts: float, seconds: float, overshoot: float, settle_s: float, ripple: float = 0) -> Curve:
        """Starts high, as a motor or a cold element does."""
        curve = self.steady(watts, seconds, ripple)
        return curve * (1 + overshoot * np.exp(-SAMPLE_S / settle_s * np.arange(len(curve))))

    def pulsed(self, watts: float, seconds: float, on_s: float, off_s: float, jitter: float = 0.05) -> Curve:
        """Each sample is the mean over its seconds, so a short pulse fills only part of one."""
        size = max(round(seconds / SAMPLE_S), 1)
        lengths_s = np.tile((on_s, off_s), int(1.5 * seconds / (on_s + off_s)) + 2)
        lengths_s = lengths_s * np.exp(jitter * self.random.standard_normal(len(lengths_s)))
        on_so_far = np.append(0, np.cumsum(lengths_s * (np.arange(len(lengths_s)) % 2 == 0)))
        at = np.interp(SAMPLE_S * np.arange(size + 1), np.append(0, np.cumsum(lengths_s)), on_so_far)
        return np.diff(at) * watts / SAMPLE_S

    def wandering(self, size: int, samples: float) -> Curve:
        """Smooth noise of unit size, which changes over about this many samples."""
        knots = self.random.standard_normal(int(size / samples) + 2)
        return np.interp(np.arange(size) / samples, np.arange(len(knots)), knots)

    def stretched(self, curve: Curve, factor: float) -> Curve:
        """By about this factor, and by more in some parts than in others."""
        size = max(int(len(curve) * factor), 1)
        pace = np.exp(0.3 * self.wandering(size, 120))
        return curve[((np.cumsum(pace) - pace) / pace.sum() * len(curve)).astype(int)]
