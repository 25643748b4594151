"""A random forest's out-of-bag permutation importance, which scikit-learn's own forest does not give."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from identification.methods.labels import few_examples_allowed


def importance(
    features: np.ndarray, targets: np.ndarray, random: np.random.Generator, *, forests: int = 10, trees: int = 30
) -> np.ndarray:
    """The accuracy that a tree loses when a feature is shuffled: its mean over its deviation, averaged over forests."""
    features = features.astype(np.float32)
    lost = np.array([[_accuracy_lost(features, targets, random) for _ in range(trees)] for _ in range(forests)])
    return np.mean(lost.mean(axis=1) / np.maximum(lost.std(axis=1), 1e-6), axis=0)


def _accuracy_lost(features: np.ndarray, targets: np.ndarray, random: np.random.Generator) -> np.ndarray:
    count, width = features.shape
    draws = np.bincount(random.integers(count, size=count), minlength=count)
    unseen, truth = features[draws == 0], targets[draws == 0]
    if len(truth) < 2:
        return np.zeros(width)
    tree = DecisionTreeClassifier(max_features="sqrt", random_state=int(random.integers(2**31)))
    with few_examples_allowed():
        tree.fit(features, targets, sample_weight=draws, check_input=False)
    copies = np.tile(unseen, (width + 1, 1, 1))
    copies[np.arange(width), :, np.arange(width)] = random.permuted(unseen, axis=0).T
    accuracy = (tree.predict(copies.reshape(-1, width), check_input=False).reshape(width + 1, -1) == truth).mean(axis=1)
    return accuracy[-1] - accuracy[:-1]
