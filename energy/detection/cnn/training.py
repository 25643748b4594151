"""From a recording to a model, and how that model does on later days."""

from collections.abc import Callable

import numpy as np

from energy.detection.cnn.detector import Detector
from energy.detection.cnn.examples import examples, versions
from energy.detection.cnn.inputs import Scale
from energy.detection.cnn.labelling import label
from energy.detection.cnn.network import Epoch, network_for
from energy.detection.cnn.scores import Confusion, Validation
from energy.detection.cnn.signal import Signal
from energy.detection.outline import Label
from energy.detection.thresholds import Thresholds

EPOCHS = 16
STEPS = 700
SWITCH_HANDICAP = 1.5  # in log-odds


def train(
    signal: Signal, limits: Thresholds, *, seed: int = 0, on_epoch: Callable[[int], None] = lambda done: None
) -> tuple[Detector, list[Epoch]]:
    scale = Scale.of(signal.power_w, limits)
    taught = examples(signal, limits, scale, np.random.default_rng(seed))
    weights, curve = network_for(*taught.pictures.shape[1:]).fit(
        taught.pictures, taught.labels, taught.shares, epochs=EPOCHS, steps=STEPS, seed=seed, on_epoch=on_epoch
    )
    # Rebalancing made switches seem far commoner than they are, so a doubtful one must not win.
    weights[-1][[Label.SWITCH_ON, Label.SWITCH_OFF]] -= SWITCH_HANDICAP
    return Detector(weights, scale), curve


def validate(detector: Detector, signal: Signal, limits: Thresholds, *, skip_s: int = 0) -> Validation:
    """On all but the first `skip_s` seconds. Every model meets the same faults, so two can be compared."""
    (recorded, truth), (stressed, stressed_truth) = versions(signal, limits, np.random.default_rng(1), skip_s)
    return Validation(
        Confusion.of(truth[skip_s:], label(detector, recorded, limits, skip_s=skip_s)),
        Confusion.of(stressed_truth[skip_s:], label(detector, stressed, limits, skip_s=skip_s)),
        Confusion.of(stressed_truth[skip_s:], stressed.rule_labels(limits)[skip_s:]),
    )
