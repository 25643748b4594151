"""Making an appliance's stored alerts equal its episodes, without losing what residents did with them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

from energy.alerts.models import Alert, AlertQuerySet
from energy.detection.episodes import Episode
from energy.series.spans import Spans
from households.models import Appliance

_FEEDBACK = ("acknowledged_at", "acknowledged_by_id", "snoozed_until", "normal")


def detected(appliance: Appliance) -> AlertQuerySet:
    """The alerts that come from readings. A silent plug's comes from the clock."""
    return Alert.objects.filter(channel_id=appliance.pk).exclude(kind=Alert.Kind.SILENT)


def reconcile(appliance: Appliance, stored: AlertQuerySet, episodes: Sequence[Episode], live: Spans) -> None:
    """An episode keeps the row of the first stored alert of its kind that it overlaps. Call it in a transaction."""
    before = list(stored.select_for_update().order_by("start_s"))
    by_kind = {kind: [alert for alert in before if alert.kind == kind] for kind in Alert.Kind.values}
    unclaimed = {alert.pk for alert in before}
    created = []
    for episode in episodes:
        alike = by_kind[episode.kind]
        first = bisect_right(alike, episode.start, key=lambda alert: alert.end_s)
        overlapping = alike[first : bisect_left(alike, episode.end, key=lambda alert: alert.start_s)]
        handled = next((alert for alert in overlapping if alert.acknowledged_at or alert.snoozed_until), None)
        fields = _fields(episode, live) | {name: getattr(handled, name) for name in _FEEDBACK if handled}
        heir = next((alert for alert in overlapping if alert.pk in unclaimed), None)
        if heir is None:
            created.append(Alert(household_id=appliance.household_id, channel_id=appliance.pk, **fields))
            continue
        unclaimed.remove(heir.pk)
        if changes := {name: value for name, value in fields.items() if getattr(heir, name) != value}:
            Alert.objects.filter(pk=heir.pk).update(**changes)
    if unclaimed:
        Alert.objects.filter(pk__in=unclaimed).delete()
    Alert.objects.bulk_create(created)


def _fields(episode: Episode, live: Spans) -> dict[str, Any]:
    return {
        "kind": episode.kind,
        "cause": episode.cause,
        "start_s": episode.start,
        "end_s": episode.end,
        "due_s": episode.due,
        "live_until_s": episode.end + episode.pause_s if live.contain(np.array([episode.end - 1]))[0] else None,
        "duration_s": episode.duration_s,
        "peak_w": round(episode.peak_w, 2),
        "energy_wh": round(episode.energy_wh, 3),
        "limit": episode.limit,
        "urgent": episode.urgent,
    }
