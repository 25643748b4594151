"""Inception-v3 (Szegedy et al. 2016) in Keras, frozen, with torchvision's ImageNet weights.

Keras's own InceptionV3 cannot take these weights: its batch normalisation has no scale, and its average pooling
leaves the padding out of the count. These functions import TensorFlow, so call them in its own process.
"""

from functools import cache
from typing import Any

import numpy as np

from identification.methods.inception_weights import load_weights

SIDE_PX = 299
_BATCH_NORM_EPSILON = 1e-3
_LEARNING_RATE = 5e-4
_BATCH = 32
_LEAST_BATCHES_AN_EPOCH = 4
"""A small library is gone through several times an epoch, or 75 epochs would leave the head all but untrained."""


def embed(image: np.ndarray) -> np.ndarray:
    """The 2,048 pooled features of a 299 x 299 RGB image of bytes."""
    return _network()(image[None].astype(np.float32) / 127.5 - 1).numpy()[0]


def fit_head(inputs: np.ndarray, targets: np.ndarray, classes: int, epochs: int, seed: int) -> list[np.ndarray]:
    """The kernel and bias of a softmax layer."""
    import keras
    import tensorflow as tf

    steps = max(-(-len(inputs) // _BATCH), _LEAST_BATCHES_AN_EPOCH)
    examples = tf.data.Dataset.from_tensor_slices((inputs.astype(np.float32), targets))
    batches = examples.shuffle(len(inputs), seed=seed).repeat().batch(_BATCH, drop_remainder=True)
    layer = keras.layers.Dense(classes, kernel_initializer="zeros")
    head = keras.Sequential([keras.Input(inputs.shape[1:]), layer])
    head.compile(
        keras.optimizers.SGD(_LEARNING_RATE, momentum=0.9),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        steps_per_execution=steps,
    )
    plateau = keras.callbacks.ReduceLROnPlateau("loss", factor=0.1, patience=5)
    head.fit(batches, epochs=epochs, steps_per_epoch=steps, callbacks=[plateau], shuffle=False, verbose=0)
    return layer.get_weights()


@cache
def _network() -> Any:
    weights = load_weights()  # First, so that missing weights are refused before TensorFlow's slow import.
    import keras
    import tensorflow as tf

    model = _Builder(keras, weights).model()
    return tf.function(lambda images: model(images, training=False), autograph=False)


class _Builder:
    """Lays out the blocks. Each convolution takes its size from its weights."""

    def __init__(self, keras: Any, weights: dict[str, np.ndarray]) -> None:
        self.keras, self.layers, self.weights = keras, keras.layers, weights

    def model(self) -> Any:
        images = self.keras.Input((SIDE_PX, SIDE_PX, 3))
        x = self.convolve(images, "Conv2d_1a_3x3", stride=2, padding="valid")
        x = self.convolve(x, "Conv2d_2a_3x3", padding="valid")
        x = self.max_pool(self.convolve(x, "Conv2d_2b_3x3"))
        x = self.convolve(x, "Conv2d_3b_1x1")
        x = self.max_pool(self.convolve(x, "Conv2d_4a_3x3", padding="valid"))
        for block in ("5b", "5c", "5d"):
            x = self.mix(x, block, self.chain(x, block, "5x5", "12"), self.chain(x, block, "3x3dbl", "123"))
        single = self.convolve(x, "Mixed_6a.branch3x3", stride=2, padding="valid")
        x = self.join(single, self.halve(x, "6a", "3x3dbl", "123"), self.max_pool(x))
        for block in ("6b", "6c", "6d", "6e"):
            x = self.mix(x, block, self.chain(x, block, "7x7", "123"), self.chain(x, block, "7x7dbl", "12345"))
        x = self.join(self.halve(x, "7a", "3x3", "12"), self.halve(x, "7a", "7x7x3", "1234"), self.max_pool(x))
        for block in ("7b", "7c"):
            short, long = self.chain(x, block, "3x3", "1"), self.chain(x, block, "3x3dbl", "12")
            forks = [self.convolve(short, f"Mixed_{block}.branch3x3_2{side}") for side in "ab"]
            forks += [self.convolve(long, f"Mixed_{block}.branch3x3dbl_3{side}") for side in "ab"]
            x = self.mix(x, block, *forks)
        return self.keras.Model(images, self.layers.GlobalAveragePooling2D()(x))

    def convolve(self, x: Any, name: str, stride: int = 1, padding: str = "same") -> Any:
        """A convolution and ReLU, with its frozen batch normalisation folded into the kernel and bias."""
        gain = self.weights[f"{name}.bn.weight"] / np.sqrt(self.weights[f"{name}.bn.running_var"] + _BATCH_NORM_EPSILON)
        kernel = self.weights[f"{name}.conv.weight"].transpose(2, 3, 1, 0) * gain
        bias = self.weights[f"{name}.bn.bias"] - self.weights[f"{name}.bn.running_mean"] * gain
        layer = self.layers.Conv2D(
            len(bias), kernel.shape[:2], stride, padding, activation="relu", kernel_initializer="zeros", trainable=False
        )
        output = layer(x)
        layer.set_weights([kernel, bias])
        return output

    def chain(self, x: Any, block: str, branch: str, steps: str) -> Any:
        for step in steps:
            x = self.convolve(x, f"Mixed_{block}.branch{branch}_{step}")
        return x

    def halve(self, x: Any, block: str, branch: str, steps: str) -> Any:
        x = self.chain(x, block, branch, steps[:-1])
        return self.convolve(x, f"Mixed_{block}.branch{branch}_{steps[-1]}", stride=2, padding="valid")

    def mix(self, x: Any, block: str, *branches: Any) -> Any:
        """`branches`, between the 1 x 1 branch and the pooled branch that every such block has."""
        pooled = self.layers.AveragePooling2D(3, strides=1)(self.layers.ZeroPadding2D(1)(x))
        first = self.convolve(x, f"Mixed_{block}.branch1x1")
        return self.join(first, *branches, self.convolve(pooled, f"Mixed_{block}.branch_pool"))

    def max_pool(self, x: Any) -> Any:
        return self.layers.MaxPooling2D(3, strides=2)(x)

    def join(self, *branches: Any) -> Any:
        return self.layers.Concatenate()(list(branches))
