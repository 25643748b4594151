"""What other packages can ask of the notifications."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from energy.notifications.announcing import active_subscriptions
from energy.notifications.models import Delivery, Subscription
from households.models import Household
from households.times import second_of


@dataclass(frozen=True)
class Notice:
    """A message that is not an alert. `url` is a path on this site."""

    subject: str
    text: str
    url: str
    urgent: bool = False
    data: dict[str, Any] = field(default_factory=dict)


def tell(
    household: Household,
    event: Delivery.Event,
    key: str,
    notice: Notice,
    *,
    until: datetime,
    user_ids: Collection[int] | None = None,
) -> QuerySet[Delivery]:
    """Tell the household's residents, or only these, once for each event and key. It is not sent after `until`."""
    now, listening = timezone.now(), active_subscriptions().filter(household=household).exclude(user=None)
    if user_ids is not None:
        listening = listening.filter(user__in=user_ids)
    elif not notice.urgent:
        listening = listening.filter(urgent_only=False)
    about = {"event": event, "key": key, "notice": asdict(notice), "at_s": second_of(now), "expires_at": until}
    rows = [Delivery(subscription=subscription, due_at=now, **about) for subscription in listening]
    Delivery.objects.bulk_create(rows, ignore_conflicts=True)
    return Delivery.objects.filter(subscription__household=household, event=event, key=key)


def follow(household: Household, medium: str) -> None:
    """Have a medium sent each of the household's live alerts and all-clears, on no resident's behalf."""
    Subscription.objects.get_or_create(household=household, user=None, medium=medium, defaults={"weekly": False})


def unfollow(household: Household, medium: str) -> None:
    household.subscriptions.filter(user=None, medium=medium).delete()
