"""A channel's readings, absences, labels and alerts over any period, in about a bucket a pixel."""

from typing import Any

import numpy as np
from django.urls import reverse

from energy.alerts import wording
from energy.alerts.models import Alert
from energy.dashboard.plots.values import listed
from energy.detection.habits import covered_s
from energy.detection.outline import UNLABELLED, Flag, Label
from energy.history import days
from energy.history.buckets import buckets, even_edges
from energy.history.cnn_labels import compare
from energy.history.periods import recorded
from energy.money.prices import Prices, amount
from energy.series import store
from energy.series.spans import DAY_S, Spans
from households.models import Appliance, Channel

MOST_ALERTS = 300
_LONGEST_PRESENCE_S = 62 * DAY_S  # presence has no rollups


def power_timeline(appliance: Appliance, start: int, end: int, points: int, *, cnn: bool) -> dict[str, Any]:
    edges = even_edges(start, end, points)
    cells = Spans(edges[:-1], edges[1:])
    power = buckets([appliance.pk], edges)[appliance.pk]
    outline = days.outline(appliance.pk, start, end)
    both = compare(appliance.pk, start, end, outline)
    labels = both.cnn if cnn else both.rules

    def touched(spans: Spans) -> list[int]:
        return np.flatnonzero(covered_s(cells, spans)).tolist()

    return {
        "edges": edges.tolist(),
        "min": listed(power.min_w),
        "mean": listed(power.mean_w),
        "max": listed(power.max_w),
        "used": _used(appliance, float(power.energy_wh.sum()), start, end) if power.known_s.any() else None,
        "away": (2 * covered_s(cells, outline.where(Flag.EMPTY)) > cells.lengths_s).tolist(),
        "labels": {label.key: touched(Spans.where(both.edges, labels == label)) for label in Label if label},
        "cnn_labelled": bool((both.cnn != UNLABELLED).any()),
        "disputed": touched(Spans.where(both.edges, both.differs)),
        **_alerts(appliance, start, end),
    }


def presence_timeline(sensor: Channel, start: int, end: int, points: int) -> dict[str, Any]:
    start = max(start, end - _LONGEST_PRESENCE_S)
    edges = even_edges(start, end, points)
    cells = store.trace(sensor.pk, start, end).cells(edges)
    return {
        "edges": edges.tolist(),
        "min": listed(cells["min_w"]),
        "mean": listed(cells["max_w"]),
        "max": listed(cells["max_w"]),
        **_alerts(sensor, start, end),
    }


def _used(appliance: Appliance, energy_wh: float, start: int, end: int) -> str:
    prices = Prices(appliance.household)
    first, last = recorded(appliance) or (start, end)
    cost = prices.of_energy([appliance.pk], max(start, first), min(end, last))[appliance.pk]
    return wording.energy(energy_wh) + ("" if cost is None else f" ({amount(cost, prices.currency or '')})")


def _alerts(channel: Channel, start: int, end: int) -> dict[str, Any]:
    """The longest, where there are too many to draw."""
    found = Alert.objects.filter(channel_id=channel.pk).during(start, end).order_by("-duration_s")
    rows = list(found.values_list("pk", "kind", "start_s", "end_s")[: MOST_ALERTS + 1])
    slug = channel.household.slug
    return {
        "alerts": [
            {"url": reverse("alert", args=[slug, pk]), "kind": Alert.Kind(kind).label, "start": first, "end": last}
            for pk, kind, first, last in rows[:MOST_ALERTS]
        ],
        "more_alerts": len(rows) > MOST_ALERTS,
    }
