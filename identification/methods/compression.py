"""Scaling for features that span orders of magnitude, as those of a 5 W charger and a 3 kW heater do."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Compression:
    """A signed logarithm, after which each feature's training values lie within [-1, 1]."""

    knee: np.ndarray
    centre: np.ndarray
    reach: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray) -> Self:
        size = np.abs(features)
        # Both floors keep the noise in a feature that hardly varies from being stretched over the whole range.
        knee = np.maximum(np.quantile(size, 0.1, axis=0), 0.05)
        compressed = np.arcsinh(features / knee)
        low, high = compressed.min(axis=0), compressed.max(axis=0)
        return cls(knee, (low + high) / 2, np.maximum((high - low) / 2, 0.5))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return (np.arcsinh(features / self.knee) - self.centre) / self.reach
