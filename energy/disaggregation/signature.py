"""The step by which a home's own appliance moves the mains, which tells it from loads of the same shape."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

_STEPS_W = np.geomspace(500, 4000, 209)  # 1% apart
_SCATTER = 3  # of these, as the voltage and other loads vary
_ALIKE_WITHIN, _CLEAR_WITHIN = 0.06, 0.15
_DAYS = 31  # with runs, that vote around each day, so that a new appliance is followed
_LEAST_VOTES, _MARGIN_OVER_HELD = 1.5, 1.5


@dataclass(frozen=True)
class Signature:
    """Each step holds from its day on, and the first also before it. One is added only when the appliance changes."""

    first_days: tuple[int, ...] = ()
    steps_w: tuple[int, ...] = ()

    @classmethod
    def of(cls, runs: NDArray[np.void], days: NDArray[np.int64]) -> Self:
        """From one appliance's candidate runs and the day of each. The surer a run, the more its step counts."""
        runs, days = runs[_is_clear(runs)], days[_is_clear(runs)]
        numbers, row = np.unique(days, return_inverse=True)
        votes = np.zeros((len(numbers), len(_STEPS_W) + 1))
        np.add.at(votes, (row, np.searchsorted(_STEPS_W, runs["steps_w"].mean(axis=1))), runs["sureness"] ** 4)
        votes = _DAYS * uniform_filter1d(votes[:, 1:-1], _DAYS, axis=0, mode="constant")
        votes = gaussian_filter1d(votes, _SCATTER, axis=1, mode="constant") * _SCATTER * np.sqrt(2 * np.pi)
        chosen: dict[int, int] = {}
        held = None
        for number, of_day in zip(numbers.tolist(), votes, strict=True):
            if of_day.max() >= max(_LEAST_VOTES, 0 if held is None else _MARGIN_OVER_HELD * of_day[held]):
                held = int(of_day.argmax())
                chosen[number] = int(_STEPS_W[held + 1])
        return cls(tuple(chosen), tuple(chosen.values()))

    def likeness(self, runs: NDArray[np.void], day: int) -> NDArray[np.int64]:
        """1 for a run that rises or falls by the home's step, -1 for one that clearly has another, and otherwise 0."""
        if not self.steps_w:
            return np.zeros(len(runs), int)
        own_w = self.steps_w[bisect_right(self.first_days[1:], day)]
        alike = (np.abs(runs["steps_w"].T / own_w - 1) <= _ALIKE_WITHIN).any(axis=0)
        return np.where(alike, 1, -1 * _is_clear(runs))


def _is_clear(runs: NDArray[np.void]) -> NDArray[np.bool_]:
    """It ends as it began, so nothing else was switched with it."""
    rise_w, fall_w = runs["steps_w"].T
    return np.asarray(np.abs(rise_w - fall_w) < _CLEAR_WITHIN * rise_w)
