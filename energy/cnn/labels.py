"""The CNN's stored labels, as the rest of the product reads them. Nothing here imports TensorFlow."""

import numpy as np
from numpy.typing import NDArray

from energy.alerts.models import Alert
from energy.detection.outline import UNLABELLED, Outline
from households.models import Appliance


def second_labels(appliance: Appliance, start: int, end: int) -> NDArray[np.int8]:
    """A label for each second of a period."""
    return np.full(end - start, UNLABELLED, np.int8)


def label_runs(appliance: Appliance, start: int, end: int) -> tuple[NDArray[np.int64], NDArray[np.int8]]:
    """The same as edges and the label between each pair, which stays small over a year."""
    return np.array([start, end]), np.array([UNLABELLED], np.int8)


def agrees(alert: Alert) -> bool | None:
    """None where the CNN has not labelled the alert's seconds."""
    return None


def alert_outline(appliance: Appliance, rules: Outline) -> Outline:
    """The outline that alerts come from when the CNN is their source. Where it has no labels, the rules stand."""
    return rules
