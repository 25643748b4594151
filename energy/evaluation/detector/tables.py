"""The public data as the classifiers take it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from energy.detection.cnn.injection import injected
from energy.detection.cnn.inputs import Scale, distinct, pictures, windows
from energy.detection.cnn.signal import Signal
from energy.detection.learning import learn
from energy.detection.outline import Label
from energy.detection.thresholds import Thresholds
from energy.evaluation.detector.classifiers import Table
from energy.evaluation.detector.homes import signal_of
from energy.evaluation.recordings import eco
from households.refusal import Refusal

TRAINING_MONTH = "2012-06"
APPLIANCES = ("entertainment", "laptops")
MOST_OF_A_LABEL = 3000


@dataclass(frozen=True, eq=False)
class Months:
    """One appliance's month of training and a later one, with the thresholds learned from the first."""

    name: str
    limits: Thresholds
    earlier: Signal
    later: Signal


def himeur(datasets: Path, name: str) -> Table:
    """The five published columns of a row make a picture one second wide."""
    path = datasets / "himeur" / f"{name}.csv.gz"
    if not path.is_file():
        raise Refusal(f"The data set's file {path} is missing.")
    rows = np.loadtxt(path, np.float32, delimiter=",")
    inputs, index = np.unique(rows[:, :-1], axis=0, return_inverse=True)
    return Table(inputs[:, None, :], index, rows[:, -1].astype(np.int8), needs_scaling=True)


def eco_months(datasets: Path, later_month: str) -> list[Months]:
    earlier, later = ({plug.name: plug for plug in eco(datasets, month)} for month in (TRAINING_MONTH, later_month))
    return [
        Months(
            name,
            learn(earlier[name].days(), earlier[name].kind).thresholds,
            signal_of(earlier[name]),
            signal_of(later[name]),
        )
        for name in APPLIANCES
    ]


def sampled(months: Months) -> tuple[Table, int]:
    """Seconds of each label from both months, with absences and overloads injected; and how many are of the first."""
    rng, scale = np.random.default_rng(0), Scale.of(months.earlier.power_w, months.limits)
    keys, labels = [], []
    for recorded in (months.earlier, months.later):
        signal = injected(recorded, months.limits, rng)
        truth, seen = signal.rule_labels(months.limits), windows(signal, months.limits, scale)
        at = np.concatenate([rng.permutation(np.flatnonzero(truth == label))[:MOST_OF_A_LABEL] for label in Label])
        keys.append(seen.keys[seen.index[at]])
        labels.append(truth[at])
    kept, index = distinct(np.concatenate(keys))
    return Table(pictures(kept, scale.centre), index, np.concatenate(labels)), len(labels[0])
