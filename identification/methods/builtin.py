"""The model that names an appliance's kind in a home that has taught nothing.

`builtin.npz` is fitted on PLAID (Gao et al. 2014, De Baets et al. 2017, Medico et al. 2020; CC BY 4.0), by
`python -m identification.refit`.
"""

from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from identification.methods.networks import Networks, fit_networks
from identification.methods.traits import Traits, another_instrument, another_unit, anything, at_230_v, plain_loads
from identification.methods.trees import Trees, fit_trees

SHIPPED = Path(__file__).with_name("builtin.npz")
FORMAT = 1
SURE_PRECISION = 0.95
_VARIATIONS = 100_000
_CALIBRATION_FOLDS = 6
_TREES_SAY = 0.6


@dataclass(frozen=True, eq=False)
class KindModel:
    """`sharpness` calibrates the confidences, and an answer is sure from a confidence of `sure_from` up."""

    kinds: np.ndarray
    networks: Networks
    trees: Trees
    sharpness: float = 1.0
    sure_from: float = 1.0

    def confidences(self, signatures: np.ndarray) -> np.ndarray:
        """A column a kind. What a row lacks of 1 is the chance that the load is of no kind that the model knows."""
        return _calibrated(self.opinion(signatures), self.sharpness)

    def opinion(self, signatures: np.ndarray) -> np.ndarray:
        """The trees remember particular makes, which helps only on the mains that those makes were built for."""
        traits = Traits.of(signatures)
        inputs = traits.inputs()
        opinion = self.networks.probabilities(inputs)
        home = ~traits.high_mains
        votes = self.trees.votes(inputs[home], len(self.kinds)) * (1 - opinion[home, -1:])
        opinion[home, :-1] += _TREES_SAY * (votes - opinion[home, :-1])
        return opinion

    def save(self, path: Path) -> None:
        networks = self.networks
        named: dict[str, Any] = asdict(self.trees)
        named |= {"centre": networks.centre, "scale": networks.scale, "kinds": self.kinds}
        named |= {"format": FORMAT, "sharpness": self.sharpness, "sure_from": self.sure_from}
        with path.open("wb") as file:
            np.savez_compressed(file, *networks.layers, **named)


@cache
def load_model(path: Path = SHIPPED) -> KindModel:
    with np.load(path, allow_pickle=False) as stored:
        layers = [stored[name] for name in sorted(stored) if name.startswith("arr_")]
        networks = Networks(stored["centre"], stored["scale"], layers)
        trees = Trees(*(stored[field.name] for field in fields(Trees)))
        return KindModel(stored["kinds"], networks, trees, float(stored["sharpness"]), float(stored["sure_from"]))


def fit_model(signatures: np.ndarray, labels: np.ndarray, houses: np.ndarray, *, steps: int = 3000) -> KindModel:
    """Confidence is calibrated, and "sure" is set, on houses that smaller models were fitted without."""
    kinds, targets = np.unique(labels, return_inverse=True)
    house = np.unique(houses, return_inverse=True)[1]
    held_out = np.empty((len(labels), len(kinds) + 1))
    for fold in range(_CALIBRATION_FOLDS):
        out = house % _CALIBRATION_FOLDS == fold
        smaller = _fit(signatures[~out], targets[~out], house[~out], kinds, count=3, steps=steps // 2)
        held_out[out] = smaller.opinion(signatures[out])
    truth = np.arange(len(labels)), targets
    sharpness = max(np.linspace(0.4, 1.6, 49), key=lambda each: np.log(_calibrated(held_out, each)[truth] + 1e-6).sum())
    confidences = _calibrated(held_out, sharpness)
    surest = np.argsort(-confidences.max(axis=1))
    right = (confidences.argmax(axis=1) == targets)[surest]
    precision = np.cumsum(right) / np.arange(1, len(right) + 1)
    last = surest[np.flatnonzero(precision >= SURE_PRECISION).max(initial=0)]
    model = _fit(signatures, targets, house, kinds, count=8, steps=steps)
    return replace(model, sharpness=float(sharpness), sure_from=max(0.5, float(confidences[last].max())))


def _calibrated(probabilities: np.ndarray, sharpness: float) -> np.ndarray:
    odds = probabilities**sharpness
    return odds[:, :-1] / odds.sum(axis=1, keepdims=True)


def _fit(
    signatures: np.ndarray, targets: np.ndarray, house: np.ndarray, kinds: np.ndarray, *, count: int, steps: int
) -> KindModel:
    """Every kind counts equally, and within a kind every house."""
    random = np.random.default_rng(0)
    _, unit, records = np.unique(np.c_[targets, house], axis=0, return_inverse=True, return_counts=True)
    weight = 1 / records[unit]
    weight /= np.bincount(targets, weight)[targets]

    def drawn(share: float) -> tuple[Traits, np.ndarray]:
        rows = random.choice(len(targets), round(share * _VARIATIONS), p=weight / weight.sum())
        return another_unit(Traits.of(signatures[rows]), random), targets[rows]

    (home, home_kinds), (probed, probed_kinds), (abroad, abroad_kinds) = drawn(0.6), drawn(0.1), drawn(0.24)
    known = [home, another_instrument(probed, random), at_230_v(another_instrument(abroad, random), random)]
    strangers = [
        anything(round(0.06 * _VARIATIONS), random),
        another_instrument(plain_loads(round(0.005 * _VARIATIONS), random), random),
        at_230_v(another_instrument(plain_loads(round(0.015 * _VARIATIONS), random), random), random),
    ]
    inputs = np.concatenate([traits.inputs() for traits in known + strangers])
    wanted = np.r_[home_kinds, probed_kinds, abroad_kinds]
    wanted = np.r_[wanted, np.full(len(inputs) - len(wanted), len(kinds))]
    networks = fit_networks(inputs, wanted, random, count=count, steps=steps)

    recorded = Traits.of(signatures)
    true = replace(recorded, lag_deg=recorded.lag_deg + recorded.probe_lead_deg)
    both = np.r_[recorded.inputs(), true.inputs()], np.r_[targets, targets], np.r_[weight, 0.3 * weight]
    return KindModel(kinds, networks, fit_trees(*both, count=12 * count))
