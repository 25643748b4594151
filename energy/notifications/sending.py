"""Sending the deliveries that are due, with quiet hours and retries."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from energy.notifications.announcing import active_subscriptions, announce_alerts
from energy.notifications.media import media
from energy.notifications.message import compose
from energy.notifications.models import Delivery, Subscription
from energy.series import rows
from households.refusal import Refusal

log = logging.getLogger(__name__)

RETRY_AFTER = [timedelta(seconds=seconds) for seconds in (15, 60, 300, 1800, 7200, 21_600)]
_LEASE = timedelta(minutes=2)
_AT_ONCE = 8

# Sending has threads of its own, so that a slow receiver holds up neither the live watch nor other messages.
_senders = ThreadPoolExecutor(_AT_ONCE)
_free = threading.BoundedSemaphore(_AT_ONCE * 4)


def notify() -> None:
    now = timezone.now()
    announce_alerts(now)
    for pk in due(now):
        if not _free.acquire(blocking=False):
            break
        _senders.submit(_in_thread, pk)


def _any_waiting() -> QuerySet[Delivery, tuple[int]]:
    return Delivery.objects.filter(state=Delivery.State.WAITING.value).order_by().values_list("pk")[:1]


def due(now: datetime) -> list[int]:
    if not rows.select(_any_waiting):
        return []
    waiting = Delivery.objects.filter(state=Delivery.State.WAITING, due_at__lte=now)
    return list(waiting.order_by("attempts", "pk").values_list("pk", flat=True)[: _AT_ONCE * 4])


def _in_thread(pk: int) -> None:
    try:
        send(pk, timezone.now())
    except Exception:
        log.exception("Delivery %s failed", pk)
    finally:
        connection.close()
        _free.release()


def send(pk: int, now: datetime) -> None:
    row = Delivery.objects.filter(pk=pk, state=Delivery.State.WAITING)
    if not row.filter(due_at__lte=now).update(due_at=now + _LEASE, attempts=F("attempts") + 1):
        return
    delivery = row.select_related("subscription__household", "subscription__user", "alert__channel").get()
    subscription, tried = delivery.subscription, delivery.attempts - 1
    if tried > len(RETRY_AFTER):
        row.update(state=Delivery.State.FAILED, error=delivery.error or "It could not be sent. The log has more.")
        return
    expired = delivery.expires_at is not None and delivery.expires_at <= now
    message = compose(delivery) if not expired and active_subscriptions().filter(pk=subscription.pk).exists() else None
    if message is None:
        row.update(state=Delivery.State.DROPPED)
        return
    is_test = delivery.event == Delivery.Event.TEST
    alert = delivery.current_alert if delivery.event == Delivery.Event.ALERT else None
    snoozed_until = alert.snoozed_until if alert else None
    held_until = None if message.urgent or is_test else quiet_ends(subscription, now)
    if held_until := snoozed_until if snoozed_until and snoozed_until > now else held_until:
        row.update(due_at=held_until, attempts=tried, subject=message.subject[:300])
        return
    try:
        media()[subscription.medium].send(subscription, message)
    except Refusal as failure:
        again = None if is_test or tried == len(RETRY_AFTER) else RETRY_AFTER[tried]
        outcome = {"due_at": now + again} if again else {"state": Delivery.State.FAILED}
        row.update(error=str(failure)[:300], subject=message.subject[:300], **outcome)
    else:
        row.update(state=Delivery.State.SENT, sent_at=now, error="", subject=message.subject[:300])


def quiet_ends(subscription: Subscription, now: datetime) -> datetime | None:
    """When the quiet hours that `now` lies in end, if it lies in any."""
    start, end = subscription.quiet_from, subscription.quiet_until
    if start is None or end is None:
        return None
    local = now.astimezone(subscription.household.zone)
    clock = local.time()
    if not (start <= clock < end if start <= end else clock >= start or clock < end):
        return None
    return datetime.combine(local.date() + timedelta(clock >= end), end, local.tzinfo)
