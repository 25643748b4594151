import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from energy.detection.cnn.detector import shipped
from energy.detection.cnn.glitches import corrupted
from energy.detection.cnn.graph import Graph
from energy.detection.cnn.inputs import COLUMNS, Scale
from energy.detection.cnn.labelling import label
from energy.detection.cnn.scores import Confusion
from energy.detection.cnn.signal import Signal
from energy.detection.cnn.training import Schedule, train
from energy.detection.thresholds import Thresholds

LIMITS = Thresholds(5, 20, 200, 90)


def evenings(rng, *, careless):
    """A day of a television that is on for a while in each hour, and perhaps overloaded, left on and run too long."""
    power_w, empty = rng.choice([0, 2], 86_400).astype(np.float32), np.zeros(86_400, bool)
    for start in range(600, 86_400, 3600):
        power_w[start : start + rng.integers(600, 2400)] = 100
    if careless:
        power_w[4300:4400], power_w[40_200:47_000], empty[8000:12_000] = 250, 100, True
    return Signal(power_w + (power_w > 5) * rng.integers(-4, 5, 86_400).astype(np.float32), empty)


def assert_sees_through_faults(detector, least_f1, times_fewer):
    rng = np.random.default_rng(1)
    careless = evenings(rng, careless=True)
    faulty, truth = corrupted(careless, LIMITS, rng), careless.rule_labels(LIMITS)
    cnn, rules = Confusion.of(truth, label(detector, faulty, LIMITS)), Confusion.of(truth, faulty.rule_labels(LIMITS))
    assert cnn.total == 86_400
    assert min(cnn.f1) > least_f1
    assert cnn.errors < rules.errors / times_fewer


def test_the_shipped_network_gives_the_rules_labels_on_a_sound_day_and_sees_through_faults():
    sound = evenings(np.random.default_rng(0), careless=True)
    assert np.array_equal(label(shipped(), sound, LIMITS), sound.rule_labels(LIMITS))
    assert_sees_through_faults(shipped(), 0.9, 10)


def test_a_network_trained_on_a_blameless_day_sees_through_faults_on_a_careless_one():
    blameless, done, had_it = evenings(np.random.default_rng(0), careless=False), [], "tensorflow" in sys.modules
    scale = Scale.of(blameless.power_w, LIMITS)
    detector, curve = train([(blameless, LIMITS)], scale, Schedule(30, 5, 200), on_epoch=done.append)
    assert (done, len(curve)) == ([1, 2, 3, 4, 5], 5)
    assert_sees_through_faults(detector, 0.5, 2)  # on a twelfth of the schedule
    assert ("tensorflow" in sys.modules) == had_it


def test_weights_in_the_stored_layout_give_the_layers_answers_through_litert():
    rng = np.random.default_rng(0)
    shapes = [(1, 7, 17, 64), (64,), (1, 3, 64, 48), (48,), (144, 32), (32,), (32, 5), (5,)]
    weights = [rng.normal(0, 0.2, shape).astype(np.float32) for shape in shapes]
    x = pictures = rng.random((300, COLUMNS, 17), np.float32)
    for (kernel,), bias in (weights[:2], weights[2:4]):
        padded = np.pad(x, ((0, 0), (len(kernel) // 2,) * 2, (0, 0)))
        x = (np.einsum("ncik,kio->nco", sliding_window_view(padded, len(kernel), 1), kernel) + bias).clip(0)
        x = sliding_window_view(np.pad(x, ((0, 0), (0, 1), (0, 0))), 3, 1)[:, ::2].max(-1)
    expected = (x.reshape(300, -1) @ weights[4] + weights[5]).clip(0) @ weights[6] + weights[7]
    assert Graph(weights, COLUMNS).logits(pictures) == pytest.approx(expected, abs=1e-3)
