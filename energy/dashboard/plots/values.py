"""Arrays as JSON lists."""

import numpy as np
from numpy.typing import ArrayLike


def listed(values: ArrayLike) -> list:
    """Rounded to what a plot can show, with null for unknown."""
    rounded = np.asarray(values, float).round(2)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()
