"""The model that names an appliance's kind, or its family, in a home that has taught nothing.

`builtin.npz` is fitted on PLAID (Gao et al. 2014, De Baets et al. 2017, Medico et al. 2020; CC BY 4.0) and on
simulated appliances, by `python -m identification.refit`.
"""

from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from identification.methods.families import FAMILIES, FAMILY_OF
from identification.methods.networks import Networks
from identification.methods.traits import Traits
from identification.methods.trees import Trees

SHIPPED = Path(__file__).with_name("builtin.npz")
FORMAT = 3
_TREES_SAY = 0.6


@dataclass(frozen=True, eq=False)
class Classifier:
    """Its classes are `kinds`, then any other member of each of `FAMILIES`, then a load of no family."""

    kinds: np.ndarray
    networks: Networks
    trees: Trees

    def probabilities(self, traits: Traits) -> np.ndarray:
        """The trees remember particular makes, which helps only on the mains that those makes were built for."""
        inputs, home, count = traits.inputs(), ~traits.high_mains, len(self.kinds)
        probabilities = self.networks.probabilities(inputs)
        known = probabilities[home, :count]
        votes = self.trees.votes(inputs[home], count) * known.sum(axis=1, keepdims=True)
        probabilities[home, :count] += _TREES_SAY * (votes - known)
        return probabilities


@dataclass(frozen=True, eq=False)
class Calibration:
    """A row for low mains and one for high. A kind, which has a column, or a family is sure from its bar up."""

    sharpness: np.ndarray
    kind_bars: np.ndarray
    family_bar: np.ndarray


@dataclass(frozen=True, eq=False)
class Confidences:
    """A row a load, and a column a kind or a family. The bars are those of each load's mains."""

    kinds: np.ndarray
    families: np.ndarray
    kind_bars: np.ndarray
    family_bar: np.ndarray


@dataclass(frozen=True, eq=False)
class KindModel:
    classifier: Classifier
    calibration: Calibration

    @property
    def kinds(self) -> np.ndarray:
        return self.classifier.kinds

    def confidences(self, signatures: np.ndarray) -> Confidences:
        traits, calibration = Traits.of(signatures), self.calibration
        mains = traits.high_mains.astype(int)
        shares = sharpened(self.classifier.probabilities(traits), calibration.sharpness[mains, None])
        bars = calibration.kind_bars[mains], calibration.family_bar[mains]
        return Confidences(shares[:, : len(self.kinds)], shares @ membership(self.kinds), *bars)

    def save(self, path: Path) -> None:
        networks = self.classifier.networks
        named: dict[str, Any] = asdict(self.classifier.trees) | asdict(self.calibration)
        named |= {"centre": networks.centre, "scale": networks.scale, "kinds": self.kinds, "format": FORMAT}
        with path.open("wb") as file:
            np.savez_compressed(file, *networks.layers, **named)


@cache
def load_model(path: Path = SHIPPED) -> KindModel:
    with np.load(path, allow_pickle=False) as stored:
        layers = [stored[name] for name in sorted(stored) if name.startswith("arr_")]
        networks = Networks(stored["centre"], stored["scale"], layers)
        trees = Trees(*(stored[field.name] for field in fields(Trees)))
        calibration = Calibration(*(stored[field.name] for field in fields(Calibration)))
        return KindModel(Classifier(stored["kinds"], networks, trees), calibration)


def sharpened(probabilities: np.ndarray, sharpness: float | np.ndarray) -> np.ndarray:
    odds = probabilities**sharpness
    return odds / odds.sum(axis=1, keepdims=True)


def membership(kinds: np.ndarray) -> np.ndarray:
    """Whether each of a classifier's classes, a row each, belongs to each family."""
    of_class = [*(FAMILY_OF[kind] for kind in kinds), *FAMILIES, None]
    return np.array([[each == family for family in FAMILIES] for each in of_class])
