"""The network: a one-dimensional U-Net, which sees hours around each slot at the cost of a few plain layers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from energy.disaggregation.features import FEATURES
from energy.disaggregation.targets import TARGETS

Weights = list[np.ndarray]

_WIDTHS = (32, 40, 56, 72, 88, 104)  # at 30 s, and at each doubling
_USUAL_W = np.array([100, 2000, 1000, 1000, 600], np.float32)


def build() -> Any:
    """For each slot it gives the log-odds that each target is on, and then each one's watts if so."""
    inputs = keras.Input((None, FEATURES))
    signal, skipped = layers.Conv1D(_WIDTHS[0], 3, padding="same")(inputs), []
    for width, wider in pairwise(_WIDTHS):
        skipped.append(signal := _block(signal, width))
        signal = layers.Conv1D(wider, 2, strides=2)(signal)
    signal = _block(_block(signal, _WIDTHS[-1]), _WIDTHS[-1], dilation=2)
    for width, finer in zip(_WIDTHS[-2::-1], reversed(skipped), strict=True):
        doubled = layers.Reshape((-1, width))(layers.Dense(2 * width)(signal))
        signal = _block(doubled + finer, width)
    signal = layers.Dense(48, activation="relu")(signal)
    on = layers.Dense(len(TARGETS), bias_initializer=keras.initializers.Constant(-3))(signal)
    watts = layers.Dense(len(TARGETS), bias_initializer=keras.initializers.Constant(0.5))(signal) * _USUAL_W
    return keras.Model(inputs, ops.concatenate((on, watts), axis=-1))


def averaged(members: Sequence[Weights], slots: int) -> Any:
    """Networks that were trained apart err differently in a new home, so their mean errs less."""
    inputs = keras.Input((slots, FEATURES), batch_size=1)
    model = keras.Model(inputs, layers.average([build()(inputs) for _ in members]))
    model.set_weights([array for weights in members for array in weights])
    return model


def loss(truth: Any, answer: Any) -> Any:
    """`truth` holds whether each target is on, its watts, and the weight of each, which is 0 where it is unknown."""
    on, true_w, weight = ops.split(truth, 3, axis=-1)
    odds, watts = ops.split(answer, 2, axis=-1)
    missed = ops.binary_crossentropy(on, odds, from_logits=True)
    return ops.mean(weight * (missed + on * ops.abs(watts - true_w) / _USUAL_W))


def _block(signal: Any, width: int, dilation: int = 1) -> Any:
    inner = layers.Conv1D(
        width, 3, padding="same", dilation_rate=dilation, activation="relu", kernel_initializer="he_normal"
    )(signal)
    return signal + layers.Conv1D(
        width, 3, padding="same", kernel_initializer=keras.initializers.RandomNormal(0, 0.02)
    )(inner)
