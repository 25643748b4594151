"""A trained model as plain arrays, and its stored form."""

from dataclasses import astuple, dataclass

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from energy.detection.cnn.inputs import Scale

# Raise it with any change to the pictures or the layers. A model of another format is trained again, never run.
FORMAT = 1


@dataclass(frozen=True, eq=False)
class Detector:
    weights: list[NDArray[np.float32]]
    scale: Scale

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
