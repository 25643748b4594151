"""The baseline: an alert whenever an appliance stays above a fixed power for a fixed time.

Every such rule is tried at once, so results are arrays with a row for each power and a column for each time.
"""

import numpy as np
from numpy.typing import NDArray

from energy.evaluation.alerts.faults import Fault
from energy.series.spans import Spans
from energy.series.trace import Trace

POWERS_W = np.geomspace(4, 8192, 23)
HOLDS_S = np.array([30, 120, 600, 1800, 3600, 7200, 14400, 28800, 57600])


def alert_counts(power: Trace) -> NDArray[np.int64]:
    return np.array([(_above(power, power_w).lengths_s[:, None] >= HOLDS_S).sum(axis=0) for power_w in POWERS_W])


def finds_once(power: Trace, fault: Fault) -> NDArray[np.bool_]:
    """Whether the fault has exactly one alert, which falls due during it."""
    found = []
    for power_w in POWERS_W:
        above = _above(power, power_w)
        above = above[(above.start < fault.end) & (fault.start < above.end)]
        raised, due = above.lengths_s[:, None] >= HOLDS_S, above.start[:, None] + HOLDS_S
        found.append((raised.sum(axis=0) == 1) & (raised & (fault.start < due) & (due <= fault.end)).any(axis=0))
    return np.array(found)


def _above(power: Trace, power_w: float) -> Spans:
    return power.where(power.values > np.float32(power_w))
