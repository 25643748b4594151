"""A recording of mains voltage and current, in real units and ready to analyse."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Capture:
    """`voltage_v` and `current_a` are shaped (phases, samples). `corrections` says in words what was put right.

    `scales` turned the file's numbers into volts and amperes. `origin` is a digest of those numbers, so it is the same
    for a recording under any name and multipliers.
    """

    voltage_v: np.ndarray
    current_a: np.ndarray
    rate_hz: float
    mains_hz: float
    corrections: tuple[str, ...] = ()
    scales: tuple[float, float] | None = None
    origin: str = ""

    @property
    def phases(self) -> int:
        return len(self.voltage_v)

    @property
    def duration_s(self) -> float:
        return self.voltage_v.shape[1] / self.rate_hz
