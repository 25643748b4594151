"""Training the network, and turning it into a file for LiteRT."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from energy.disaggregation.targets import WINDOW_SLOTS
from energy.disaggregation.training import network
from energy.disaggregation.training.examples import Examples

_BATCH = 12
_WARM_UP_STEPS = 300


def fit(examples: Examples, steps: int, seed: int, after_step: Callable[[], object]) -> Any:
    keras.utils.set_random_seed(seed)
    model = network.build()
    rate = keras.optimizers.schedules.CosineDecay(
        1e-5, max(steps - _WARM_UP_STEPS, 1), 0.01, warmup_target=2e-3, warmup_steps=_WARM_UP_STEPS
    )
    model.compile(keras.optimizers.AdamW(rate, weight_decay=0.02, global_clipnorm=1.0), network.loss, jit_compile=False)
    for _ in range(steps):
        model.train_on_batch(*examples.batch(_BATCH))
        after_step()
    return model


def converted(model: Any) -> bytes:
    fixed = network.build(WINDOW_SLOTS)
    fixed.set_weights(model.get_weights())
    return bytes(tf.lite.TFLiteConverter.from_keras_model(fixed).convert())
