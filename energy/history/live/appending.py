"""Storing a feed's next readings in as few pages of the database as can be.

Each page that a write changes goes to the disk whole, and a new row changes its table's page and each index's. So
readings that come in order join their feed's latest segment, and that segment and its stale mark are made to reach a
few minutes ahead, which spares later writes the indexes and the mark.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet

from energy.history.live import feeds
from energy.history.live.compaction import DAY_MS, MARGIN_S
from energy.history.models import Feed
from energy.series import rows
from energy.series.codec import Packed, pack, unpack
from energy.series.models import Segment, Stale
from energy.series.tracing import Points
from households.models import Appliance, Channel

_AHEAD_S = 300
_MOST_READINGS = 300  # in a segment that still grows, which keeps it within a page

Heard = list[tuple[int, int, int]]


def rounded_up(end_s: int, appliance_id: int) -> int:
    """The end of a period, moved on to one that the next writes share. Appliances differ, to spread the new rows."""
    return end_s + (appliance_id * 7 - end_s) % _AHEAD_S


class LatestSegments:
    """Those of a household's feeds. Use it under `feeds.locked_source`."""

    def __init__(self, household_id: int, source_id: int, since_s: int) -> None:
        found = rows.select(_latest, household_id, since_s)
        self._found = {row[0]: row[2:] for row in found if row[1] == source_id}
        self._changed: list[tuple[Any, ...]] = []

    def extend(self, channel_id: int, later: Points, until_s: int) -> bool:
        """Add readings that are later than all of the feed's, if they fit its latest segment."""
        if channel_id not in self._found:
            return False
        pk, reached_s, *fields = self._found[channel_id]
        old = Packed(*fields)
        if reached_s < until_s or old.timing != later.timing or old.first_ms // DAY_MS != later.at_ms[-1] // DAY_MS:
            return False
        before = unpack(old)
        at_ms, values = np.concatenate([before.at_ms, later.at_ms]), np.concatenate([before.values, later.values])
        (new,) = pack(Points(later.timing, at_ms, values), quick=True)
        self._changed.append((new.last_ms, new.count, new.codec, new.data, pk))
        return True

    def save(self) -> None:
        rows.update(Segment, ("last_ms", "count", "codec", "data"), self._changed)


def _latest(household_id: int, since_s: int) -> QuerySet[Any, Any]:
    recent = Segment.objects.filter(channel__household=household_id).filter(until_s__gte=since_s)
    latest = recent.filter(count__lt=_MOST_READINGS).filter(last_ms=F("channel__feed__last_ms")).order_by("pk")
    return latest.values_list("channel_id", "source_id", "pk", "until_s", *Packed._fields)


def unmarked(household_id: int, periods: dict[int, tuple[int, int]]) -> dict[int, tuple[int, int]]:
    """Of these periods, by appliance, those that no live mark covers yet. `mark_unseen` makes that safe."""
    if not periods:
        return {}
    covered = {
        pk
        for pk, start_s, end_s in rows.select(_marks, household_id, min(end for _, end in periods.values()))
        if pk in periods and start_s <= periods[pk][0] and periods[pk][1] <= end_s
    }
    return {pk: period for pk, period in periods.items() if pk not in covered}


def _marks(household_id: int, end_s: int) -> QuerySet[Any, Any]:
    marks = Stale.objects.filter(appliance__household=household_id, end_s__gte=end_s, cause=Stale.Cause.LIVE)
    return marks.values_list("appliance_id", "start_s", "end_s")


def heard(appliance_id: int, stale: Sequence[Any]) -> Heard:
    """How far an appliance's feeds have come. A refresh asks before it reads their segments."""
    if all(row.cause != Stale.Cause.LIVE for row in stale):
        return []
    return rows.select(_heard, appliance_id)


def _heard(appliance_id: int) -> QuerySet[Any, Any]:
    merged = Channel.objects.filter(Q(pk=appliance_id) | Q(merged_into=appliance_id))
    return Feed.objects.filter(pk__in=merged.values("pk")).values_list("pk", "count", "last_ms")


def mark_unseen(appliance: Appliance, stale: Sequence[Any], before: Heard) -> None:
    """Mark again what came since `before`, as its writes relied on these marks. Call it first in their deletion."""
    if not before:
        return
    feeds.locked_source(appliance.household_id)
    if passed := set(before) - set(heard(appliance.pk, stale)):
        start_s = min(last_ms for _, _, last_ms in passed) // 1000 - MARGIN_S
        end_s = max(row.end_s for row in stale if row.cause == Stale.Cause.LIVE)
        if start_s < end_s:
            Stale.objects.create(appliance=appliance, start_s=start_s, end_s=end_s, cause=Stale.Cause.LIVE)
