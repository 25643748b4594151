"""Training the network, and turning it into a file for LiteRT."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tqdm import trange

from energy.disaggregation.targets import SLOT_S, TARGETS, WINDOW_SLOTS
from energy.disaggregation.training import network, recordings
from energy.disaggregation.training.examples import Examples
from energy.disaggregation.training.library import library_of
from energy.disaggregation.training.network import Weights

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


def member(datasets: Path, steps: int, seed: int) -> Weights:
    """One network, from the public recordings. It needs a process to itself."""
    # With one thread the sums are always made in the same order, so a seed gives the same network.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    homes = [recordings.home(datasets, name) for name in recordings.TRAINING]
    their_plugs = (plug for home in homes if home.step_s < SLOT_S / 2 for plug in home.circuits_w.items())
    return fit(Examples(homes, library_of(chain(recordings.plugs(datasets), their_plugs)), seed), steps, seed)


def fit(examples: Examples, steps: int, seed: int) -> Weights:
    keras.utils.set_random_seed(seed)
    model = network.build()
    rate = keras.optimizers.schedules.CosineDecay(
        1e-5, max(steps - _WARM_UP_STEPS, 1), 0.01, warmup_target=2.5e-3, warmup_steps=_WARM_UP_STEPS
    )
    model.compile(KernelMuon(rate, weight_decay=0.08, global_clipnorm=1.0), network.loss, jit_compile=False)
    for _ in trange(steps, mininterval=10, desc=f"Seed {seed}"):
        model.train_on_batch(*examples.batch(_BATCH))
    return list(model.get_weights())


def converted(members: Sequence[Weights]) -> bytes:
    """Their mean, with its weights stored in half the bytes."""
    converter = tf.lite.TFLiteConverter.from_keras_model(network.averaged(members, WINDOW_SLOTS))
    converter.optimizations, converter.target_spec.supported_types = [tf.lite.Optimize.DEFAULT], [tf.float16]
    return bytes(converter.convert())
