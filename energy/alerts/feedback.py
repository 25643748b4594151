"""What a resident can do with an alert."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from energy.alerts.models import AlertQuerySet


def acknowledge(alerts: AlertQuerySet, user: Any) -> int:
    by = user if user and user.is_authenticated else None
    return alerts.filter(acknowledged_at=None).update(acknowledged_at=timezone.now(), acknowledged_by=by)


def mark_normal(alerts: AlertQuerySet, user: Any) -> None:
    alerts.update(normal=True)
    acknowledge(alerts, user)


def snooze(alerts: AlertQuerySet, until: datetime) -> None:
    alerts.update(snoozed_until=until)


def reopen(alerts: AlertQuerySet) -> None:
    alerts.update(acknowledged_at=None, acknowledged_by=None, snoozed_until=None, normal=False)
