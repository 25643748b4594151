"""Recording when readings could be received, so that the time between is unknown."""

import time
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, OuterRef, Q, QuerySet, Subquery

from energy.detection import presence
from energy.history.models import Feed
from energy.series import rows
from energy.series.models import Stale
from energy.series.outages import Outage, Transport
from households.models import Appliance

EVERY_S = 2
_LEASE_S = EVERY_S + 1
_PATIENCE_S = 60  # a receiver that stalls for less loses nothing, as its connections queue
_SHORTEST_REST_S, _LONGEST_REST_S = 6, 120
_SHARE_OF_QUIET = 0.2
_UNUSED_REST_S = 900  # where no reading has ever come, no value is held


def receiving(transport: Transport, *, since_s: int | None = None) -> None:
    """Call it every `EVERY_S`. Give `since_s` when receiving has begun again, and before storing what came."""
    if since_s is not None or _is_due(transport, int(time.time())):
        _postpone(transport, since_s)


def _is_due(transport: Transport, now_s: int) -> bool:
    for start_s, certain_s, heard_s in rows.select(_upcoming, transport.value):
        renewed_s = start_s - _LEASE_S
        if renewed_s <= now_s < certain_s - _PATIENCE_S // 2:
            return now_s - max(renewed_s, _heard(heard_s, now_s)) >= _rest_s(heard_s, now_s)
    return True


def _upcoming(transport: int) -> QuerySet[Outage, Any]:
    """With when a reading last came, which shows as well as a renewal that the receiver ran."""
    heard = Feed.objects.filter(transport=OuterRef("transport")).values("transport").annotate(last=Max("heard_s"))
    upcoming = Outage.objects.filter(transport=transport, end_s=None)
    return upcoming.values_list("start_s", "certain_s", Subquery(heard.values("last")))


def _heard(heard_s: int | None, now_s: int) -> int:
    return min(heard_s or 0, now_s)


def _rest_s(heard_s: int | None, now_s: int) -> int:
    """How long a renewal can wait. Each is a synced write, and a crash makes the time since the last one unknown.

    On PostgreSQL only a fresh lease tells a web server that starts that another is running.
    """
    if connection.vendor != "sqlite":
        return 0
    if heard_s is None:
        return _UNUSED_REST_S
    return int(min(max(_SHARE_OF_QUIET * (now_s - _heard(heard_s, now_s)), _SHORTEST_REST_S), _LONGEST_REST_S))


def _postpone(transport: Transport, since_s: int | None = None) -> None:
    now_s = int(time.time())
    heard_s = next((row[2] for row in rows.select(_upcoming, transport.value)), None)
    lease = {"start_s": now_s + _LEASE_S, "certain_s": now_s + _LEASE_S + _rest_s(heard_s, now_s) + _PATIENCE_S}
    with transaction.atomic():
        upcoming = Outage.objects.select_for_update().filter(transport=transport, end_s=None)
        outage, first = upcoming.get_or_create(transport=transport, defaults=lease)
        # A web process may start while another keeps the lease. There is only one subscriber.
        resumed = since_s is not None and (transport != Transport.HTTP or outage.start_s < since_s)
        if not first and (resumed or outage.certain_s <= now_s):
            _end(outage, since_s or now_s)
            Outage.objects.create(transport=transport, **lease)
        elif outage.start_s != lease["start_s"]:
            upcoming.update(**lease)


def receiving_http(*, first: bool = False, last: bool = False) -> None:
    if last:
        _postpone(Transport.HTTP)
    else:
        receiving(Transport.HTTP, since_s=int(time.time()) if first else None)


def back_since(transport: int, now_s: int) -> int:
    """When the last outage ended. While readings by HTTP cannot be stored, that is yet to come."""
    lapsed = any(certain_s <= now_s for _, certain_s, _ in rows.select(_upcoming, transport))
    return now_s if lapsed and transport == Transport.HTTP else min(latest_outage(transport)[1], now_s)


def lost(transport: Transport, at_s: int) -> None:
    """Begin an outage that a receiver has noticed itself."""
    # If the lease ran out long before, the machine was asleep, and only now finds its connection gone.
    renewed = Outage.objects.filter(transport=transport, end_s=None, certain_s__gt=at_s + 1)
    renewed.update(start_s=at_s + 1, certain_s=at_s + 1)


def latest_outage(transport: int) -> tuple[int, int]:
    """The start and end of the last one that is over."""
    return next(iter(rows.select(_latest, transport)), (0, 0))


def _latest(transport: int) -> QuerySet[Outage, tuple[int, int | None]]:
    over = Outage.objects.filter(transport=transport, end_s__isnull=False)
    return over.order_by("-start_s").values_list("start_s", "end_s")[:1]


def _end(outage: Outage, end_s: int) -> None:
    feeds = Feed.objects.filter(transport=outage.transport)
    # A receiver that was late with its lease may have stored readings after it ran out.
    last_heard_s = feeds.filter(heard_s__lt=end_s).aggregate(last=Max("heard_s", default=0))["last"]
    outage.start_s = outage.certain_s = max(min(outage.start_s, end_s), last_heard_s + 1)
    outage.end_s = max(end_s, outage.start_s + 1)
    outage.save()
    live = Q(feed__isnull=False) | Q(merged__feed__isnull=False)
    affected = Appliance.objects.filter(live, household__in=feeds.values("channel__household")).distinct()
    Stale.objects.bulk_create(
        Stale(appliance_id=pk, start_s=outage.start_s - presence.STILLNESS_S, end_s=end_s + 1, cause=Stale.Cause.LIVE)
        for pk in affected.values_list("pk", flat=True)
    )
