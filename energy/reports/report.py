"""The report that the command, the API and the pages share."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from django.utils import timezone

from energy.alerts import wording
from energy.alerts.models import Alert
from energy.detection.outline import Label
from energy.history import days
from energy.history.buckets import Buckets, buckets
from energy.history.periods import recorded
from energy.history.watching import Watch, watched
from energy.money import savings, totals
from energy.money.prices import Prices
from energy.reports.difference.explaining import differences
from energy.reports.forecast import forecast
from households.models import Appliance, Household
from households.roles import Role
from households.times import instant

_COLUMNS = {
    "appliances": [
        *("id", "name", "kind", "energy_wh", "export_wh", "cost", "peak_w", "coverage"),
        *(f"{label.key}_seconds" for label in Label),
        *("role", "estimated"),
    ],
    "alerts": [
        *("id", "appliance", "kind", "start", "end", "duration_s", "peak_w", "energy_wh", "cost", "limit"),
        *("urgent", "acknowledged", "reason", "state", "yearly_wh", "yearly_cost", "estimated"),
    ],
}


def report(household: Household, period: tuple[int, int] | None, watch: Watch | None = None) -> dict[str, Any]:
    """`period` is None where there are no readings to give one. `watch` spares working that out again."""
    start, end = period or (0, 0)
    appliances = list(Appliance.with_estimates.filter(household=household))
    first, last = recorded(household) or (0, 0)
    known = max(start, first), min(end, last)
    alerts = Alert.objects.filter(channel__household=household).during(start, end).for_wording()
    ids, prices = [appliance.pk for appliance in appliances], Prices(household)
    found = buckets(ids, np.array(known))
    costs = prices.by_appliance(ids, *known, found)
    watch = watch or (watched_so_far(household, start, end) if period else Watch())
    rows = []
    for appliance in appliances:
        total = found[appliance.pk]
        known_s, priced = total.known_s[0], costs[appliance.pk] if _has_cost(appliance) else None
        seconds = days.outline(appliance.pk, *known).label_seconds(*known) if known_s else [0] * len(Label)
        rows.append(
            {
                "id": appliance.pk,
                "name": appliance.name,
                "kind": appliance.kind,
                "role": appliance.role,
                "estimated": appliance.estimated,
                "energy_wh": round(float(total.energy_wh[0]), 3) if known_s else None,
                "export_wh": round(float(total.export_wh[0]), 3) if known_s else None,
                "cost": priced and priced.cost,
                "priced_cost": priced and priced.priced_cost,
                "unpriced_wh": priced and priced.unpriced_wh,
                "peak_w": round(float(total.max_w[0]), 2) if known_s else None,
                "coverage": round(float(known_s) / (end - start), 6) if known_s else 0.0,
                "seconds": {label.key: seconds[label] for label in Label},
            }
        )
    return {
        "household": household.name,
        "from": instant(start, household.zone).isoformat() if period else None,
        "to": instant(end, household.zone).isoformat() if period else None,
        "currency": prices.currency,
        "appliances": rows,
        "alerts": _alerts_within(
            household, prices, list(alerts.order_by("start_s", "channel__name", "kind")), start, end
        ),
        **_whole_household(appliances, prices, found, *known, open_ended=end >= last),
        "differences": differences(appliances, prices, (start, end), (first, last)),
        "watched": {
            "checked": watch.checked,
            "gaps": [{"what": gap.what, "why": gap.why, "help": gap.help} for gap in watch.gaps],
        },
    }


def watched_so_far(household: Household, start: int, end: int) -> Watch:
    """Time that is still to come is not missing."""
    return watched(household, start, max(min(end, int(time.time())), start + 1))


def _has_cost(channel: Appliance) -> bool:
    """Solar and a battery are not consumers, and what is not counted is not charged for."""
    return channel.role in (Role.GRID, Role.HOME, Role.APPLIANCE)


def _whole_household(
    appliances: list[Appliance], prices: Prices, found: dict[int, Buckets], start: int, end: int, *, open_ended: bool
) -> dict[str, Any]:
    """Over the part of the period that has readings, or looking back from its end."""
    if start >= end:
        return dict.fromkeys(("total", "bill", "forecast", "weeks", "always_on")) | {"savings": []}
    always_on = savings.always_on(appliances, prices, end)
    return {
        "total": totals.total(appliances, prices, start, end, found),
        "bill": totals.total(appliances, prices, totals.bill_period(prices, end - 1)[0], end),
        "forecast": forecast(appliances, prices, end) if open_ended else None,
        "weeks": totals.weeks(appliances, prices, end),
        "always_on": always_on,
        "savings": savings.savings(appliances, prices, end, always_on["power_w"] if always_on else None),
    }


def _alerts_within(
    household: Household, prices: Prices, alerts: list[Alert], start: int, end: int
) -> list[dict[str, Any]]:
    """Each alert whole, with the part of it that lies in the period."""
    parts = prices.by_alert(alerts, start, end) if alerts else []
    return [
        entry | {"period_energy_wh": part.total_wh, "period_cost": part.cost}
        for entry, part in zip(alert_entries(household, alerts), parts, strict=True)
    ]


def alert_entries(household: Household, alerts: Sequence[Alert]) -> list[dict[str, Any]]:
    prices = Prices(household)
    return [_alert_entry(alert, cost, prices) for alert, cost in zip(alerts, prices.of_alerts(alerts), strict=True)]


def _alert_entry(alert: Alert, cost: float | None, prices: Prices) -> dict[str, Any]:
    zone = prices.zone
    return {
        "id": alert.pk,
        "appliance": alert.channel.name,
        "kind": alert.kind,
        "start": instant(alert.start_s, zone).isoformat(),
        "end": None if alert.ongoing else instant(alert.end_s, zone).isoformat(),
        "duration_s": alert.duration_s,
        "peak_w": alert.peak_w,
        "energy_wh": alert.energy_wh,
        "cost": cost,
        "yearly_wh": alert.yearly_wh and round(alert.yearly_wh),
        "yearly_cost": prices.of_a_year(alert),
        "limit": alert.limit,
        "urgent": alert.urgent,
        "estimated": alert.estimated,
        "acknowledged": alert.acknowledged_at is not None,
        "state": _state(alert),
        "headline": wording.headline(alert),
        "reason": wording.reason(alert),
    }


def _state(alert: Alert) -> str:
    if alert.normal or alert.acknowledged_at:
        return "normal" if alert.normal else "acknowledged"
    return "snoozed" if alert.snoozed_until and alert.snoozed_until > timezone.now() else "open"


def table(body: dict[str, Any], name: str) -> Iterator[list[Any]]:
    """A report's appliances or alerts as rows under a header."""
    yield _COLUMNS[name]
    for entry in body[name]:
        flat = entry | {f"{label}_seconds": count for label, count in entry.get("seconds", {}).items()}
        yield [flat[column] for column in _COLUMNS[name]]
