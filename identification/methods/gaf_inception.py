"""Gramian angular fields of Fryze's non-active current, read by a frozen Inception-v3 (Cui, Wu, Jiang et al.)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.special import softmax

from households.tensorflow_process import TensorFlowProcess
from identification.methods.contract import Method
from identification.methods.gaf_image import Field, angular_field, blue_to_red
from identification.methods.labels import encode
from identification.waveform.load import Load
from identification.waveform.shapes import fryze, typical_cycle

# Loading the network takes seconds, and a batch of captures calls on it again and again.
TENSORFLOW = TensorFlowProcess("The image method", linger_s=10)
_NETWORK = "identification.methods.inception"
_POWER_BANDS = [(np.arange(0, 10, width), width) for width in (0.06, 0.5)]
"""Centres and widths on the natural logarithm of watts: narrow bands for one unit, and broad ones for its kind."""
_POWER_GAIN = 25.0


class GafInception(Method):
    """A softmax head on the frozen network.

    The paper's method is `use_power=False` with `cycles` from 1 to 10: an image of each of that many single cycles,
    whose answers are averaged. By default there is one image, of the typical cycle, and the head is also given the
    active power. Without it nothing tells two heaters apart, since their non-active current is only noise.
    """

    def __init__(
        self,
        field: Field = "gadf",
        cycles: int | None = None,
        use_power: bool = True,
        epochs: int = 75,
        random_state: int = 0,
    ) -> None:
        self.field = field
        self.cycles = cycles
        self.use_power = use_power
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, loads: Sequence[Load], labels: Sequence[str]) -> Self:
        self.classes_, targets = encode(labels)
        embedded = [self._embed(load) for load in loads]
        self.centre_ = np.concatenate(embedded).mean(axis=0)
        self.spread_ = float(np.concatenate(embedded).var(axis=0).mean() ** 0.5) or 1.0
        inputs = np.concatenate([self._inputs(load, rows) for load, rows in zip(loads, embedded, strict=True)])
        lesson = inputs, np.repeat(targets, [len(rows) for rows in embedded]), len(self.classes_)
        self.kernel_, self.bias_ = TENSORFLOW.call(f"{_NETWORK}:fit_head", *lesson, self.epochs, self.random_state)
        return self

    def predict_proba(self, loads: Sequence[Load]) -> np.ndarray:
        logits = (self._inputs(load, self._embed(load)) @ self.kernel_ + self.bias_ for load in loads)
        return np.array([softmax(rows, axis=1).mean(axis=0) for rows in logits])

    def _embed(self, load: Load) -> np.ndarray:
        drawn = (load.voltage_v[: self.cycles], load.current_a[: self.cycles]) if self.cycles else typical_cycle(load)
        cycles = np.atleast_2d(fryze(*drawn)[1]).astype(float)
        return np.array([_embed_cycle(cycle.tobytes(), self.field) for cycle in cycles])

    def _inputs(self, load: Load, embedded: np.ndarray) -> np.ndarray:
        rows = (embedded - self.centre_) / self.spread_
        if not self.use_power:
            return rows.astype(float)
        level = np.log1p(abs(load.power_w))
        bands = np.concatenate([np.exp(-0.5 * ((level - centres) / width) ** 2) for centres, width in _POWER_BANDS])
        return np.hstack([rows, np.tile(_POWER_GAIN * bands, (len(rows), 1))])


@lru_cache(maxsize=8192)
def _embed_cycle(cycle: bytes, field: Field) -> np.ndarray:
    """Remembered (64 MB at most), so that fitting again after one more capture runs the network once."""
    return TENSORFLOW.call(f"{_NETWORK}:embed", blue_to_red(angular_field(np.frombuffer(cycle), field)))
