"""One appliance's share of a capture: the sample that every method learns from and answers about."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

POINTS = 256
"""Samples in an aligned cycle. The first lies where the voltage's fundamental rises through zero."""

Direction = Literal["on", "off"]


@dataclass(frozen=True, eq=False)
class Transient:
    """A load's own current around its switch, with whatever else was running taken away.

    Both arrays are shaped (cycles, POINTS): the cycle before the switch, the one that holds it, and up to three more.
    """

    voltage_v: np.ndarray
    current_a: np.ndarray
    direction: Direction


@dataclass(frozen=True, eq=False)
class Load:
    """Consecutive steady cycles, 1 to 10 of them, in arrays shaped (cycles, POINTS).

    A three-phase load is described by its busiest phase. `mean_power_w` covers every phase and the whole steady state,
    which for a pulsing load includes its pauses.
    """

    voltage_v: np.ndarray
    current_a: np.ndarray
    mains_hz: float
    transient: Transient | None = None
    mean_power_w: float | None = None

    @property
    def power_w(self) -> float:
        return float(np.mean(self.voltage_v * self.current_a)) if self.mean_power_w is None else self.mean_power_w


@dataclass(frozen=True, eq=False)
class Event:
    """Something switched `at_s` seconds into a capture, and `load` is what it was."""

    at_s: float
    direction: Direction
    load: Load
