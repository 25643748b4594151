"""The network of Tao, Zhuang and Dai in Keras, and the loop that fits it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from energy.detection.outline import Label

FILTERS = (64, 48)
KERNEL_COLUMNS = (7, 3)
DENSE = 32
DROPOUT = 0.02
BATCH = 128
LEARNING_RATE = 0.006
_DOUBT = (0.003, 0.3)
_PREDICTED_AT_ONCE = 1024

Weights = list[NDArray[np.float32]]


@dataclass(frozen=True)
class Epoch:
    """The mean loss while it ran, and the loss and accuracy on held-out examples at its end."""

    loss: float
    held_out_loss: float
    held_out_accuracy: float


@cache
def network_for(columns: int, rows: int) -> "Network":
    """Tracing a graph takes longer than labelling a day, so a process keeps one of each shape and swaps weights."""
    return Network(columns, rows)


class Network:
    def __init__(self, columns: int, rows: int) -> None:
        layers = keras.layers
        # The rows are unlike quantities, so they are channels: the first kernel spans them all.
        self.model = keras.Sequential(
            [
                keras.Input((columns, rows)),
                layers.Reshape((1, columns, rows)),
                layers.Conv2D(FILTERS[0], (1, KERNEL_COLUMNS[0]), padding="same", activation="relu"),
                layers.MaxPooling2D(3, strides=2, padding="same"),
                layers.Conv2D(FILTERS[1], (1, KERNEL_COLUMNS[1]), padding="same", activation="relu"),
                layers.MaxPooling2D(3, strides=2, padding="same"),
                layers.Flatten(),
                layers.Dropout(DROPOUT, seed=0),
                layers.Dense(DENSE, activation="relu"),
                layers.Dense(len(Label), activation="softmax"),
            ]
        )
        self.optimizer = keras.optimizers.Adam(LEARNING_RATE, beta_2=0.99)
        self.optimizer.build(self.model.trainable_variables)
        self._untrained = [(variable, variable.numpy()) for variable in self.model.variables + self.optimizer.variables]
        pictures = tf.TensorSpec((None, columns, rows))
        self._forward = tf.function(self.model, input_signature=[pictures], autograph=False)
        batches = [pictures, tf.TensorSpec((None,), tf.int32), tf.TensorSpec((None, BATCH), tf.int32)]
        self._epoch = tf.function(self._descend, input_signature=batches)

    def probabilities(self, weights: Weights, pictures: NDArray[np.float32]) -> NDArray[np.float32]:
        self.model.set_weights(weights)
        starts = range(0, len(pictures), _PREDICTED_AT_ONCE)
        return np.concatenate([self._forward(pictures[at : at + _PREDICTED_AT_ONCE]).numpy() for at in starts])

    def fit(
        self,
        pictures: NDArray[np.float32],
        labels: NDArray[np.integer],
        shares: NDArray[np.floating],
        *,
        epochs: int,
        steps: int,
        seed: int = 0,
        on_epoch: Callable[[int], None] = lambda done: None,
    ) -> tuple[Weights, list[Epoch]]:
        """The weights of the best epoch, and the curve. Batches are drawn by `shares`, as are the held-out scores."""
        rng = np.random.default_rng(seed)
        self._reset(rng)
        held_out = rng.permutation(len(labels))[: min(len(labels) // 20 + 1, 10_000)]
        chances = shares.copy()
        chances[held_out] = 0
        tensors = tf.constant(pictures), tf.constant(labels, tf.int32)
        curve: list[Epoch] = []
        kept: list[Weights] = []
        for epoch in range(epochs):
            self.optimizer.learning_rate = LEARNING_RATE * (1 + np.cos(np.pi * epoch / epochs)) / 2
            pool = rng.choice(len(labels), steps * BATCH, p=chances / chances.sum())
            if kept:
                pool = self._harder(kept[-1], pictures, labels, pool, rng)
            batches = pool.reshape(steps, BATCH).astype(np.int32)
            loss = float(self._epoch(*tensors, batches))
            kept.append(self.model.get_weights())
            answers = self.probabilities(kept[-1], pictures[held_out])
            losses = -np.log(answers[np.arange(len(held_out)), labels[held_out]].clip(1e-7))
            scores = np.average([losses, answers.argmax(1) == labels[held_out]], 1, shares[held_out])
            curve.append(Epoch(loss, *scores.tolist()))
            on_epoch(epoch + 1)
        return kept[int(np.argmin([epoch.held_out_loss for epoch in curve]))], curve

    def _harder(
        self,
        weights: Weights,
        pictures: NDArray[np.float32],
        labels: NDArray[np.integer],
        pool: NDArray[np.intp],
        rng: np.random.Generator,
    ) -> NDArray[np.intp]:
        """Drawn again, in favour of what the network is unsure of: easy examples soon teach it nothing."""
        distinct, counts = np.unique(pool, return_counts=True)
        doubt = 1 - self.probabilities(weights, pictures[distinct])[np.arange(len(distinct)), labels[distinct]]
        chances = counts * doubt.clip(*_DOUBT).astype(float)
        return rng.choice(distinct, len(pool), p=chances / chances.sum())

    def _reset(self, rng: np.random.Generator) -> None:
        for variable, value in self._untrained:
            variable.assign(value)
        for variable in self.model.trainable_variables:
            if len(variable.shape) > 1:
                variable.assign(keras.initializers.GlorotUniform(int(rng.integers(2**31)))(variable.shape))

    def _descend(self, pictures: tf.Tensor, labels: tf.Tensor, batches: tf.Tensor) -> tf.Tensor:
        """A whole epoch in one graph: with a network this small, `Model.fit` spends its time between the steps."""
        total = 0.0
        for batch in batches:
            with tf.GradientTape() as tape:
                answers = self.model(tf.gather(pictures, batch), training=True)
                loss = tf.reduce_mean(keras.losses.sparse_categorical_crossentropy(tf.gather(labels, batch), answers))
            self.optimizer.apply(tape.gradient(loss, self.model.trainable_variables))
            total += loss
        return total / tf.cast(tf.shape(batches)[0], tf.float32)
