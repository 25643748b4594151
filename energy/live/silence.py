"""Alerts for a sender that has gone quiet past its own habit, or a plug that is frozen on one value."""

import time

from django.db import transaction
from django.db.models import Q

from energy.alerts.models import Alert
from energy.live import feeds
from energy.live.models import Feed
from energy.readers.live.cadence import SHORTEST_SILENCE_S
from energy.series.models import Segment
from households.models import Channel

_STARTED_S = int(time.time())
_QUIET_S = 20  # a sender that is still delivering a backlog has not stopped
_OPEN_S = 366 * 86_400  # these alerts end when their sender returns, and not by the clock
_EXTEND_EVERY_S = 60


def check(now_s: int | None = None) -> None:
    now_s = now_s or int(time.time())
    going_on = {alert.channel_id: alert for alert in _going_on(now_s)}
    for feed in feeds.load(pk__in=Feed.objects.filter(Q(fault_s__lte=now_s) | Q(pk__in=going_on))):
        alert = going_on.get(feed.pk)
        if alert is None or now_s - alert.end_s >= _EXTEND_EVERY_S or not _continues(alert, _fault(feed, now_s)):
            _update(feed.pk, now_s)


def _going_on(now_s: int) -> "list[Alert]":
    # A presence sensor that is stuck is found from its readings, not from the clock.
    mine = Q(cause="silent") | Q(channel__appliance__isnull=False)
    return list(Alert.objects.filter(mine, kind=Alert.Kind.SILENT, live_until_s__gt=now_s).order_by())


def _fault(feed: feeds.State, now_s: int) -> tuple[str, int, int] | None:
    """Its cause, its start and when it fell due."""
    if feed.fault_s is None:
        return None
    if feed.silent_s is not None and feed.silent_s <= now_s:
        return "silent", feed.last_ms // 1000, feed.silent_s
    if feed.frozen_s is not None:
        return "stuck", feed.changed_ms // 1000, feed.changed_ms // 1000 + feeds.FROZEN_S
    return None


def _continues(alert: Alert, fault: tuple[str, int, int] | None) -> bool:
    return fault is not None and fault[0] == alert.cause and fault[1] <= alert.end_s


@transaction.atomic
def _update(channel_id: int, now_s: int) -> None:
    for household_id in Channel.objects.filter(pk=channel_id).values_list("household_id", flat=True):
        feeds.locked_source(household_id)
        (feed,) = feeds.load(pk=channel_id)
        fault = _fault(feed, now_s)
        alert = next((alert for alert in _going_on(now_s) if alert.channel_id == channel_id), None)
        if alert and _continues(alert, fault):
            _extend(alert, now_s, now_s + _OPEN_S)
        elif alert:
            _end(alert, feed, now_s)
        elif fault and _given_a_chance(feed, fault[0], now_s):
            cause, start_s, due_s = fault
            Alert.objects.create(
                household_id=household_id,
                channel_id=channel_id,
                kind=Alert.Kind.SILENT,
                cause=cause,
                start_s=start_s,
                end_s=now_s,
                due_s=due_s,
                duration_s=now_s - start_s,
                live_until_s=now_s + _OPEN_S,
                peak_w=feed.last_value if cause == "stuck" else None,
            )


def _given_a_chance(feed: feeds.State, cause: str, now_s: int) -> bool:
    """While the site was down, nothing could be heard."""
    if cause == "stuck":
        return True
    if feed.heard_s < _STARTED_S and feed.silent_s is not None:
        return now_s - _STARTED_S >= max(SHORTEST_SILENCE_S, feed.silent_s - feed.last_ms // 1000)
    return now_s - feed.heard_s >= _QUIET_S


def _end(alert: Alert, feed: feeds.State, now_s: int) -> None:
    end_s = min(feed.changed_ms, feed.last_ms) // 1000 if alert.cause == "stuck" else feed.last_ms // 1000
    if alert.cause == "silent":
        since = Segment.objects.filter(channel_id=feed.pk, until_s__gt=alert.start_s, first_ms__gte=alert.due_s * 1000)
        end_s = min([end_s, *(first_ms // 1000 for first_ms in since.values_list("first_ms", flat=True))])
    if end_s <= alert.start_s:
        end_s = feed.last_ms // 1000 if alert.cause == "stuck" else now_s
    _extend(alert, min(max(end_s, alert.start_s + 1), now_s), now_s)


def _extend(alert: Alert, end_s: int, live_until_s: int) -> None:
    Alert.objects.filter(pk=alert.pk).update(end_s=end_s, duration_s=end_s - alert.start_s, live_until_s=live_until_s)
