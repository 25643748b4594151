"""An extreme learning machine: one sigmoid hidden layer, and output weights solved in one step."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_DAMPING = 1e-4
"""Tikhonov damping of the pseudo-inverse. Undamped, it is wild when there are about as many examples as nodes."""
_INPUT_GAIN = 4.0
"""Weights in [-1, 1] on inputs in [-1, 1] would keep every sigmoid on its straight part."""


@dataclass(frozen=True, eq=False)
class Elm:
    """`input_weights` has a row a feature and a last row of biases.

    `held_out` is what the machine would answer for each training example had that one been left out.
    """

    input_weights: np.ndarray
    output_weights: np.ndarray
    held_out: np.ndarray

    @classmethod
    def solve(cls, features: np.ndarray, one_hot: np.ndarray, input_weights: np.ndarray) -> Self:
        hidden = _hidden(features, input_weights)
        if len(hidden) < hidden.shape[1]:
            pseudo_inverse = hidden.T @ _damped_inverse(hidden @ hidden.T)
        else:
            pseudo_inverse = _damped_inverse(hidden.T @ hidden) @ hidden.T
        output_weights = pseudo_inverse @ one_hot
        leverage = np.einsum("ij,ji->i", hidden, pseudo_inverse)[:, None]
        return cls(input_weights, output_weights, one_hot - (one_hot - hidden @ output_weights) / (1 - leverage))

    def outputs(self, features: np.ndarray) -> np.ndarray:
        return _hidden(features, self.input_weights) @ self.output_weights


def _hidden(features: np.ndarray, input_weights: np.ndarray) -> np.ndarray:
    drive = _INPUT_GAIN * (features @ input_weights[:-1] + input_weights[-1]) / np.sqrt(len(input_weights) / 4)
    return (1 + np.tanh(drive / 2)) / 2


def _damped_inverse(gram: np.ndarray) -> np.ndarray:
    return np.linalg.inv(gram + _DAMPING * np.eye(len(gram)))
