"""A channel's readings, absences, labels and alerts over any period, in about a bucket a pixel."""

from typing import Any

import numpy as np
from django.db.models import BigIntegerField, Case, F, Q, When
from django.urls import reverse

from energy.alerts import wording
from energy.alerts.models import Alert
from energy.dashboard.plots.expected import expected
from energy.dashboard.plots.marks import KEYS, marks_of
from energy.dashboard.plots.values import listed
from energy.detection.habits import covered_s
from energy.detection.outline import UNLABELLED, Flag
from energy.history import days
from energy.history.buckets import Buckets, buckets, even_edges
from energy.history.cnn_labels import compare
from energy.history.meter.loads import meter_among
from energy.history.periods import recorded
from energy.money.prices import Prices, amount
from energy.series import store
from energy.series.spans import DAY_S, Seconds, Spans
from households.models import Appliance, Channel
from households.roles import Flow, Role

MOST_ALERTS = 300
_FEEDING: dict[str | None, str] = {Role.SOLAR: "generated", Role.BATTERY: "gave out"}
_LONGEST_PRESENCE_S = 62 * DAY_S  # presence has no rollups


def power_timeline(appliance: Appliance, start: int, end: int, points: int, *, cnn: bool) -> dict[str, Any]:
    edges = even_edges(start, end, points)
    cells = Spans(edges[:-1], edges[1:])
    power = buckets([appliance.pk], edges)[appliance.pk]
    outline = days.outline(appliance.pk, start, end)

    drawn = {
        "edges": edges.tolist(),
        "min": listed(power.min_w),
        "mean": listed(power.mean_w),
        "max": listed(power.max_w),
        "used": _used(appliance, float(power.energy_wh.sum()), start, end) if power.known_s.any() else None,
        "away": (2 * covered_s(cells, outline.where(Flag.EMPTY)) > cells.lengths_s).tolist(),
        **_alerts(appliance, start, end),
    }
    if appliance.estimated:
        return drawn
    if appliance.role != Role.APPLIANCE:
        return drawn | _supply(appliance, edges, power)

    def touched(spans: Spans) -> list[int]:
        return np.flatnonzero(covered_s(cells, spans)).tolist()

    both = compare(appliance, start, end, outline, fill=cnn)
    marks = marks_of(appliance, both.edges, both.cnn if cnn else both.rules)
    return drawn | {
        "labels": {key: touched(Spans.where(both.edges, marks == mark)) for mark, key in KEYS.items() if mark},
        "cnn_labelled": bool((both.cnn != UNLABELLED).any()),
        "disputed": touched(Spans.where(both.edges, both.differs)),
    }


def _supply(channel: Appliance, edges: Seconds, power: Buckets) -> dict[str, Any]:
    """For a meter, panels or a battery. A meter is drawn with its export, and with the expected band."""
    fed_wh = float(power.export_wh.sum())
    drawn: dict[str, Any] = {}
    if channel.role == Role.GRID and channel.flow == Flow.DRAWS:
        alike = {"household": channel.household_id, "role": Role.GRID, "supply": channel.supply, "phase": channel.phase}
        partners = buckets([each.pk for each in Appliance.objects.filter(flow=Flow.FEEDS, **alike)], edges).values()
        if partners:
            means_w = np.array([each.mean_w for each in partners])
            drawn["export"] = listed(np.where(np.isnan(means_w).all(axis=0), np.nan, np.nansum(means_w, axis=0)))
            fed_wh += sum(float(each.export_wh.sum()) for each in partners)
    if meter_among([channel]):
        drawn["expected"] = expected(channel, edges, power.mean_w)
    verb = _FEEDING.get(channel.role, "exported")
    return (
        drawn | {"fed": fed_wh and f"{verb} {wording.energy(fed_wh)}"} | ({"used": None} if channel.only_feeds else {})
    )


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
    own = Q(channel_id=channel.pk)
    if isinstance(channel, Appliance) and meter_among([channel]):
        own |= Q(pk__in=channel.household.alerts.of_whole_home())
    # A drift lasts for months, and would cover the alerts within it. Only its first day is marked.
    marked_until = Case(
        When(kind=Alert.Kind.DRIFT, then=F("start_s") + DAY_S), default="end_s", output_field=BigIntegerField()
    )
    found = Alert.objects.filter(own).during(start, end).annotate(until_s=marked_until).filter(until_s__gt=start)
    rows = list(found.order_by("-duration_s").values_list("pk", "kind", "start_s", "until_s")[: MOST_ALERTS + 1])
    slug = channel.household.slug
    return {
        "alerts": [
            {"url": reverse("alert", args=[slug, pk]), "kind": Alert.Kind(kind).label, "start": first, "end": last}
            for pk, kind, first, last in rows[:MOST_ALERTS]
        ],
        "more_alerts": len(rows) > MOST_ALERTS,
    }
