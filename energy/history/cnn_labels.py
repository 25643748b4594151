"""The CNN's stored labels, as the rest of the product reads them. Nothing here imports TensorFlow."""

import numpy as np
from numpy.typing import NDArray

from energy.alerts.models import Alert
from energy.detection.cnn.comparison import RUN, Comparison
from energy.detection.outline import UNLABELLED, Flag, Label, Outline
from energy.detection.rules import outline_of
from energy.history import days
from energy.history.models import LabelledDay
from energy.series import store
from energy.series.codec import zstd
from energy.series.spans import DAY_S
from households.models import Appliance

# An overload's label hides a vacancy's, so it is no evidence against one.
_LABELS_OF_ALERT: dict[str, tuple[Label, ...]] = {
    Alert.Kind.OVERLOAD: (Label.OVERLOAD,),
    Alert.Kind.OVERRUN: (Label.OVERLOAD,),
    Alert.Kind.VACANCY: (Label.VACANCY, Label.OVERLOAD),
}


def compare(appliance_id: int, start: int, end: int, rules: Outline | None = None) -> Comparison:
    """Both sets of labels over a period."""
    rows = LabelledDay.objects.filter(appliance_id=appliance_id, day__range=(start // DAY_S, (end - 1) // DAY_S))
    stored = [
        (day * DAY_S, np.frombuffer(zstd.decompress(runs), RUN))
        for day, runs in rows.order_by("day").values_list("day", "runs")
    ]
    return Comparison.of(stored, rules or days.outline(appliance_id, start, end), start, end)


def second_labels(appliance: Appliance, start: int, end: int) -> NDArray[np.int8]:
    """A label for each second of a period."""
    edges, labels = label_runs(appliance, start, end)
    return np.repeat(labels, np.diff(edges))


def label_runs(appliance: Appliance, start: int, end: int) -> tuple[NDArray[np.int64], NDArray[np.int8]]:
    """The same as edges and the label between each pair, which stays small over a year."""
    if not LabelledDay.objects.filter(appliance=appliance).exists():
        return np.array([start, end]), np.array([UNLABELLED], np.int8)
    both = compare(appliance.pk, start, end)
    starts = np.flatnonzero(np.append(True, both.cnn[1:] != both.cnn[:-1]))
    return np.append(both.edges[starts], end), both.cnn[starts]


def agrees(alert: Alert) -> bool | None:
    """None where the CNN has not labelled the alert's seconds, or no label speaks of such an alert."""
    if alert.kind not in _LABELS_OF_ALERT or alert.end_s <= alert.start_s:
        return None
    return compare(alert.channel_id, alert.start_s, alert.end_s).agrees_on(_LABELS_OF_ALERT[alert.kind])


def alert_outline(appliance: Appliance, rules: Outline) -> Outline:
    """The outline that alerts come from when the CNN is their source. Where it has no labels, the rules stand."""
    both = compare(appliance.pk, rules.start, rules.end, rules)
    if not both.differs.any():
        return rules
    conditions = both.conditions(rules)
    parts = [
        outline_of(store.trace(appliance.pk, start, end), conditions, np.arange(start, end, DAY_S) + DAY_S)
        for start, end in store.windows(store.days_in(conditions[Flag.KNOWN]))
    ]
    return Outline.joined(parts, rules.start, rules.end)
