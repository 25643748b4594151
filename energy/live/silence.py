"""Alerts for a sender that has gone quiet past its own habit, or a plug that is frozen on one value."""

import time

import numpy as np
from django.db import transaction
from django.db.models import F

from energy.alerts.models import Alert, AlertQuerySet
from energy.history.live import feeds
from energy.history.live.checks import feeds_of
from energy.history.live.compaction import compact
from energy.history.models import Feed
from energy.live import uptime
from energy.readers.live.cadence import SHORTEST_SILENCE_S
from energy.series import store
from energy.series.spans import DAY_S
from households.models import Channel
from households.roles import Role

_QUIET_S = 20  # a sender that is still delivering a backlog has not stopped
_UNTIL_RETURN_S = 366 * DAY_S  # these alerts end when their sender returns, and not by the clock
_EXTEND_EVERY_S = 60, 900  # at first, and once it has lasted for hours
_FEEDS_A_RUN = 100
_DUSK_W = 100  # many inverters switch off with the sun

_started_s = int(time.time())


def begin_grace() -> None:
    """Count from now, as at a start: when the clock steps forward, no sender has had that time to be heard."""
    global _started_s
    _started_s = int(time.time())


def check() -> None:
    """Raise, extend and end these alerts."""
    now_s = int(time.time())
    quiet = Feed.objects.filter(
        needs_retiming=True, heard_s__lte=now_s - _QUIET_S, uncompacted_from_ms__gt=1000 * (now_s - DAY_S)
    )
    for pk in quiet.values_list("pk", flat=True)[:_FEEDS_A_RUN]:
        compact(pk)  # which finds the habit that its silence is judged by
    ongoing = {alert.channel_id: alert for alert in _ongoing(now_s)}
    going_on = []
    for pk in {*ongoing, *Feed.objects.filter(fault_s__lte=now_s).values_list("pk", flat=True)}:
        alert, feed = ongoing.get(pk), feeds.of_channel(pk)
        if feed is None:
            continue
        fault = _fault(feed, now_s)
        if alert is None and not (fault and _grace_is_over(feed, fault[0], now_s)):
            continue
        if alert and _continues(alert, fault):
            going_on.append(alert)
        else:
            _update(pk, now_s)
    if any(now_s - alert.end_s >= np.clip(alert.duration_s / 20, *_EXTEND_EVERY_S) for alert in going_on):
        extended = _ongoing(now_s).filter(pk__in=[alert.pk for alert in going_on], end_s__lt=now_s)
        extended.update(end_s=now_s, duration_s=now_s - F("start_s"), live_until_s=now_s + _UNTIL_RETURN_S)


def is_silent(feed: feeds.FeedState, now_s: int) -> bool:
    return feed.silent_s is not None and feed.silent_s <= now_s and not (feed.only_counts or _may_be_quiet(feed))


def _ongoing(now_s: int) -> AlertQuerySet:
    return Alert.objects.filter(
        kind=Alert.Kind.SILENT, cause__in=["silent", "stuck"], live_until_s__gt=now_s
    ).order_by()


def _fault(feed: feeds.FeedState, now_s: int) -> tuple[str, int, int] | None:
    """The cause of a feed's present fault, its start and when it fell due."""
    if feed.fault_s is None or _may_be_quiet(feed):
        return None
    if feed.silent_s is not None and feed.silent_s <= now_s:
        return "silent", feed.last_ms // 1000, feed.silent_s
    if feed.stuck_s is not None:
        return "stuck", feed.changed_ms // 1000, feed.changed_ms // 1000 + feeds.STUCK_AFTER_S
    return None


def _may_be_quiet(feed: feeds.FeedState) -> bool:
    """True for a channel that is not counted, solar at dusk, and one whose merged duplicate has taken over."""
    if not feed.is_power:
        return False
    if feed.role in (None, Role.IGNORED) or (feed.role == Role.SOLAR and abs(feed.last_value or 0) < _DUSK_W):
        return True
    return feeds_of([feed.appliance_id]).filter(heard_s__gt=feed.heard_s).exists()


def _continues(alert: Alert, fault: tuple[str, int, int] | None) -> bool:
    return fault is not None and fault[0] == alert.cause and fault[1] <= alert.end_s


@transaction.atomic
def _update(channel_id: int, now_s: int) -> None:
    for household_id in Channel.objects.filter(pk=channel_id).values_list("household_id", flat=True):
        feeds.locked_source(household_id)
        if (feed := feeds.of_channel(channel_id)) is None:
            return
        fault = _fault(feed, now_s)
        alert = _ongoing(now_s).filter(channel_id=channel_id).first()
        if alert and not _continues(alert, fault):
            _end(alert, feed, now_s)
        elif not alert and fault and _grace_is_over(feed, fault[0], now_s):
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
                live_until_s=now_s + _UNTIL_RETURN_S,
                peak_w=feed.last_value if cause == "stuck" else None,
            )


def _grace_is_over(feed: feeds.FeedState, cause: str, now_s: int) -> bool:
    """Whether the sender has had time to be heard, since the last start or outage and since its last delivery."""
    if cause == "stuck":
        return True
    since_s = max(_started_s, uptime.back_since(feed.transport, now_s))
    if feed.heard_s < since_s and feed.silent_s is not None:
        return now_s - since_s >= max(SHORTEST_SILENCE_S, feed.silent_s - feed.last_ms // 1000)
    return now_s - feed.heard_s >= _QUIET_S


def _end(alert: Alert, feed: feeds.FeedState, now_s: int) -> None:
    if alert.cause == "stuck":
        end_s = (feed.changed_ms if feed.changed_ms // 1000 > alert.start_s else feed.last_ms) // 1000
    else:
        since = store.trace(feed.pk, min(alert.due_s, now_s), now_s + 1)
        end_s = int(since.where(since.known).start.min(initial=now_s))
    end_s = max(end_s, alert.start_s + 1)
    Alert.objects.filter(pk=alert.pk).update(end_s=end_s, duration_s=end_s - alert.start_s, live_until_s=now_s)
