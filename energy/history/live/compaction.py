"""Merging the small segments of live writes into one or two a day.

Each day's cadence is inferred again from all its readings, so the result does not depend on how they arrived.
"""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from numpy.typing import NDArray

from energy.detection import presence
from energy.history.live import counters, feeds
from energy.history.models import Feed
from energy.readers.live.cadence import Cadence, cadence_of, held_cadence
from energy.series.codec import Packed, pack, unpack
from energy.series.models import Segment, Stale
from energy.series.outages import Outage, Transport
from energy.series.spans import DAY_S
from energy.series.tracing import LONGEST_FILL_S, Points, in_order
from households.models import Appliance, Channel

MARGIN_S = LONGEST_FILL_S + 1
DAY_MS = DAY_S * 1000
_READINGS_FOR_CADENCE = 500  # readings; a day with fewer is timed together with its neighbours
_NEIGHBOURS = 14  # segments on each side

Stamps = NDArray[np.int64]
Values = NDArray[np.float32]


def packed_by(cadence: Cadence, at_ms: Stamps, values: Values, *, quick: bool = True) -> Iterator[Packed]:
    for timing, chosen in cadence.parts(values):
        yield from pack(Points(timing, at_ms[chosen], values[chosen]), quick=quick)


def compact(channel_id: int) -> None:
    """Compact a feed, with a transaction for each day so that writes are not held up and a crash loses no work."""
    channel = Channel.objects.select_related("appliance").filter(pk=channel_id).first()
    while channel and _compact_next_day(channel):
        pass


def retime(household_id: int, appliance_ids: Sequence[int] | None = None, since_s: int = 0) -> None:
    """Compact the feeds whose latest readings do not fit their cadence, of these appliances and all sensors."""
    waiting = Feed.objects.filter(
        channel__household_id=household_id, needs_retiming=True, uncompacted_from_ms__gte=since_s * 1000
    )
    for pk, appliance_id, merged_into in waiting.values_list("pk", "channel__appliance", "channel__merged_into"):
        if appliance_ids is None or appliance_id is None or (merged_into or pk) in appliance_ids:
            compact(pk)


