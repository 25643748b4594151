"""Sensor faults that neither the CNN nor the glitch filter was built for. Nothing is trained on them."""

import numpy as np

from energy.detection.cnn.glitches import GLITCH_SHARE, bursts
from energy.detection.cnn.signal import Signal
from energy.detection.thresholds import Thresholds

LONGEST_STUCK_S = 30
SPIKE_SHARE = 0.0005
NOISE_SHARE = 0.1


def stuck(signal: Signal, limits: Thresholds, rng: np.random.Generator) -> Signal:
    """The plug repeats its last reading for up to half a minute."""
    frozen = bursts(len(signal), LONGEST_STUCK_S, GLITCH_SHARE, rng)
    last = np.maximum.accumulate(np.where(frozen, 0, np.arange(len(signal))))
    return Signal(np.where(signal.known, signal.power_w[last], signal.power_w), signal.empty)


def spiked(signal: Signal, limits: Thresholds, rng: np.random.Generator) -> Signal:
    """Single readings are one to three times the most that the appliance draws."""
    at = np.flatnonzero(bursts(len(signal), 1, SPIKE_SHARE, rng) & signal.known)
    power_w = signal.power_w.copy()
    power_w[at] = (limits.active_max_w or 10 * limits.active_min_w) * rng.uniform(1, 3, len(at))
    return Signal(power_w, signal.empty)


def noisy(signal: Signal, limits: Thresholds, rng: np.random.Generator) -> Signal:
    """Every reading is off by about a tenth, which changes its label only near a threshold."""
    return Signal(signal.power_w * (1 + NOISE_SHARE * rng.standard_normal(len(signal), np.float32)), signal.empty)
