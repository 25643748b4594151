"""Two faults of cheap sensors: power that reads zero for a moment during a run, and presence that flips."""

import numpy as np
from numpy.typing import NDArray

from energy.detection.cnn.signal import Signal, mask_of, spans_of
from energy.detection.outline import UNLABELLED
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Spans

GLITCH_SHARE = 0.005
LONGEST_GLITCH_S = 2
LONGEST_FLIP_S = 3
# Two dropouts can fall side by side.
LONGEST_DIP_S = 2 * LONGEST_GLITCH_S
# A real break in a run winds down or starts up, so a dip in steady power is a dropout; two show a flaky meter.
STEADY_S = 3
STEADY_SHARE = 0.15
FLAKY_DIPS = 2
FLAKY_MEMORY_S = 3 * DAY_S


def corrupted(signal: Signal, limits: Thresholds, rng: np.random.Generator, share: float = GLITCH_SHARE) -> Signal:
    """With each fault in about `share` of the seconds where it can happen."""
    dropped = signal.on(limits) & bursts(len(signal), LONGEST_GLITCH_S, share, rng)
    flipped = bursts(len(signal), LONGEST_FLIP_S, share, rng)
    return Signal(np.where(dropped, np.float32(0), signal.power_w), signal.empty ^ flipped)


def flaky(power_w: NDArray[np.float32], limits: Thresholds) -> NDArray[np.bool_]:
    """For each second, whether the meter has lately been dropping out. It looks only backwards."""
    found = steady_dips(power_w, limits).end + STEADY_S
    periods = zip(found[FLAKY_DIPS - 1 :].tolist(), (found + FLAKY_MEMORY_S).tolist(), strict=False)
    return mask_of(Spans.of(periods), 0, len(power_w))


def repaired(signal: Signal, limits: Thresholds, unreliable: NDArray[np.bool_] | None = None) -> Signal:
    """The best guess at what a recording would be without faults, so that they are never taught as the truth."""
    power_w = signal.power_w.copy()
    if unreliable is None:
        unreliable = flaky(power_w, limits) | flaky(power_w[::-1], limits)[::-1]
    found = _dips(power_w, limits.standby_max_w, LONGEST_DIP_S)
    found = found[unreliable[found.start]] | steady_dips(power_w, limits)
    power_w[mask_of(found, 0, len(signal))] = np.repeat(power_w[found.start - 1], found.lengths_s)

    absences = spans_of(signal.empty)
    absences = absences[absences.lengths_s > LONGEST_FLIP_S].bridged(2 * LONGEST_FLIP_S + 1)
    return Signal(power_w, mask_of(absences[absences.lengths_s > 2 * LONGEST_FLIP_S], 0, len(signal)))


def answerable(
    labels: NDArray[np.int8], seen: Signal, limits: Thresholds, unreliable: NDArray[np.bool_] | None = None
) -> NDArray[np.int8]:
    """Clean labels, less those that faults have hidden for good, as a dropout does in a run's first second."""
    return np.where(repaired(seen, limits, unreliable).rule_labels(limits) == labels, labels, np.int8(UNLABELLED))


def steady_dips(power_w: NDArray[np.float32], limits: Thresholds) -> Spans:
    found = _dips(power_w, limits.standby_max_w, LONGEST_GLITCH_S)
    offsets = np.arange(STEADY_S)[:, None]
    around = power_w.take(np.vstack((found.start - 1 - offsets, found.end + offsets)), mode="clip")
    return found[around.min(0) >= np.maximum((1 - STEADY_SHARE) * around.max(0), np.float32(limits.active_min_w))]


def _dips(power_w: NDArray[np.float32], standby_max_w: float, longest_s: int) -> Spans:
    """Brief stretches of exactly zero between two readings above standby."""
    zeros = spans_of(power_w == 0)
    zeros = zeros[(zeros.lengths_s <= longest_s) & (zeros.start > 0) & (zeros.end < len(power_w))]
    return zeros[np.minimum(power_w[zeros.start - 1], power_w[zeros.end]) > np.float32(standby_max_w)]


def bursts(size: int, longest_s: int, share: float, rng: np.random.Generator) -> NDArray[np.bool_]:
    """A mask with about `share` of its seconds set, from one to `longest_s` at a time."""
    starts = rng.integers(size, size=round(size * share / ((1 + longest_s) / 2)))
    ends = starts + rng.integers(1, longest_s + 1, len(starts))
    return mask_of(Spans.of(zip(starts.tolist(), ends.tolist(), strict=True)), 0, size)
