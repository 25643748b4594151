"""The CNN's labels as the rest of the product reads them: stored ones, and those that no worker has made yet."""

from collections.abc import Collection

import numpy as np

from energy.alerts.models import Alert
from energy.detection.cnn.comparison import RUN, Comparison, runs_of
from energy.detection.mending import mended, reflagged
from energy.detection.outline import Flag, Label, Outline
from energy.detection.thresholds import Thresholds
from energy.history import days, profiles
from energy.history.cnn_labelling import (
    days_affected,
    detector_of,
    fine_days,
    label_days,
    unlabelled_days,
    version_in_use,
)
from energy.series import store
from energy.series.codec import zstd
from energy.series.spans import DAY_S
from households.models import Appliance
from households.roles import Role

# An overload's label hides a vacancy's, so it is no evidence against one.
_LABELS_OF_ALERT: dict[str, tuple[Label, ...]] = {
    Alert.Kind.OVERLOAD: (Label.OVERLOAD,),
    Alert.Kind.OVERRUN: (Label.OVERLOAD,),
    Alert.Kind.VACANCY: (Label.VACANCY, Label.OVERLOAD),
}


def compare(appliance: Appliance, start: int, end: int, rules: Outline | None = None, *, fill: bool) -> Comparison:
    """Both sets of labels over a period. With `fill`, the latest few days that lack the CNN's are labelled now."""
    waiting = _waiting(appliance, start, end)[-store.WINDOW_DAYS - 1 :] if fill else []
    rules = rules or days.outline(appliance.pk, start, end)
    return _compared(appliance, rules, start, end, waiting, profiles.thresholds(appliance))


def agrees(alert: Alert) -> bool | None:
    """None where the CNN cannot label the alert's seconds, or no label speaks of such an alert."""
    if alert.kind not in _LABELS_OF_ALERT or alert.end_s <= alert.start_s:
        return None
    both = compare(alert.channel.appliance, alert.start_s, alert.end_s, fill=True)
    return both.agrees_on(_LABELS_OF_ALERT[alert.kind])


def alert_outline(appliance: Appliance, rules: Outline, limits: Thresholds, changed: Collection[int]) -> Outline:
    """The outline that alerts come from: the rules', with the CNN's labels if it is the source, less sensor glitches.

    `changed` has the days whose readings or settings are not yet those that stored labels were made from.
    """
    if appliance.role != Role.APPLIANCE:
        return rules
    if appliance.alert_source == Appliance.AlertSource.CNN:
        due = {*_waiting(appliance, rules.start, rules.end), *days_affected(min(changed), max(changed), limits)}
        due &= {*store.days_in(rules.where(Flag.KNOWN) - rules.where(Flag.AVERAGED))}
        both = _compared(appliance, rules, rules.start, rules.end, due, limits)
        rules = reflagged(rules, both.conditions(rules))
    return mended(rules, limits)


def _waiting(appliance: Appliance, start: int, end: int) -> list[int]:
    unlabelled = unlabelled_days(appliance).filter(day__range=(start // DAY_S, (end - 1) // DAY_S))
    return sorted(unlabelled.values_list("day", flat=True))


def _compared(
    appliance: Appliance, rules: Outline, start: int, end: int, due: Collection[int], limits: Thresholds
) -> Comparison:
    """From the stored labels, but for the days that are `due`, which are labelled under `limits`."""
    rows = appliance.cnn_days.filter(day__range=(start // DAY_S, (end - 1) // DAY_S))
    rows = rows.filter(day__in=fine_days().filter(appliance=appliance).values("day"))
    runs = {day: np.frombuffer(zstd.decompress(packed), RUN) for day, packed in rows.values_list("day", "runs")}
    if due:
        for part in label_days(appliance, detector_of(appliance, version_in_use(appliance)), limits, due):
            by_rules = rules.second_labels(part.start, part.end)
            runs |= {day: runs_of(part.labels[today], by_rules[today]) for day, today in part.days()}
    return Comparison.of([(day * DAY_S, runs[day]) for day in sorted(runs)], rules, start, end)
