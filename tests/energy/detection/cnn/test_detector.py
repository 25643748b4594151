import numpy as np
import pytest

from energy.detection.cnn import detector
from energy.detection.cnn.detector import Detector
from energy.detection.cnn.inputs import Scale

STORED = Detector([np.full((2, size), size, np.float32) for size in range(1, 13)], Scale(0, 12.5, 240))


def test_a_stored_model_comes_back_whole_and_in_order():
    loaded = Detector.from_bytes(STORED.to_bytes())
    assert loaded.scale == STORED.scale
    assert [array.tolist() for array in loaded.weights] == [array.tolist() for array in STORED.weights]


def test_a_model_of_another_format_is_never_run(monkeypatch):
    stored = STORED.to_bytes()
    monkeypatch.setattr(detector, "FORMAT", detector.FORMAT + 1)
    with pytest.raises(ValueError, match="format"):
        Detector.from_bytes(stored)
