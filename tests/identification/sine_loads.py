"""Loads whose features can be worked out on paper."""

import numpy as np

from identification.waveform.load import POINTS, Load, Transient

ANGLE = np.arange(POINTS) * 2 * np.pi / POINTS


def sine_load(peak_a, lag=0.0, third_a=0.0, *, mains_v=230.0, direction=None, inrush=1.0, seed=None):
    voltage = np.tile(mains_v * np.sqrt(2) * np.sin(ANGLE), (5, 1))
    current = np.tile(peak_a * np.sin(ANGLE - lag) + third_a * np.sin(3 * ANGLE), (5, 1))
    if seed is not None:
        random = np.random.default_rng(seed)
        current = current * random.normal(1, 0.02) + random.normal(0, 0.02, current.shape)
    envelope = np.array([0, inrush, 1, 1, 1] if direction == "on" else [1, 1, 0, 0, 0])[:, None]
    return Load(voltage, current, 50.0, direction and Transient(voltage, current * envelope, direction))


def library(each, *, first_seed=0, **options):
    kinds = {"heater": (8.0, 0.0, 0.0), "fan": (0.4, 0.7, 0.0), "laptop": (0.3, -0.2, 0.25)}
    labels = [label for label in kinds for _ in range(each)]
    return [sine_load(*kinds[label], seed=first_seed + n, **options) for n, label in enumerate(labels)], labels
