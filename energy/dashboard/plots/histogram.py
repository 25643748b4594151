"""How long an appliance spent at each power."""

from typing import Any

import numpy as np

from energy.history.preview import whole_days
from households.models import Appliance

# Standby and full power can be a thousand times apart, so the bins grow by a constant factor.
_EDGES_W = np.logspace(0, 7, 7 * 24 + 1)


def histogram(appliance: Appliance, start: int, end: int) -> dict[str, Any]:
    """The first bin also holds everything below it."""
    seconds = np.zeros(len(_EDGES_W) - 1)
    for window in whole_days(appliance, start, end):
        power = window.between(start, end)
        watts = power.values[power.known].clip(_EDGES_W[0], _EDGES_W[-1])
        seconds += np.histogram(watts, _EDGES_W, weights=power.lengths_s[power.known])[0]
    seconds = np.trim_zeros(seconds, "b")
    return {"edges_w": _EDGES_W[: len(seconds) + 1].round(3).tolist(), "seconds": seconds.tolist()}
