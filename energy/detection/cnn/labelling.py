"""A model's label for every second."""

import numpy as np
from numpy.typing import NDArray

from energy.detection.cnn.detector import Detector
from energy.detection.cnn.inputs import pictures, windows
from energy.detection.cnn.signal import Signal
from energy.detection.outline import UNLABELLED
from energy.detection.thresholds import Thresholds

_KEYS_AT_ONCE = 4096


def label(detector: Detector, signal: Signal, limits: Thresholds, *, skip_s: int = 0) -> NDArray[np.int8]:
    """The first `skip_s` seconds are only the past of the others. A second with no reading has no label."""
    seen = windows(signal, limits, detector.scale)
    index = seen.index[skip_s:]
    wanted = np.flatnonzero(np.bincount(index))
    answers = np.empty(len(seen.keys), np.int8)
    for some in np.split(wanted, range(_KEYS_AT_ONCE, len(wanted), _KEYS_AT_ONCE)):
        answers[some] = detector.graph.logits(pictures(seen.keys[some], detector.scale.centre)).argmax(1)
    return np.where(signal.known[skip_s:], answers[index], np.int8(UNLABELLED))