@transaction.atomic
def _compact_next_day(channel: Channel) -> bool:
    source_id = feeds.locked_source(channel.household_id)
    feed = feeds.of_channel(channel.pk)
    if feed is None or feed.uncompacted_from_ms is None or feed.uncompacted_until_ms is None:
        return False
    days = _FeedDays(channel, source_id, feed)
    if feed.counter and (changed := counters.convert(channel)):
        days.mark(*changed)
    before_ms, after_ms = days.rewrite(feed.uncompacted_from_ms // DAY_MS, uncompacted=True)
    for stamp_ms in (before_ms, after_ms):
        if stamp_ms is not None and days.count(stamp_ms // DAY_MS) < _READINGS_FOR_CADENCE:
            days.rewrite(stamp_ms // DAY_MS, uncompacted=False)
    if after_ms is not None and after_ms <= feed.uncompacted_until_ms:
        feed.uncompacted_from_ms = after_ms
    else:
        feed.uncompacted_from_ms, feed.uncompacted_until_ms, feed.needs_retiming = None, None, False
    feed.plan_fault()
    feeds.save([feed])
    return feed.uncompacted_from_ms is not None


class _FeedDays:
    def __init__(self, channel: Channel, source_id: int, feed: feeds.FeedState) -> None:
        self.channel, self.source_id, self.feed = channel, source_id, feed
        self.segments = Segment.objects.filter(channel_id=channel.pk, source_id=source_id)

    def on(self, day: int) -> QuerySet[Segment]:
        start_ms = day * DAY_MS
        return self.segments.filter(until_s__gt=day * DAY_S, first_ms__gte=start_ms, first_ms__lt=start_ms + DAY_MS)

    def count(self, day: int) -> int:
        return sum(self.on(day).values_list("count", flat=True))

    def rewrite(self, day: int, *, uncompacted: bool) -> tuple[int | None, int | None]:
        """Replace a day's segments. Gives the stamps of the nearest readings before and after it."""
        earlier = self.segments.filter(first_ms__lt=day * DAY_MS).order_by("-last_ms")
        later = self.segments.filter(until_s__gt=(day + 1) * DAY_S, first_ms__gte=(day + 1) * DAY_MS)
        before = list(earlier.values_list("pk", "count", "last_ms")[:_NEIGHBOURS])
        after = list(later.order_by("first_ms").values_list("pk", "count", "first_ms")[:_NEIGHBOURS])
        before_ms, after_ms = (side[0][2] if side else None for side in (before, after))
        old = _read(self.on(day))
        if not old:
            return before_ms, after_ms
        at_ms, values = _joined(old)
        cadence = self._cadence(old, at_ms, values, [*_nearest_ids(before), *_nearest_ids(after)])

        # Each day's segments reach to its neighbours' readings, so any period finds the reading before it.
        first_s, last_s = int(at_ms[0]) // 1000, int(at_ms[-1]) // 1000
        from_s = (first_s if before_ms is None else before_ms // 1000) - MARGIN_S
        until_s = min(last_s + cadence.reach_s, (after_ms or 2**62) // 1000) + MARGIN_S
        new = list(packed_by(cadence, at_ms, values, quick=False))
        retimed = {packed.timing for packed in old} != {packed.timing for packed in new}
        if not (uncompacted or retimed):
            return before_ms, after_ms
        if retimed or self.feed.needs_retiming:
            old_until_s = max(self.on(day).values_list("until_s", flat=True))
            self.mark(from_s, max(until_s, min(old_until_s, (after_ms or 2**62) // 1000 + MARGIN_S)))
        self.on(day).delete()
        bounds = {"channel_id": self.channel.pk, "source_id": self.source_id, "from_s": from_s, "until_s": until_s}
        Segment.objects.bulk_create(Segment(**bounds, **packed._asdict()) for packed in new)
        if before_ms is not None:
            reaching = self.segments.filter(until_s__gt=first_s + MARGIN_S, first_ms__lt=day * DAY_MS)
            reaching.update(until_s=first_s + MARGIN_S)
        if after_ms is not None:
            later.filter(first_ms=after_ms, from_s__gt=last_s - MARGIN_S).update(from_s=last_s - MARGIN_S)
        else:
            self.feed.cadence, self.feed.fluctuates = cadence, self.feed.fluctuates or cadence.fluctuates
            Feed.objects.filter(pk=self.feed.pk).update(cadence=cadence.as_dict(), fluctuates=self.feed.fluctuates)
        return before_ms, after_ms

    def _cadence(self, own: list[Packed], at_ms: Stamps, values: Values, neighbours: list[int]) -> Cadence:
        if self.feed.transport == Transport.HUB:
            return held_cadence(feeds.rest_w(self.channel))
        if len(at_ms) < _READINGS_FOR_CADENCE and neighbours:
            around = _joined(_read(self.segments.filter(pk__in=neighbours)) + own)
            first = int(np.searchsorted(around[0], at_ms[0]))
            near = slice(max(first - _READINGS_FOR_CADENCE, 0), first + len(at_ms) + _READINGS_FOR_CADENCE)
            at_ms, values = around[0][near], around[1][near]
        at_ms, values = self._without_outages(at_ms, values)
        return cadence_of(at_ms, values, on_change=self.feed.on_change, rest_w=feeds.rest_w(self.channel))

    def _without_outages(self, at_ms: Stamps, values: Values) -> tuple[Stamps, Values]:
        """Close the gaps in which Wattward went down, as they say nothing of how often the sender reports."""
        outages = Outage.objects.filter(
            transport=self.feed.transport,
            end_s__isnull=False,
            start_s__gte=max(self.feed.began_s, int(at_ms[0]) // 1000 + 1),
            start_s__lte=int(at_ms[-1]) // 1000,
        )
        last_before = np.unique(np.searchsorted(at_ms // 1000, list(outages.values_list("start_s", flat=True)))) - 1
        gaps_ms = np.delete(np.diff(at_ms), last_before)
        return np.r_[at_ms[0], gaps_ms].cumsum(), np.delete(values, last_before)

    def mark(self, start_s: int, end_s: int) -> None:
        """Mark a period stale: its last days for a quick refresh, and older ones for a job."""
        now_s, appliances = int(time.time()), [self.feed.appliance_id]
        if not self.feed.is_power:
            appliances = list(
                Appliance.objects.filter(household=self.channel.household_id).values_list("pk", flat=True)
            )
            end_s += presence.CONTEXT_S
        recent_s = (now_s // DAY_S - 2) * DAY_S
        periods = [(start_s, end_s, Stale.Cause.BACKLOG)] if start_s < recent_s else []
        periods += [(max(start_s, recent_s), end_s, Stale.Cause.LIVE)] if end_s > recent_s else []
        Stale.objects.bulk_create(
            Stale(appliance_id=pk, start_s=first_s, end_s=last_s, cause=cause)
            for pk in appliances
            for first_s, last_s, cause in periods
        )


def _nearest_ids(side: list[tuple[Any, ...]]) -> Iterator[int]:
    total = 0
    for pk, count, _ in side:
        if total < _READINGS_FOR_CADENCE:
            yield pk
        total += count


def _read(segments: QuerySet[Segment]) -> list[Packed]:
    """Load them in order of arrival, so that the later of two readings with one stamp wins."""
    return [Packed(*row) for row in segments.order_by("pk").values_list(*Packed._fields)]


def _joined(segments: list[Packed]) -> tuple[Stamps, Values]:
    parts = [unpack(packed) for packed in segments]
    return in_order(np.concatenate([part.at_ms for part in parts]), np.concatenate([part.values for part in parts]))
