"""Forest-ranked features and an extreme learning machine tuned by a genetic algorithm (An, Wang, An et al.)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from identification.methods import forest_ranking, genetic_search
from identification.methods.compression import Compression
from identification.methods.contract import Method
from identification.methods.elm import Elm
from identification.methods.labels import encode
from identification.methods.steady_features import FEATURES, steady_features
from identification.waveform.load import Load

_DRAWS_A_SUBSET = 3
"""One random machine's score is too noisy to choose features by."""


class GaElm(Method):
    """`select` and `evolve` switch the paper's two improvements; `features` names the ones to start from.

    Both are judged by leave-one-out error within the library. After fitting:

    - `ranking_`: each feature's importance by name, best first;
    - `elimination_`: the validation accuracy of the best 1, 2, ... features;
    - `selected_`: the names kept;
    - `curve_`: each generation's best and mean validation error.

    Unless most labels have two examples, too little can be validated: every feature stays and the weights stay random.
    """

    def __init__(
        self,
        select: bool = True,
        evolve: bool = True,
        features: tuple[str, ...] = FEATURES,
        hidden_nodes: int = 100,
        population: int = 16,
        generations: int = 60,
        random_state: int = 0,
    ) -> None:
        self.select = select
        self.evolve = evolve
        self.features = features
        self.hidden_nodes = hidden_nodes
        self.population = population
        self.generations = generations
        self.random_state = random_state

    def fit(self, loads: Sequence[Load], labels: Sequence[str]) -> Self:
        self.classes_, targets = encode(labels)
        lone = np.bincount(targets)[targets] == 1
        examples = [_halves(load) if alone else [load] for load, alone in zip(loads, lone, strict=True)]
        targets = np.repeat(targets, [len(parts) for parts in examples])
        raw = np.array([steady_features(part) for parts in examples for part in parts])
        self.compression_ = Compression.fit(raw)
        table, one_hot = self.compression_(raw), np.eye(len(self.classes_))[targets]
        random = np.random.default_rng(self.random_state)
        can_validate = np.mean(np.bincount(targets) > 1) > 0.5

        self.columns_ = np.array([FEATURES.index(name) for name in self.features])
        self.ranking_: dict[str, float] = {}
        self.elimination_: list[float] = []
        if self.select and can_validate:
            self._select(table, one_hot, random)
        self.selected_ = [FEATURES[column] for column in self.columns_]

        table = table[:, self.columns_]
        shape = (len(self.columns_) + 1, self.hidden_nodes)
        weights, self.curve_ = random.uniform(-1, 1, shape), np.empty((0, 2))
        if self.evolve and can_validate:
            weights, self.curve_ = genetic_search.minimise(
                lambda genes: _validate(table, one_hot, genes.reshape(shape))[1],
                weights.size,
                random,
                population=self.population,
                generations=self.generations,
            )
        self.elm_ = Elm.solve(table, one_hot, weights.reshape(shape))
        return self

    def predict_proba(self, loads: Sequence[Load]) -> np.ndarray:
        table = self.compression_(np.array([steady_features(load) for load in loads]))
        # Outputs aim at 0 and 1 but can be negative. A soft floor keeps the order of the runners-up.
        scores = np.logaddexp(0, 20 * self.elm_.outputs(table[:, self.columns_])) + np.finfo(float).tiny
        return scores / scores.sum(axis=1, keepdims=True)

    def _select(self, table: np.ndarray, one_hot: np.ndarray, random: np.random.Generator) -> None:
        importance = forest_ranking.importance(table[:, self.columns_], one_hot.argmax(axis=1), random)
        order = np.argsort(-importance, kind="stable")
        ranked = self.columns_[order]
        self.ranking_ = {
            FEATURES[column]: float(value) for column, value in zip(ranked, importance[order], strict=True)
        }
        draws = random.uniform(-1, 1, (_DRAWS_A_SUBSET, len(ranked) + 1, self.hidden_nodes))
        scores = {
            kept: np.mean([_validate(table[:, ranked[:kept]], one_hot, draw[: kept + 1]) for draw in draws], axis=0)
            for kept in range(len(ranked), 0, -1)
        }
        self.elimination_ = [float(1 - scores[kept][0]) for kept in sorted(scores)]
        self.columns_ = ranked[: min(scores, key=lambda kept: tuple(scores[kept].round(9)))]


def _halves(load: Load) -> list[Load]:
    """A label's only capture as two examples, whose difference shows which features are noise."""
    parts = np.array_split(np.arange(len(load.current_a)), min(2, len(load.current_a)))
    return [replace(load, voltage_v=load.voltage_v[part], current_a=load.current_a[part]) for part in parts]


def _validate(table: np.ndarray, one_hot: np.ndarray, input_weights: np.ndarray) -> tuple[float, float]:
    """The leave-one-out share of wrong answers and mean squared error, over examples whose label has another."""
    repeated = one_hot @ one_hot.sum(axis=0) > 1
    answers, truth = Elm.solve(table, one_hot, input_weights).held_out[repeated], one_hot[repeated]
    wrong = answers.argmax(axis=1) != truth.argmax(axis=1)
    return float(wrong.mean()), float(np.square(answers - truth).sum(axis=1).mean())
