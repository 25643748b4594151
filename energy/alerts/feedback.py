"""What a resident can do with an alert. Each act is kept as a `Decision`, which outlives the alert's row."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from energy.alerts.models import UNHANDLED, Alert, AlertQuerySet, Decision

_AT_ONCE = 5000


def acknowledge(alerts: AlertQuerySet, user: Any) -> int:
    return _decide(alerts.filter(acknowledged_at=None), acknowledged_at=timezone.now(), acknowledged_by_id=_id(user))


def mark_normal(alerts: AlertQuerySet, user: Any) -> None:
    """It counts as this resident's acknowledgement, since it is they who want no all-clear."""
    _decide(alerts.filter(normal=False), normal=True, acknowledged_at=timezone.now(), acknowledged_by_id=_id(user))


def unmark_normal(alerts: AlertQuerySet) -> None:
    _decide(alerts, normal=False)


def snooze(alerts: AlertQuerySet, until: datetime, user: Any = None) -> None:
    _decide(alerts, snoozed_until=until, snoozed_by_id=_id(user))


def reopen(alerts: AlertQuerySet) -> None:
    _decide(alerts, **UNHANDLED)


def _id(user: Any) -> int | None:
    return user.pk if user and user.is_authenticated else None


@transaction.atomic
def _decide(alerts: AlertQuerySet, **changes: Any) -> int:
    ids = list(alerts.values_list("pk", flat=True))
    for first in range(0, len(ids), _AT_ONCE):
        chosen = Alert.objects.filter(pk__in=ids[first : first + _AT_ONCE])
        chosen.update(**changes)
        Decision.objects.bulk_create(
            Decision(
                household_id=alert.household_id,
                alert_id=alert.pk,
                channel_key=alert.merged_key or alert.channel.key,
                kind=alert.kind,
                start_s=alert.start_s,
                end_s=alert.end_s,
                **alert.handling,
            )
            for alert in chosen.select_related("channel")
        )
    return len(ids)
