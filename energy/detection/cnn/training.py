"""From recordings to a model, and how that model does on later days."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from energy.detection.cnn.detector import Detector
from energy.detection.cnn.examples import examples, versions
from energy.detection.cnn.inputs import Scale
from energy.detection.cnn.labelling import label
from energy.detection.cnn.scores import Confusion, Epoch, Validation
from energy.detection.cnn.signal import Signal
from energy.detection.outline import Label
from energy.detection.thresholds import Thresholds
from households.tensorflow_process import TensorFlowProcess

SWITCH_HANDICAP = 1.5  # in log-odds

TRAINER = TensorFlowProcess("Training a CNN")


@dataclass(frozen=True)
class Schedule:
    drills: int
    epochs: int
    steps: int


SCHEDULE = Schedule(drills=300, epochs=16, steps=700)


def train(
    recordings: Sequence[tuple[Signal, Thresholds]],
    scale: Scale,
    schedule: Schedule,
    *,
    seed: int = 0,
    on_epoch: Callable[[int], None] = lambda done: None,
) -> tuple[Detector, list[Epoch]]:
    """Fit a model in a process of its own. A seed always gives the same one."""
    taught = examples(recordings, scale, schedule.drills, np.random.default_rng(seed))
    lesson = taught.pictures, taught.labels, taught.shares
    weights, curve = TRAINER.call(
        "energy.detection.cnn.network:fit", *lesson, schedule.epochs, schedule.steps, seed, report=on_epoch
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
