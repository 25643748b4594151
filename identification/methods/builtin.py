"""The model that names an appliance's kind in a home that has taught nothing.

`builtin.npz` is fitted on PLAID (Gao et al. 2014, De Baets et al. 2017, Medico et al. 2020; CC BY 4.0), by
`python -m identification.refit`.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from identification.methods.networks import Networks, fit_networks
from identification.methods.traits import Traits, another_instrument, another_unit, anything, at_230_v, plain_loads

SHIPPED = Path(__file__).with_name("builtin.npz")
FORMAT = 1
_VARIATIONS = 100_000


@dataclass(frozen=True, eq=False)
class KindModel:
    kinds: np.ndarray
    networks: Networks

    def confidences(self, signatures: np.ndarray) -> np.ndarray:
        """A column a kind. What a row lacks of 1 is the chance that the load is of no kind that the model knows."""
        return self.networks.probabilities(Traits.of(signatures).inputs())[:, :-1]

    def save(self, path: Path) -> None:
        networks = self.networks
        with path.open("wb") as file:
            np.savez_compressed(
                file, *networks.layers, format=FORMAT, kinds=self.kinds, centre=networks.centre, scale=networks.scale
            )


@cache
def load_model(path: Path = SHIPPED) -> KindModel:
    with np.load(path, allow_pickle=False) as stored:
        layers = [stored[name] for name in sorted(stored) if name.startswith("arr_")]
        return KindModel(stored["kinds"], Networks(stored["centre"], stored["scale"], layers))


def fit_model(
    signatures: np.ndarray, labels: np.ndarray, houses: np.ndarray, *, networks: int = 8, steps: int = 3000
) -> KindModel:
    """Every kind counts equally, and within a kind every house, however many records it gave."""
    random = np.random.default_rng(0)
    kinds, targets = np.unique(labels, return_inverse=True)
    _, unit, records = np.unique(np.c_[labels, houses], axis=0, return_inverse=True, return_counts=True)
    weight = 1 / records[unit]
    weight /= np.bincount(targets, weight)[targets] * len(kinds)

    def drawn(share: float) -> tuple[Traits, np.ndarray]:
        rows = random.choice(len(labels), round(share * _VARIATIONS), p=weight)
        return another_unit(Traits.of(signatures[rows]), random), targets[rows]

    (home, home_kinds), (probed, probed_kinds), (abroad, abroad_kinds) = drawn(0.6), drawn(0.1), drawn(0.24)
    known = [home, another_instrument(probed, random), at_230_v(another_instrument(abroad, random), random)]
    unknown = [
        anything(round(0.04 * _VARIATIONS), random),
        another_instrument(plain_loads(round(0.005 * _VARIATIONS), random), random),
        at_230_v(another_instrument(plain_loads(round(0.015 * _VARIATIONS), random), random), random),
    ]
    inputs = np.concatenate([traits.inputs() for traits in known + unknown])
    wanted = np.r_[home_kinds, probed_kinds, abroad_kinds]
    wanted = np.r_[wanted, np.full(len(inputs) - len(wanted), len(kinds))]
    return KindModel(kinds, fit_networks(inputs, wanted, random, count=networks, steps=steps))
