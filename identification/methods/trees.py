"""A forest of extremely randomised trees, stored as plain arrays so that using it needs no scikit-learn."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Trees:
    """Nodes in depth-first order: the left child comes next, and the right one `skip` nodes on.

    A leaf has a `skip` of 0, and its `column` is the class that it votes for.
    """

    roots: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    skip: np.ndarray

    def votes(self, inputs: np.ndarray, classes: int) -> np.ndarray:
        node = np.tile(self.roots, (len(inputs), 1))
        rows = np.arange(len(inputs))[:, None]
        while (skip := self.skip[node]).any():
            branch = skip > 0
            node += np.where(inputs[rows, self.column[node] * branch] <= self.threshold[node], branch, skip)
        return np.eye(classes)[self.column[node]].mean(axis=1)


def fit_trees(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, count: int) -> Trees:
    from sklearn.ensemble import ExtraTreesClassifier

    forest = ExtraTreesClassifier(count, max_features=3, random_state=0).fit(inputs, targets, weights)
    trees = [each.tree_ for each in forest.estimators_]
    columns = [
        np.where(tree.feature < 0, forest.classes_[tree.value[:, 0].argmax(axis=1)], tree.feature) for tree in trees
    ]
    skips = [np.maximum(tree.children_right - np.arange(tree.node_count), 0) for tree in trees]
    return Trees(
        np.cumsum([0] + [tree.node_count for tree in trees[:-1]]),
        np.concatenate(columns).astype(np.uint8),
        np.concatenate([tree.threshold for tree in trees]).astype(np.float16),
        np.concatenate(skips).astype(np.int32),
    )
