"""Training the network, and turning it into a file for LiteRT."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from energy.disaggregation.targets import TARGETS, WINDOW_SLOTS
from energy.disaggregation.training import network
from energy.disaggregation.training.examples import Examples

_BATCH = 12
_WARM_UP_STEPS = 300


class KernelMuon(keras.optimizers.Muon):
    """Keras gives only matrices their orthogonal update, so a convolution's kernel is read as one."""

    def _should_use_adamw(self, variable: Any) -> bool:
        return len(variable.shape) < 2 or variable.shape[-1] == len(TARGETS)

    def _muon_update_step(self, gradient: Any, variable: Any, rate: Any, momentum: Any) -> None:
        self.assign(momentum, gradient + self.momentum * momentum)
        matrix = keras.ops.reshape(gradient + self.momentum * momentum, (-1, variable.shape[-1]))
        update = self.lr_adjust(rate * self.zeropower_via_newtonschulz5(matrix, self.ns_steps))
        self.assign_sub(variable, keras.ops.reshape(update, variable.shape))


def fit(examples: Examples, steps: int, seed: int, after_step: Callable[[], object]) -> Any:
    keras.utils.set_random_seed(seed)
    model = network.build()
    rate = keras.optimizers.schedules.CosineDecay(
        1e-5, max(steps - _WARM_UP_STEPS, 1), 0.01, warmup_target=2.5e-3, warmup_steps=_WARM_UP_STEPS
    )
    model.compile(KernelMuon(rate, weight_decay=0.08, global_clipnorm=1.0), network.loss, jit_compile=False)
    for _ in range(steps):
        model.train_on_batch(*examples.batch(_BATCH))
        after_step()
    return model


def converted(model: Any) -> bytes:
    fixed = network.build(WINDOW_SLOTS)
    fixed.set_weights(model.get_weights())
    return bytes(tf.lite.TFLiteConverter.from_keras_model(fixed).convert())
