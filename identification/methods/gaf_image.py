"""A load's non-active current as a Gramian angular field. Drawing one needs no TensorFlow."""

from typing import Literal

import numpy as np

from identification.methods.inception import SIDE_PX
from identification.waveform.load import Load
from identification.waveform.shapes import fryze, typical_cycle

Field = Literal["gadf", "gasf"]


def angular_field(cycle: np.ndarray, field: Field = "gadf", side_px: int = SIDE_PX) -> np.ndarray:
    """sin(phi_i - phi_j) or cos(phi_i + phi_j), where phi is the arccosine of the cycle scaled to [-1, 1]."""
    values = np.interp(np.linspace(0, len(cycle) - 1, side_px), np.arange(len(cycle)), cycle)
    scaled = (2 * values - values.max() - values.min()) / (np.ptp(values) or 1.0)
    phi = np.arccos(np.clip(scaled, -1, 1))
    return np.sin(phi[:, None] - phi) if field == "gadf" else np.cos(phi[:, None] + phi)


def blue_to_red(field: np.ndarray) -> np.ndarray:
    """RGB bytes: -1 is blue, 0 green and 1 red."""
    return np.rint(255 * np.clip(1.5 - np.abs(2 * field[..., None] - [1, 0, -1]), 0, 1)).astype(np.uint8)


def load_field(load: Load, field: Field = "gadf", side_px: int = SIDE_PX) -> np.ndarray:
    """The field of a load's typical cycle. `blue_to_red` makes it the image that the network sees."""
    return angular_field(fryze(*typical_cycle(load))[1], field, side_px)
