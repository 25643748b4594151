"""The network of Tao, Zhuang and Dai in Keras, and the loop that fits it."""

from collections.abc import Callable
from functools import cache

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from energy.detection.cnn.examples import Pictures
from energy.detection.cnn.graph import Weights
from energy.detection.cnn.scores import Epoch
from energy.detection.outline import Label

FILTERS = (64, 48)
KERNEL_COLUMNS = (7, 3)
DENSE = 32
DROPOUT = 0.02
BATCH = 128
LEARNING_RATE = 0.006
_DOUBT = (0.003, 0.3)
_PREDICTED_AT_ONCE = 1024
_STEPS_AT_ONCE = 50  # A whole epoch's pictures would add a fifth to the memory.

# With one thread the sums are always made in the same order, so a seed gives the same network.
tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)


def fit(
    pictures: Pictures | NDArray[np.float32],
    labels: NDArray[np.integer],
    shares: NDArray[np.floating],
    epochs: int,
    steps: int,
    seed: int = 0,
    on_epoch: Callable[[int], None] = lambda done: None,
) -> tuple[Weights, list[Epoch]]:
    """The weights of the best epoch, and the curve. Batches are drawn by `shares`, as are the held-out scores."""
    rng = np.random.default_rng(seed)
    held_out = rng.permutation(len(labels))[: min(len(labels) // 20 + 1, 10_000)]
    chances = shares.copy()
    chances[held_out] = 0
    network = _network_for(*pictures[held_out[:1]].shape[1:])
    network.reset(rng)
    curve: list[Epoch] = []
    kept: list[Weights] = []
    for epoch in range(epochs):
        network.optimizer.learning_rate = LEARNING_RATE * (1 + np.cos(np.pi * epoch / epochs)) / 2
        drawn = rng.choice(len(labels), steps * BATCH, p=chances / chances.sum())
        if kept:  # Easy examples soon teach it nothing, so they are drawn again in favour of what it is unsure of.
            chosen, counts = np.unique(drawn, return_counts=True)
            sureness = network.probabilities(pictures, chosen)[np.arange(len(chosen)), labels[chosen]]
            doubt = counts * (1 - sureness).clip(*_DOUBT)
            drawn = rng.choice(chosen, len(drawn), p=doubt / doubt.sum())
        parts = np.split(drawn, range(_STEPS_AT_ONCE * BATCH, len(drawn), _STEPS_AT_ONCE * BATCH))
        loss = sum(float(network.descend(pictures[part], labels[part].astype(np.int32))) for part in parts) / steps
        kept.append(network.model.get_weights())
        answers = network.probabilities(pictures, held_out)
        losses = -np.log(answers[np.arange(len(held_out)), labels[held_out]].clip(1e-7))
        scores = np.average([losses, answers.argmax(1) == labels[held_out]], 1, shares[held_out])
        curve.append(Epoch(loss, *scores.tolist()))
        on_epoch(epoch + 1)
    return kept[int(np.argmin([epoch.held_out_loss for epoch in curve]))], curve


@cache
def _network_for(columns: int, rows: int) -> "_Network":
    """Tracing a graph takes longer than a short fit, so a process keeps one of each shape."""
    return _Network(columns, rows)


class _Network:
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
        self.descend = tf.function(self._descend, input_signature=[pictures, tf.TensorSpec((None,), tf.int32)])

    def probabilities(self, pictures: Pictures | NDArray[np.float32], chosen: NDArray[np.intp]) -> NDArray[np.float32]:
        parts = np.split(chosen, range(_PREDICTED_AT_ONCE, len(chosen), _PREDICTED_AT_ONCE))
        return np.concatenate([self._forward(pictures[part]).numpy() for part in parts])

    def reset(self, rng: np.random.Generator) -> None:
        for variable, value in self._untrained:
            variable.assign(value)
        for variable in self.model.trainable_variables:
            if len(variable.shape) > 1:
                variable.assign(keras.initializers.GlorotUniform(int(rng.integers(2**31)))(variable.shape))

    def _descend(self, pictures: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        """The summed loss of many steps in one graph: `Model.fit` spends its time between the steps."""
        total = 0.0
        for batch in tf.reshape(tf.range(tf.size(labels)), (-1, BATCH)):
            with tf.GradientTape() as tape:
                answers = self.model(tf.gather(pictures, batch), training=True)
                loss = tf.reduce_mean(keras.losses.sparse_categorical_crossentropy(tf.gather(labels, batch), answers))
            self.optimizer.apply(tape.gradient(loss, self.model.trainable_variables))
            total += loss
        return total
