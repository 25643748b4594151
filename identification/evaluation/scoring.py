"""A method's pooled answers on held-out loads, and their scores."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone
from sklearn.metrics import f1_score

from identification.evaluation.splits import Split
from identification.methods.contract import Method
from identification.waveform.load import Load

_TIMED_LOADS = 5


@dataclass(frozen=True, eq=False)
class Outcome:
    """`models` has one fitted method for each split."""

    truth: list[str]
    answers: list[str]
    time_ms: float
    models: list[Method]

    @property
    def accuracy(self) -> float:
        return float(np.mean(np.array(self.truth) == np.array(self.answers)))

    @property
    def macro_f1(self) -> float:
        return macro_f1(self.truth, self.answers)


def macro_f1(truth: Sequence[str], answers: Sequence[str]) -> float:
    """The mean over the labels that were tested."""
    return float(f1_score(truth, answers, labels=sorted(set(truth)), average="macro", zero_division=0))


def cross_validate(method: Method, loads: Sequence[Load], labels: Sequence[str], splits: Sequence[Split]) -> Outcome:
    """Fits a fresh copy of `method` for each split. Whatever it tunes, it tunes inside that split's training rows."""
    truth, answers, models = [], [], []
    for split in splits:
        model = clone(method).fit([loads[row] for row in split.train], [labels[row] for row in split.train])
        truth += [labels[row] for row in split.test]
        answers += model.predict([loads[row] for row in split.test]).tolist()
        models.append(model)
    timed = [_time_ms(models[0], loads[row]) for row in splits[0].test[:_TIMED_LOADS]]
    return Outcome(truth, answers, float(np.median(timed)), models)


def _time_ms(model: Method, load: Load) -> float:
    """CPU time from one load to its answer. A microamp of fresh noise keeps a remembered result from being timed."""
    unseen = replace(load, current_a=load.current_a + np.random.default_rng().normal(0, 1e-6, load.current_a.shape))
    start_s = time.process_time()
    model.predict([unseen])
    return (time.process_time() - start_s) * 1000
