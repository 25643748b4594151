import numpy as np
import pytest
from sklearn.metrics import f1_score

from energy.detection.cnn.scores import Confusion


def test_macro_f1_is_scikit_learns():
    truth, answers = np.random.default_rng(0).integers(4, size=(2, 300))
    confusion = Confusion.of(truth, answers)
    assert confusion.macro_f1 == pytest.approx(f1_score(truth, answers, average="macro"))
    assert confusion.f1[4] is None


def test_unlabelled_seconds_are_not_scored():
    confusion = Confusion.of(np.array([0, 0, -1, 3]), np.array([0, 4, 0, -1]))
    assert (confusion.total, confusion.errors, confusion.shares[0]) == (2, 1, [0.5, 0, 0, 0, 0.5])
