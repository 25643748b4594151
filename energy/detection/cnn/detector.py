"""A trained model as plain arrays, and its stored form."""

from dataclasses import astuple, dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import safetensors.numpy

from energy.detection.cnn.graph import Graph, Weights
from energy.detection.cnn.inputs import COLUMNS, Scale

# Raise it with any change to the pictures or the layers. A model of another format is never run.
FORMAT = 1
SHIPPED = Path(__file__).with_name("shipped.safetensors")


@dataclass(frozen=True, eq=False)
class Detector:
    weights: Weights
    scale: Scale

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.weights, COLUMNS)

    def to_bytes(self) -> bytes:
        arrays = {f"weights.{number:02}": array for number, array in enumerate(self.weights)}
        return safetensors.numpy.save(arrays | {"format": np.array([FORMAT]), "scale": np.array(astuple(self.scale))})

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Detector":
        arrays = safetensors.numpy.load(stored)
        if arrays["format"].item() != FORMAT:
            raise ValueError(f"This model has format {arrays['format'].item()}; only format {FORMAT} can be run.")
        weights = [arrays[name] for name in sorted(arrays) if name.startswith("weights.")]
        return cls(weights, Scale(*arrays["scale"].tolist()))


@cache
def shipped() -> Detector:
    """The network that labels every appliance which has none of its own."""
    return Detector.from_bytes(SHIPPED.read_bytes())
