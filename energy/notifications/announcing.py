"""Deciding what to tell whom. Each decision is a `Delivery` row, and all are safe to make again."""

import uuid
from collections import defaultdict
from datetime import datetime, time, timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from energy.alerts.models import Alert
from energy.history.models import Day
from energy.notifications.models import Delivery, Subscription
from energy.series.rows import select
from energy.series.spans import DAY_S
from households.roles import Role
from households.times import instant, midnight, second_of

# An alert found longer than this after its end is history, however it arrived.
_FRESH_S = 900
_WEEKLY_AT = time(8)


def active_subscriptions() -> QuerySet[Subscription]:
    """Someone who has left a household, or lost their account, hears no more of it."""
    member = Q(user__memberships__household=F("household")) | Q(user__is_superuser=True)
    return Subscription.objects.filter((member & Q(user__is_active=True)) | Q(user=None)).distinct()


def _subscribed_alerts(since_s: int) -> QuerySet[Alert]:
    recent = Alert.objects.filter(live_until_s__gt=since_s).order_by()
    return recent.filter(household__in=Subscription.objects.values("household"))


def _any_subscribed_alert(since_s: int) -> QuerySet[Alert, tuple[int]]:
    return _subscribed_alerts(since_s).values_list("pk")[:1]


def announce_alerts(now: datetime) -> None:
    if not select(_any_subscribed_alert, second_of(now) - DAY_S):
        return
    alerts = [
        alert
        for alert in _subscribed_alerts(second_of(now) - DAY_S)
        if alert.live_until_s and second_of(alert.created_at) < alert.live_until_s + _FRESH_S
    ]
    if not alerts:
        return
    subscriptions, told = defaultdict(list), defaultdict(list)
    for subscription in active_subscriptions().filter(household__in={alert.household_id for alert in alerts}):
        subscriptions[subscription.household_id].append(subscription)
    since = min(alert.start_s for alert in alerts)
    for delivery in Delivery.objects.filter(
        channel__in={alert.channel_id for alert in alerts}, at_s__gte=since - DAY_S
    ):
        told[delivery.subscription_id, delivery.channel_id, delivery.alert_kind].append(delivery)
    rows = []
    for alert in alerts:
        for subscription in subscriptions[alert.household_id]:
            earlier = told[subscription.pk, alert.channel_id, alert.kind]
            same = {d.event: d for d in earlier if d.alert_id == alert.pk or alert.start_s <= d.at_s <= alert.end_s}
            if event := _next_event(alert, subscription, same, now):
                about = {"alert": alert, "channel_id": alert.channel_id, "alert_kind": alert.kind}
                rows.append(
                    Delivery(
                        subscription=subscription, event=event, key=str(alert.pk), at_s=alert.due_s, due_at=now, **about
                    )
                )
    Delivery.objects.bulk_create(rows, ignore_conflicts=True)


def _next_event(alert: Alert, subscription: Subscription, told: dict[str, Delivery], now: datetime) -> str | None:
    over_s = alert.live_until_s or 0
    if (announcement := told.get(Delivery.Event.ALERT)) is None:
        wanted = subscription.is_urgent(alert) or not subscription.urgent_only
        wanted &= second_of(subscription.created_at) < over_s and not _told_by_meter(alert, subscription)
        handled = alert.acknowledged_at or (alert.snoozed_until and alert.snoozed_until > now)
        return Delivery.Event.ALERT if wanted and not handled else None
    if Delivery.Event.CLEAR in told or not subscription.all_clear or over_s > second_of(now):
        return None
    if subscription.user_id and alert.silenced_by(subscription.user_id, instant(over_s)):
        return None
    if announcement.sent_at is None or second_of(announcement.sent_at) >= over_s:
        return None
    return Delivery.Event.CLEAR if alert.kind == Alert.Kind.SILENT or _seen_to_end(alert, now) else None


def _told_by_meter(alert: Alert, subscription: Subscription) -> bool:
    """An estimate's alert takes the place of the meter's for the same load, which may have been sent already."""
    if not alert.estimated or alert.kind == Alert.Kind.STOPPED:
        return False
    return subscription.deliveries.filter(
        state=Delivery.State.SENT,
        channel__appliance__role__in=(Role.GRID, Role.HOME),
        alert_kind__in=(Alert.Kind.UNUSUAL, Alert.Kind.VACANCY),
        at_s__range=(alert.start_s - round(60 * (alert.limit or 0)), alert.end_s),
    ).exists()


def _seen_to_end(alert: Alert, now: datetime) -> bool:
    """A plug or a presence sensor that went silent in the middle of an alert has not shown that it is over."""
    if alert.estimated or alert.of_drifting_appliance:
        return alert.paused
    seen_after = Day.objects.filter(appliance_id=alert.channel_id, day__gte=alert.end_s // DAY_S, end_s__gt=alert.end_s)
    lost_sensors = Alert.objects.filter(
        household_id=alert.household_id,
        channel__sensor__isnull=False,
        cause="silent",
        start_s__range=(alert.start_s, alert.end_s),
        live_until_s__gt=second_of(now),
    )
    return seen_after.exists() and not (alert.kind == Alert.Kind.VACANCY and lost_sensors.exists())


def announce_weeks(now: datetime | None = None) -> None:
    """The summary of Monday to Sunday is due on the next Monday morning, in the household's zone."""
    now, rows = now or timezone.now(), []
    for subscription in active_subscriptions().filter(weekly=True).select_related("household"):
        local = now.astimezone(subscription.household.zone)
        monday = local.date() - timedelta(local.weekday())
        if subscription.created_at < datetime.combine(monday, _WEEKLY_AT, local.tzinfo) <= now:
            end = midnight(monday, subscription.household.zone)
            rows.append(
                Delivery(subscription=subscription, event=Delivery.Event.WEEKLY, key=str(monday), at_s=end, due_at=now)
            )
    Delivery.objects.bulk_create(rows, ignore_conflicts=True)


def announce_test(subscription: Subscription, now: datetime) -> Delivery:
    return subscription.deliveries.create(
        event=Delivery.Event.TEST, key=uuid.uuid4().hex, at_s=second_of(now), due_at=now
    )
