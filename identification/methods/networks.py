"""A committee of small neural networks, fitted side by side and stored as plain arrays."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

_BATCH = 128
_RATE = 0.01
_DECAY = 0.05


@dataclass(frozen=True, eq=False)
class Networks:
    """Each layer is shaped (networks, inputs + 1, outputs), with the biases in its last row."""

    centre: np.ndarray
    scale: np.ndarray
    layers: list[np.ndarray]

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.activations(inputs.astype(float))[-1].mean(axis=0)

    def activations(self, inputs: np.ndarray) -> list[np.ndarray]:
        values = [(inputs - self.centre) / self.scale]
        for layer in self.layers:
            sums = values[-1] @ layer[:, :-1] + layer[:, -1:]
            values.append(np.maximum(sums, 0))
        odds = np.exp(sums - sums.max(axis=-1, keepdims=True))
        return [*values[:-1], odds / odds.sum(axis=-1, keepdims=True)]


def fit_networks(
    inputs: np.ndarray, targets: np.ndarray, random: np.random.Generator, *, count: int, steps: int, width: int = 64
) -> Networks:
    """AdamW on cross-entropy, with a rate that falls to zero."""
    inputs = inputs.astype(np.float32)
    wanted = np.eye(targets.max() + 1, dtype=np.float32)
    sizes = pairwise([inputs.shape[1], width, width, len(wanted)])
    layers = [random.normal(0, ins**-0.5, (count, ins + 1, outs)).astype(np.float32) for ins, outs in sizes]
    networks = Networks(inputs.mean(axis=0), inputs.std(axis=0) + 1e-6, layers)
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
    for step in range(1, steps + 1):
        rows = random.integers(len(inputs), size=(count, _BATCH))
        *values, answer = networks.activations(inputs[rows])
        error = (answer - wanted[targets[rows]]) / _BATCH
        rate = _RATE * min(step / 50, 1 - step / steps)
        for layer, value, (mean, square) in reversed(list(zip(layers, values, moments, strict=True))):
            slope = np.concatenate([value.swapaxes(1, 2) @ error, error.sum(axis=1, keepdims=True)], axis=1)
            error = (error @ layer[:, :-1].swapaxes(1, 2)) * (value > 0)
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-6) + _DECAY * layer)
    return networks
