"""Following the mains: where each cycle begins, and cutting signals into cycles of equal length."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.ndimage import map_coordinates

from identification.waveform.load import POINTS

NOMINAL_HZ = (50.0, 60.0)


@lru_cache(maxsize=16)
def _sine_fit(samples: int, period: float) -> tuple[np.ndarray, np.ndarray]:
    angle = 2 * np.pi * (np.arange(samples) - (samples - 1) / 2) / period
    basis = np.stack([np.sin(angle), np.cos(angle), np.ones(samples)])
    return basis, np.linalg.pinv(basis)


def _blocks(signal: np.ndarray, samples: int) -> np.ndarray:
    return signal[: len(signal) // samples * samples].reshape(-1, samples)


def cycle_means(phases: np.ndarray, period: float) -> np.ndarray:
    """The mean of each whole cycle, counted from the first sample, shaped (phases, cycles)."""
    samples = phases.shape[1]
    edges = np.round(np.arange(0, samples + 0.02 * period, period)).astype(int)
    edges = np.minimum(edges, samples) if len(edges) > 1 else np.array([0, samples])
    return np.add.reduceat(phases[:, : edges[-1]], edges[:-1], axis=1) / np.diff(edges)


def sine_share(signal: np.ndarray, period: float) -> float:
    """How much of a signal's variance is a sine of this period, in samples, and of unchanging height: 0 to 1."""
    blocks = _blocks(signal, min(len(signal), round(4 * period)))
    blocks = blocks[:: max(1, len(blocks) // 8)]
    basis, inverse = _sine_fit(blocks.shape[1], period)
    fit = blocks @ inverse
    height = np.hypot(fit[:, 0], fit[:, 1])
    unexplained = np.mean((blocks - fit @ basis) ** 2) + height.var() / 2
    variance = blocks.var()
    return max(0.0, float(1 - unexplained / variance)) if variance > 0 else 0.0


@dataclass(frozen=True, eq=False)
class Clock:
    """Maps time in mains cycles to sample positions. At each whole number, the fundamental rises through zero."""

    cycle: np.ndarray
    sample: np.ndarray

    @property
    def span(self) -> tuple[float, float]:
        return float(self.cycle[0]), float(self.cycle[-1])

    @property
    def count(self) -> int:
        """The cycles numbered 0 to count - 1 are each at least half recorded."""
        return max(1, round(self.span[1]))

    @property
    def period(self) -> float:
        return float((self.sample[-1] - self.sample[0]) / (self.cycle[-1] - self.cycle[0]))

    def sample_at(self, cycle: np.ndarray | float) -> np.ndarray:
        return np.interp(cycle, self.cycle, self.sample)


def follow(voltage: np.ndarray, period: float) -> Clock:
    """Track the voltage's phase cycle by cycle, from a rough period. Noise, offset and drift do not move the result."""
    samples = min(len(voltage), round(period))
    fit = _blocks(voltage, samples) @ _sine_fit(samples, period)[1]
    centres = np.arange(len(fit)) * samples + (samples - 1) / 2
    cycle = np.unwrap(np.arctan2(fit[:, 1], fit[:, 0]) / (2 * np.pi) - centres / period, period=1) + centres / period
    pace = (cycle[-1] - cycle[0]) / (centres[-1] - centres[0]) if len(fit) > 1 else 1 / period
    last = len(voltage) - 1
    cycle = np.r_[cycle[0] - centres[0] * pace, cycle, cycle[-1] + (last - centres[-1]) * pace]
    return Clock(cycle - round(cycle[0]), np.r_[0, centres, last])


def cut(
    signal: np.ndarray,
    clock: Clock,
    first: float,
    count: int,
    *,
    points: int = POINTS,
    within: tuple[float, float] = (-np.inf, np.inf),
) -> np.ndarray:
    """`count` cycles from cycle `first` on, shaped (count, points).

    What lies outside the recording, or outside `within`, is taken from the neighbouring cycle. So a capture of a
    single cycle that starts at any phase still gives one whole aligned cycle.
    """
    if clock.count == 1:  # It has no neighbour, so its own two ends must complete each other.
        within = (-np.inf, np.inf)
    low, high = max(within[0], clock.span[0]), min(within[1], clock.span[1] + 0.5 / clock.period)
    at = first + np.arange(count * points) / points
    at += np.ceil(np.maximum(low - at - 1e-9, 0))
    at -= np.ceil(np.maximum(at - high, 0))
    position = clock.sample_at(at)
    width = clock.period / points
    start = max(0, int(position.min() - width) - 8)
    part = signal[start : int(position.max() + width) + 9]
    position -= start
    if width < 1.5:
        return map_coordinates(part, [position], order=3, mode="nearest").reshape(count, points)
    # Averaging the samples around each point keeps an oscilloscope's noise out of the harmonics.
    total = np.r_[0.0, np.cumsum(part)]
    left, right = (np.clip(position + 0.5 + side * width / 2, 0, len(part)) for side in (-1, 1))
    sums = map_coordinates(total, [right], order=1) - map_coordinates(total, [left], order=1)
    return (sums / (right - left)).reshape(count, points)


def harmonics(cycles: np.ndarray) -> np.ndarray:
    """Each cycle's complex peak amplitudes, indexed by order along the last axis. A sine from zero has angle 0."""
    return np.fft.rfft(cycles, axis=-1) * (2j / cycles.shape[-1])
