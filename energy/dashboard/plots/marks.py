"""The marks that plots draw for labels. Only what raised an alert is drawn as too much or too long."""

import numpy as np
from numpy.typing import NDArray

from energy.alerts.models import Alert
from energy.alerts.reconcile import detected
from energy.detection.outline import Label
from energy.series.spans import Seconds, Spans
from households.models import Appliance

MINOR = len(Label)  # over a limit with no alert, as in a compressor's starting surge
KEYS = {**{int(label): label.key for label in Label}, MINOR: "minor"}


def marks_of(appliance: Appliance, edges: Seconds, labels: NDArray[np.int8]) -> NDArray[np.int8]:
    """For each piece between `edges`, its label or `MINOR`."""
    alerts = detected(appliance).during(int(edges[0]), int(edges[-1]))
    # A vacancy stands for an overrun that falls within it.
    periods = Spans.of(alerts.exclude(kind=Alert.Kind.STOPPED).values_list("start_s", "end_s"))
    alerted = periods.contain(edges[:-1]) | periods.contain(edges[1:] - 1)
    return np.where((labels == Label.OVERLOAD) & ~alerted, np.int8(MINOR), labels)
