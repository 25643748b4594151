"""Weighted nearest neighbours on binary V-I trajectories and amplitudes (Yan, Zhang, Sun et al.)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.distance import cdist

from identification.methods.contract import Method
from identification.methods.labels import encode
from identification.waveform.cycles import harmonics
from identification.waveform.load import POINTS, Load

GRID = 28
RATE_HZ = 30_000
VARIANTS = {
    "trajectory": {"weighted": False, "use_amplitudes": False},
    "trajectory, weighted": {"weighted": True, "use_amplitudes": False},
    "trajectory and amplitudes": {"weighted": False, "use_amplitudes": True},
    "trajectory and amplitudes, weighted": {"weighted": True, "use_amplitudes": True},
}
_SAME_MAINS_RATIO = 1.4
"""Mains voltages further apart than this belong to different grids, such as 120 V and 230 V."""


def binary_trajectory(load: Load) -> np.ndarray:
    """The cells of a 28 x 28 grid that one steady cycle passes through. Voltage runs right and current up."""
    voltage_v, current_a = (np.append(cycle, cycle[0]) for cycle in _one_cycle(load))
    known = np.arange(POINTS + 1)
    wanted = np.linspace(0, POINTS, round(RATE_HZ / load.mains_hz), endpoint=False)
    columns = _cells(np.interp(wanted, known, voltage_v))
    rows = GRID - 1 - _cells(CubicSpline(known, current_a, bc_type="periodic")(wanted))
    grid = np.zeros((GRID, GRID), dtype=bool)
    grid[rows, columns] = True
    return grid


def amplitudes(load: Load) -> np.ndarray:
    """The fundamental's P (W) and Q (var), then the peak of the current's 1st, 3rd, 5th and 7th harmonics (A)."""
    voltage, current = map(harmonics, _one_cycle(load))
    power = voltage[1] * np.conj(current[1]) / 2
    return np.array([power.real, power.imag, *np.abs(current[[1, 3, 5, 7]])])


def _one_cycle(load: Load) -> tuple[np.ndarray, np.ndarray]:
    """The strongest from either zero of the voltage, so that a load which skips cycles is never drawn half idle."""
    voltage_v, current_a = (each.reshape(-1, POINTS // 2) for each in (load.voltage_v, load.current_a))
    strength = np.square(current_a).sum(axis=1)
    first = int((strength[:-1] + strength[1:]).argmax())
    halves = [first + 1, first] if first % 2 else [first, first + 1]
    return voltage_v[halves].ravel(), current_a[halves].ravel()


def _cells(values: np.ndarray) -> np.ndarray:
    share = values / (np.abs(values).max() or 1.0)
    return np.minimum(((share + 1) * GRID / 2).astype(int), GRID - 1)


def _describe(loads: Sequence[Load]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        np.array([binary_trajectory(load).ravel() for load in loads], dtype=np.float32),
        np.array([amplitudes(load) for load in loads]),
        np.array([load.voltage_v.std() for load in loads]),
    )


class TrajectoryKnn(Method):
    """The `k` most alike trajectories vote. `weighted` and `use_amplitudes` select among the paper's four variants."""

    def __init__(self, k: int = 15, weighted: bool = True, use_amplitudes: bool = True) -> None:
        self.k = k
        self.weighted = weighted
        self.use_amplitudes = use_amplitudes

    def fit(self, loads: Sequence[Load], labels: Sequence[str]) -> Self:
        self.classes_, self.targets_ = encode(labels)
        self.trajectories_, self.amplitudes_, self.mains_v_ = _describe(loads)
        return self

    def predict_proba(self, loads: Sequence[Load]) -> np.ndarray:
        votes = self.votes_by_k(loads)[:, -1]
        return votes / votes.sum(axis=1, keepdims=True)

    def votes_by_k(self, loads: Sequence[Load]) -> np.ndarray:
        """Each class's total similarity among the nearest 1, 2, ... `k`, shaped (loads, neighbours, classes)."""
        trajectories, sizes, mains_v = _describe(loads)
        known = self.trajectories_
        differing_cells = trajectories.sum(axis=1)[:, None] + known.sum(axis=1) - 2 * trajectories @ known.T
        nearest = np.argsort(differing_cells, axis=1, kind="stable")[:, : self.k]
        votes = 1 / (1 + np.sqrt(np.take_along_axis(differing_cells, nearest, axis=1), dtype=float))
        if self.weighted:
            votes /= np.bincount(self.targets_)[self.targets_[nearest]]
        if self.use_amplitudes:
            same_mains = np.abs(np.log(mains_v[:, None] / self.mains_v_)) < np.log(_SAME_MAINS_RATIO)
            distance = np.where(
                same_mains, cdist(sizes, self.amplitudes_), cdist(sizes[:, :2], self.amplitudes_[:, :2])
            )
            votes += 1 / (1 + np.take_along_axis(distance, nearest, axis=1))
        return np.cumsum(votes[..., None] * np.eye(len(self.classes_))[self.targets_[nearest]], axis=1)
