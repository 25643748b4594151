"""Knowing a home's own appliances again from a few captures of each.

Three captures cannot show how much an appliance varies, so that comes from physics. A heating element repeats to within
a few percent once the voltage is allowed for. The further a current is from a resistor's, the more it depends on what
the motor or the electronics are doing, and the more leeway it gets.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from identification.waveform.cycles import harmonics
from identification.waveform.load import Load
from identification.waveform.shapes import fryze, typical_cycle

_ORDERS = [2, 3, 5, 7, 9, 11, 13]
_PLUG_TURNS = np.array([[[1] * len(_ORDERS)], [[1 if order % 2 else -1 for order in _ORDERS]]])
"""Turning a plug round changes the sign of the even harmonics."""
_HIGHER = np.array(_ORDERS) >= 5
_FLOOR_VA = 0.5
SAME_WITHIN = 6.5


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """A row a load. `shape` is the non-active current's harmonics, and `noise` their error, over the whole current."""

    log_va: np.ndarray
    log_v: np.ndarray
    angle: np.ndarray
    shape: np.ndarray
    non_active: np.ndarray
    noise: np.ndarray

    @classmethod
    def of(cls, loads: Sequence[Load]) -> "Fingerprints":
        return cls(*map(np.array, zip(*map(_fingerprint, loads), strict=True)))


def _fingerprint(load: Load) -> tuple[float, float, float, np.ndarray, float, float]:
    voltage_v, current_a = typical_cycle(load)
    peak_v = abs(harmonics(voltage_v)[1])
    whole_va, non_active_va = (harmonics(each) * peak_v / 2 for each in (current_a, fryze(voltage_v, current_a)[1]))
    size_va = float(np.linalg.norm(whole_va[[1, *_ORDERS]])) + _FLOOR_VA
    # Appliances draw next to nothing at the higher even orders, so what is there is noise.
    noise_va = float(np.median(np.abs(non_active_va[6:16:2]))) + _FLOOR_VA / 2
    non_active = float(np.linalg.norm(non_active_va[[1, *_ORDERS]])) / size_va
    shape = non_active_va[_ORDERS] / size_va
    return np.log(size_va), np.log(peak_v), np.angle(whole_va[1]), shape, non_active, noise_va / size_va


def unlikeness(taught: Fingerprints, load: Load) -> np.ndarray:
    """How far a load is from each taught one: about 1 for a repeat, and growing slowly for a stranger."""
    log_va, log_v, angle, shape, non_active, noise = _fingerprint(load)
    leeway = np.minimum(non_active, taught.non_active)
    noise = np.hypot(noise, taught.noise)
    # A resistor's power goes with the square of the voltage, and a power supply's does not change.
    size_gap = log_va - taught.log_va - 2 * (1 - leeway) * (log_v - taught.log_v)
    size_cost = _cost(size_gap**2, 0.025 + 0.3 * leeway, noise)
    turn = np.angle(np.exp(1j * (angle - taught.angle)))
    apart = (np.abs(shape * _PLUG_TURNS - taught.shape) ** 2).sum(axis=2).min(axis=0)
    shape_cost = _cost(turn**2, 0.015 + 0.15 * leeway, noise) + _cost(apart, 0.012 + 0.22 * leeway, 3 * noise)
    # A coil smooths the mains' higher harmonics and a capacitor magnifies them, whichever way round the probe is.
    own, theirs = (np.linalg.norm(each[..., _HIGHER], axis=-1) + 0.01 + 3 * noise for each in (shape, taught.shape))
    return size_cost + shape_cost + _cost(np.log(own / theirs) ** 2, 0.35, noise)


def _cost(square: np.ndarray, leeway: np.ndarray | float, noise: np.ndarray) -> np.ndarray:
    """Student's t, so that one trait far out does not drown the others."""
    return 8 * np.log1p(square / (leeway**2 + noise**2) / 8)


@dataclass(frozen=True, eq=False)
class Taught:
    labels: np.ndarray
    targets: np.ndarray
    fingerprints: Fingerprints

    @classmethod
    def of(cls, loads: Sequence[Load], labels: Sequence[str]) -> "Taught":
        names, targets = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
        return cls(names, targets, Fingerprints.of(loads))

    def match(self, load: Load) -> tuple[np.ndarray, float]:
        """Which label the load has if it has any, as shares of 1, and the chance that it has one."""
        nearest = np.full(len(self.labels), np.inf)
        np.minimum.at(nearest, self.targets, unlikeness(self.fingerprints, load))
        # Ratios decide, so that a heater with a lamp is told from the heater alone when the captures are that good.
        odds = (nearest + 0.03) ** -4
        return odds / odds.sum(), float(1 / (1 + (nearest.min() / SAME_WITHIN) ** 6))
