"""An SVM fused with Gaussian mixtures on switching events, with a model for each direction (Jia)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC

from households.refusal import Refusal
from identification.methods.compression import Compression
from identification.methods.contract import Method
from identification.methods.labels import encode, few_examples_allowed
from identification.methods.transient_features import transient_features
from identification.waveform.load import Load

_GRID = list(product((8.0, 0.5, 128.0, 2048.0, 32768.0), (0.5, 2**-5, 2**-3, 2.0, 8.0)))
"""Pairs of C and gamma, the paper's (32768, 8) among them. The first serves where nothing can be validated."""
_WEIGHTS = np.array([0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0.0, 1.0])
_FOLDS = 3
_MARGIN_ODDS = 3.0
"""The log-odds given to an example that lies on a pair's margin: about 95%."""
_EXAMPLES_A_COMPONENT = 10

_Answer = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Fusion:
    """The model of one direction. `columns` are the places of its classes among the method's."""

    columns: np.ndarray
    compression: Compression
    c: float
    gamma: float
    mixture_weight: float
    svm: _Answer
    mixtures: _Answer

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        table = self.compression(features)
        return (1 - self.mixture_weight) * self.svm(table) + self.mixture_weight * self.mixtures(table)


class SvmGmm(Method):
    """Learns from the loads that were caught switching. `mixtures=False` is the SVM alone."""

    def __init__(self, mixtures: bool = True, random_state: int = 0) -> None:
        self.mixtures = mixtures
        self.random_state = random_state

    def fit(self, loads: Sequence[Load], labels: Sequence[str]) -> Self:
        self.classes_, targets = encode(labels)
        self.models_ = {
            direction: self._fit_direction(features, targets[rows])
            for direction, (rows, features) in _by_direction(loads).items()
            if len(set(targets[rows])) > 1
        }
        if not self.models_:
            raise Refusal(
                "This method learns from the moment of switching. Teach it captures of at least two appliances "
                "being switched on, or of two being switched off."
            )
        return self

    def predict_proba(self, loads: Sequence[Load]) -> np.ndarray:
        if any(load.transient is None for load in loads):
            raise Refusal("This method needs a capture in which the appliance is switched on or off.")
        probabilities = np.zeros((len(loads), len(self.classes_)))
        for direction, (rows, features) in _by_direction(loads).items():
            if direction not in self.models_:
                raise Refusal(f"This method needs to be taught at least two appliances being switched {direction}.")
            model = self.models_[direction]
            probabilities[np.array(rows)[:, None], model.columns] = model.probabilities(features)
        return probabilities

    def _fit_direction(self, features: np.ndarray, targets: np.ndarray) -> Fusion:
        columns, targets = np.unique(targets, return_inverse=True)
        compression = Compression.fit(features)
        table, folds = compression(features), _folds(targets)
        truth = targets[folds >= 0]
        fit_mixtures = partial(_fit_mixtures, seed=self.random_state)
        (c, gamma), weight = _GRID[0], _WEIGHTS[0] if self.mixtures else 0.0
        if len(truth):
            svms = {
                pair: _held_out(partial(_fit_svm, c=pair[0], gamma=pair[1]), table, targets, folds) for pair in _GRID
            }
            c, gamma = min(svms, key=lambda pair: _errors(svms[pair], truth))
            if self.mixtures:
                mixed = _held_out(fit_mixtures, table, targets, folds)
                weight = min(_WEIGHTS, key=lambda w: _errors((1 - w) * svms[c, gamma] + w * mixed, truth)[0])
        svm = _fit_svm(table, targets, c=c, gamma=gamma)
        return Fusion(columns, compression, c, gamma, float(weight), svm, fit_mixtures(table, targets))


def _by_direction(loads: Sequence[Load]) -> dict[str, tuple[list[int], np.ndarray]]:
    found: dict[str, dict[int, np.ndarray]] = {}
    for row, load in enumerate(loads):
        if load.transient is not None:
            found.setdefault(load.transient.direction, {})[row] = transient_features(load, load.transient)
    return {direction: (list(rows), np.array(list(rows.values()))) for direction, rows in found.items()}


def _folds(targets: np.ndarray) -> np.ndarray:
    """Each class's examples, in runs. A class's only example gets -1, and so always stays in training."""
    folds = np.full(len(targets), -1)
    for target, size in enumerate(np.bincount(targets)):
        if size > 1:
            folds[targets == target] = np.arange(size) * _FOLDS // size
    return folds


def _held_out(
    fit: Callable[[np.ndarray, np.ndarray], _Answer], table: np.ndarray, targets: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    answers = np.zeros((len(targets), targets.max() + 1))
    for fold in np.unique(folds[folds >= 0]):
        answers[folds == fold] = fit(table[folds != fold], targets[folds != fold])(table[folds == fold])
    return answers[folds >= 0]


def _errors(probabilities: np.ndarray, truth: np.ndarray) -> tuple[int, float]:
    """The wrong answers, and the Brier score to settle ties."""
    missed = probabilities - np.eye(probabilities.shape[1])[truth]
    return int(np.sum(probabilities.argmax(axis=1) != truth)), float(np.square(missed).sum())


def _fit_svm(table: np.ndarray, targets: np.ndarray, *, c: float, gamma: float) -> _Answer:
    """One against one, with the pairs' sigmoids coupled as Price et al. (1994) do.

    Platt's fitted sigmoids need several examples of each class, which a household's library may not have.
    """
    with few_examples_allowed():
        svm = SVC(C=c, gamma=gamma, decision_function_shape="ovo").fit(table, targets)
    count = len(svm.classes_)
    first, second = np.triu_indices(count, 1)

    def answer(rows: np.ndarray) -> np.ndarray:
        # With two classes, scikit-learn turns the sign round so that it favours the second.
        margins = svm.decision_function(rows).reshape(len(rows), -1) * (-1 if count == 2 else 1)
        odds_against = np.zeros((len(rows), count, count))
        odds_against[:, first, second], odds_against[:, second, first] = -margins, margins
        return softmax(-np.logaddexp.reduce(_MARGIN_ODDS * odds_against, axis=2), axis=1)

    return answer


def _fit_mixtures(table: np.ndarray, targets: np.ndarray, *, seed: int) -> _Answer:
    mixtures = [_fit_mixture(table[targets == target], seed) for target in np.unique(targets)]
    return lambda rows: softmax(np.column_stack([mixture.score_samples(rows) for mixture in mixtures]), axis=1)


def _fit_mixture(rows: np.ndarray, seed: int) -> GaussianMixture:
    """One to three components, by BIC. The variance floor keeps a class with few examples from shrinking to a point."""
    most = np.clip(len(np.unique(rows, axis=0)) // _EXAMPLES_A_COMPONENT, 1, 3)
    rows = np.repeat(rows, 2, axis=0) if len(rows) == 1 else rows
    options = {"covariance_type": "diag", "reg_covar": 0.01, "init_params": "k-means++", "random_state": seed}
    candidates = [GaussianMixture(components, **options).fit(rows) for components in range(1, most + 1)]
    return min(candidates, key=lambda mixture: mixture.bic(rows))
