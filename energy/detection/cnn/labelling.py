"""A model's label for every second."""

import numpy as np
from numpy.typing import NDArray

from energy.detection.cnn.detector import Detector
from energy.detection.cnn.glitches import repaired
from energy.detection.cnn.inputs import pictures, windows
from energy.detection.cnn.signal import Signal
from energy.detection.outline import UNLABELLED
from energy.detection.thresholds import Thresholds

_KEYS_AT_ONCE = 4096


def label(detector: Detector, signal: Signal, limits: Thresholds, *, skip_s: int = 0) -> NDArray[np.int8]:
    """The first `skip_s` seconds are only the past of the others. A second with no reading has no label."""
    labels, read = np.full(len(signal), UNLABELLED, np.int8), signal.extent
    judged = slice(max(read.start, skip_s), read.stop)
    if (known := signal[judged].known).any():
        seen = windows(signal[read], limits, detector.scale, skip_s=judged.start - read.start)
        lots = np.split(seen.keys, range(_KEYS_AT_ONCE, len(seen.keys), _KEYS_AT_ONCE))
        answers = [detector.graph.logits(pictures(keys, detector.scale.centre)).argmax(1) for keys in lots]
        np.copyto(labels[judged], np.concatenate(answers, dtype=np.int8)[seen.index], where=known)
    return labels[skip_s:]


def faultless_labels(signal: Signal, limits: Thresholds) -> NDArray[np.int8]:
    """The rules' labels once sensor faults are taken out, which is what a model should give."""
    labels, read = np.full(len(signal), UNLABELLED, np.int8), signal.extent
    labels[read] = repaired(signal[read], limits).rule_labels(limits)
    return labels
