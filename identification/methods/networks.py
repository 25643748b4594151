"""A committee of small neural networks, stored as plain arrays so that using it needs no scikit-learn."""

import warnings
from dataclasses import dataclass

import numpy as np

_HIDDEN = (64, 64)
_BATCH = 256
_RATES = (0.008, 0.003, 0.0006)


@dataclass(frozen=True, eq=False)
class Networks:
    """Each layer is shaped (networks, inputs + 1, outputs), with the biases in its last row."""

    centre: np.ndarray
    scale: np.ndarray
    layers: list[np.ndarray]

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        values = (inputs.astype(float) - self.centre) / self.scale
        for layer in self.layers:
            sums = values @ layer[:, :-1] + layer[:, -1:]
            values = np.maximum(sums, 0)
        odds = np.exp(sums - sums.max(axis=-1, keepdims=True))
        return (odds / odds.sum(axis=-1, keepdims=True)).mean(axis=0)


def fit_networks(inputs: np.ndarray, targets: np.ndarray, *, count: int, epochs: int) -> Networks:
    """Fit `count` perceptrons to three or more classes, for `epochs` at each of three falling rates."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    centre, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    scaled = ((inputs - centre) / scale).astype(np.float32)
    members = []
    for seed in range(count):
        random = np.random.RandomState(seed)
        network = MLPClassifier(_HIDDEN, batch_size=_BATCH, max_iter=epochs, warm_start=True, random_state=random)
        for rate in _RATES:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                network.set_params(learning_rate_init=rate).fit(scaled, targets)
        members.append([np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)])
    return Networks(centre, scale, [np.array(layer) for layer in zip(*members, strict=True)])
