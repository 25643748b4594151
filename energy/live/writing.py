"""Storing a batch: one short transaction, after which the sender can be told that it is safe."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
from django.db import connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from energy.detection import presence
from energy.history.live import appending, counters, feeds
from energy.history.live.arrival import after_latest
from energy.history.live.compaction import MARGIN_S, packed_by
from energy.history.live.feeds import LATE_AFTER_S, FeedState
from energy.history.models import CounterBlock
from energy.live import unused, uptime, watch
from energy.live.routing import Router
from energy.money import sensors
from energy.readers.live.batch import Arrival, Batch, Totals
from energy.readers.live.senders import Sender
from energy.series import rows
from energy.series.codec import Packed
from energy.series.models import Segment, Source, Stale
from energy.series.outages import BRIEF_S, Transport
from energy.series.spans import DAY_S
from energy.series.tracing import Points, in_order
from households import jobs
from households.models import Appliance, Household
from households.refusal import Refusal

log = logging.getLogger(__name__)

MOST_SENDERS = 250
MOST_SEGMENTS = 20_000
_IMMINENT_S = 10
_TIES_MS = 100  # changes that came together are set a millisecond apart
_SIGN_OF_LIFE_EVERY_MS = 30_000
_COUNTER_GONE_S = 30 * DAY_S
_POWER_IS_USED = "the same device sends its power, which is used"
_SEGMENT = ("channel_id", "source_id", "from_s", "until_s", *Packed._fields)
_STALE = ("appliance_id", "start_s", "end_s", "cause", "created_at")


def write(household: Household, batch: Batch, transport: Transport = Transport.HTTP) -> int:
    """Store a batch, and give the number of readings stored. The others are noted in the batch."""
    if batch.complaint:
        summary = {"complaint": batch.complaint, "at_s": batch.now_ms // 1000}
        with transaction.atomic():
            Source.objects.filter(pk=feeds.locked_source(household.pk)).update(summary=summary)
    stored = _store(household, batch, transport) if batch.arrivals or batch.counters or batch.alive else 0
    for prices in batch.prices[: sensors.MOST_SENSORS]:
        sensors.take(household, *prices)
    if batch.unused:
        unused.note(household, batch.unused, batch.now_ms // 1000)
    return stored


def _store(household: Household, batch: Batch, transport: Transport) -> int:
    names = {arrival.sender.origin.name for arrival in batch.arrivals if arrival.introduces}
    if len(names | {totals.sender.origin.name for totals in batch.counters}) > MOST_SENDERS:
        raise Refusal(f"Send the readings of at most {MOST_SENDERS} appliances and sensors at once.")
    with transaction.atomic():
        writing = _Write(household, batch, transport)
        stored = writing.store()
    if writing.due:
        # The reading that completes an alert raises it here, without the second or two that the queue takes.
        try:
            watch.judge_latest(household.pk, writing.due)
        except Exception:
            log.exception("The next periodic check will judge the readings of household %s", household.pk)
    return stored


class _Write:
    def __init__(self, household: Household, batch: Batch, transport: Transport) -> None:
        self.transport = transport.value
        self.household, self.batch, self.now_s = household, batch, batch.now_ms // 1000
        self.source_id = feeds.locked_source(household.pk)
        self.router = Router(household, self.now_s)
        self.feeds = self.router.feeds
        self.changed: dict[int, FeedState] = {}
        self.stale: dict[tuple[int, str], tuple[int, int]] = {}
        self.appended: dict[int, tuple[int, int]] = {}  # the periods of readings that came in order, by appliance
        self.due: list[int] = []

    def store(self) -> int:
        arrivals: dict[int, list[Arrival]] = defaultdict(list)
        for arrival in self.batch.arrivals:
            if feed := self._feed_for(arrival):
                arrivals[feed.pk].append(arrival)
        stored = sum(len(arrival.values) for alike in arrivals.values() for arrival in alike)
        for sender, at_ms in self.batch.alive.items():
            feed = self.router.known(sender)
            if feed and feed.pk not in arrivals and (value := self._still_drawn(feed, at_ms)) is not None:
                arrivals[feed.pk].append(Arrival(sender, np.array([at_ms]), np.array([value], np.float32)))
        every = (row for pk, alike in arrivals.items() for row in self._segments(self.feeds[pk], alike))
        segments = list(islice(every, MOST_SEGMENTS + 1))
        # Of a device's counters, the one with the shortest name is the total, and not the day's or the month's.
        offered = sorted(self.batch.counters, key=lambda totals: len(totals.sender.label))
        taken = list(filter(None, map(self._take_totals, offered)))
        every = (row for pk, totals in taken for row in counters.blocks(pk, totals.at_ms, totals.total_wh))
        if len(segments) + len(blocks := list(islice(every, MOST_SEGMENTS + 1))) > MOST_SEGMENTS:
            raise Refusal(f"Send at most {MOST_SEGMENTS:,} days at once, counting each appliance's days apart.")
        rows.insert(CounterBlock, counters.BLOCK, blocks)
        created_at = connection.ops.adapt_datetimefield_value(timezone.now())
        rows.insert(Segment, _SEGMENT, segments)
        if self.appended:
            self._latest_segments.save()
        for pk, period in appending.unmarked(self.household.pk, self.appended).items():
            self._mark(pk, *period, backlog=False)
        rows.insert(Stale, _STALE, [(pk, *period, cause, created_at) for (pk, cause), period in self.stale.items()])
        feeds.save(list(self.changed.values()))
        return stored + sum(len(totals.at_ms) for _, totals in taken)

    def _feed_for(self, arrival: Arrival) -> FeedState | None:
        sender = arrival.sender
        feed = self.router.known(sender)
        if arrival.introduces:
            return feed or self._introduce(sender, *_ordered([arrival]))
        if sender.unused and not feed:
            self.batch.unused[sender.label] = sender.unused
        return feed if feed and not feed.only_counts else None

    @cached_property
    def _followed(self) -> set[str]:
        """The ids of entities whose readings other apps fetch, perhaps into a channel of another name."""
        return {each for path in jobs.listed("followed_entities") for each in import_string(path)(self.household)}

    def _introduce(self, sender: Sender, at_ms: np.ndarray, values: np.ndarray) -> FeedState | None:
        if sender.known_as and not sender.origin.sense and sender.label in self._followed:
            self.batch.unused[sender.label] = "it is counted already, through the connection to Home Assistant"
            return None
        try:
            return self.router.introduce(sender, at_ms, values)
        except Refusal:
            self.batch.set_aside["for more appliances and sensors than a household can have"] += len(values)
            return None

    def _take_totals(self, totals: Totals) -> tuple[int, Totals] | None:
        """Give the feed that accepts these, and what it stores. It uses one counter, until it gets power readings."""
        sender = totals.sender
        feed = self.router.known(sender) or self._introduce(sender, totals.at_ms[:1], np.zeros(1, np.float32))
        if feed is None:
            return None
        if feed.count:
            self.batch.unused[sender.label if sender.known_as else f"{sender.label} energy"] = _POWER_IS_USED
            return None
        if feed.counter not in ("", sender.label):
            if self.now_s - feed.heard_s < _COUNTER_GONE_S:
                self.batch.unused[sender.label] = "the same device's other energy counter is used"
                return None
            CounterBlock.objects.filter(channel_id=feed.pk).delete()
        totals = replace(totals, at_ms=self._stamps(feed, totals.at_ms))
        first_ms, last_ms = int(totals.at_ms.min()), int(totals.at_ms.max())
        first_s = first_ms // 1000
        self._mark(feed.appliance_id, first_s, last_ms // 1000 + 1, backlog=feed.is_backlog(first_s, self.now_s))
        feed.take_totals(sender.label, first_ms, last_ms, self.now_s)
        self.changed[feed.pk] = feed
        return feed.pk, totals

    def _stamps(self, feed: FeedState, at_ms: np.ndarray) -> np.ndarray:
        """A sender's own stamps stand. A hub's changes are followed as they happen, so they count as timed here."""
        first_ms, now_ms = int(at_ms[0]), self.batch.now_ms
        followed = self.transport == Transport.HUB and first_ms >= now_ms - 1000 * LATE_AFTER_S
        on_arrival = followed or first_ms == now_ms or first_ms in self.batch.received_ms
        # A list of values runs on from its arrival by its own step.
        return after_latest(feed, at_ms) if on_arrival and at_ms[-1] <= now_ms + _TIES_MS else at_ms

    def _still_drawn(self, feed: FeedState, at_ms: int) -> float | None:
        """The reading that a sign of life stands for, if any: a plug that reported no change draws what it last did."""
        if not feed.count or at_ms - feed.last_ms < _SIGN_OF_LIFE_EVERY_MS:
            return None
        start_s, end_s = self._latest_outage
        resumes = end_s - start_s <= BRIEF_S and abs(feed.last_value or 0) <= feed.cadence.rest_w
        if feed.last_value is None or (feed.last_ms // 1000 < start_s and not resumes):
            return math.nan  # its power is unknown, but it is not silent
        # A plug that is back after too long may have changed meanwhile.
        hold_s = feed.cadence.after(feed.last_value).timing.hold_s
        return feed.last_value if at_ms - feed.last_ms <= hold_s * 1000 else None

    @cached_property
    def _latest_outage(self) -> tuple[int, int]:
        return uptime.latest_outage(self.transport)

    @cached_property
    def _latest_segments(self) -> appending.LatestSegments:
        return appending.LatestSegments(self.household.pk, self.source_id, self.now_s - LATE_AFTER_S)

    def _segments(self, feed: FeedState, arrivals: list[Arrival]) -> Iterator[tuple[object, ...]]:
        at_ms, values = _ordered(arrivals)
        at_ms = self._stamps(feed, at_ms)
        first_s, last_s, cadence = int(at_ms[0]) // 1000, int(at_ms[-1]) // 1000, feed.cadence
        # These readings can decide how long the one before them counts for.
        before_s = feed.last_ms // 1000 if 0 < feed.last_ms < at_ms[0] else first_s
        start_s = max(before_s, first_s - max(cadence.working.timing.hold_s, MARGIN_S)) - MARGIN_S
        end_s = last_s + cadence.reach_s + MARGIN_S
        in_order_now = feed.is_power and 0 < feed.last_ms < at_ms[0] and first_s >= self.now_s - LATE_AFTER_S
        if appends := in_order_now and feed.appliance_id not in self.appended:
            end_s = appending.rounded_up(end_s, feed.appliance_id)
            self.appended[feed.appliance_id] = start_s, end_s
        elif feed.is_power:
            self._mark(feed.appliance_id, start_s, end_s, backlog=feed.is_backlog(first_s, self.now_s))
        else:
            self._mark_presence(feed, at_ms, values, start_s, end_s)
        feed.needs_retiming |= feed.on_change != arrivals[-1].sender.on_change if feed.count else len(arrivals) > 1
        feed.on_change = arrivals[-1].sender.on_change
        if feed.transport != Transport.HUB:  # which keeps a feed that line protocol sends to as well
            feed.transport = self.transport
        feed.take(at_ms, values, self.now_s)
        self.changed[feed.pk] = feed
        if feed.due_s is not None and feed.due_s <= last_s + 1:
            self._schedule_check(feed, first_s)
        if appends and len(parts := cadence.parts(values)) == 1:
            later = Points(parts[0][0], at_ms, values)
            if self._latest_segments.extend(feed.pk, later, end_s):
                return
        for packed in packed_by(cadence, at_ms, values):
            own_start_s = start_s if packed.first_ms // 1000 // DAY_S == first_s // DAY_S else packed.influence[0]
            yield feed.pk, self.source_id, own_start_s, packed.last_ms // 1000 + end_s - last_s, *packed

    def _schedule_check(self, feed: FeedState, first_s: int) -> None:
        self.changed[feed.pk] = feed
        if first_s < self.now_s - LATE_AFTER_S:
            feed.check_now(self.now_s)
        elif feed.appliance_id not in self.due:
            feed.check_s = min(feed.check_s, self.now_s + 3)  # in case this process dies before it has judged them
            self.due.append(feed.appliance_id)

    def _mark(self, appliance_id: int, start_s: int, end_s: int, *, backlog: bool) -> None:
        """Mark a period stale. A backlog waits for a job, as it may change what is learned, but not its last day."""
        starts = {Stale.Cause.LIVE.value: start_s}
        if backlog:
            starts = {Stale.Cause.BACKLOG.value: start_s, Stale.Cause.LIVE.value: max(start_s, self.now_s - DAY_S)}
        for cause, first_s in starts.items():
            if first_s < end_s:
                known = self.stale.get((appliance_id, cause), (first_s, end_s))
                self.stale[appliance_id, cause] = min(known[0], first_s), max(known[1], end_s)

    def _mark_presence(self, feed: FeedState, at_ms: np.ndarray, values: np.ndarray, start_s: int, end_s: int) -> None:
        first_s = int(at_ms[0]) // 1000
        late = first_s < self.now_s - LATE_AFTER_S
        if late or at_ms[0] <= feed.last_ms:
            start_s, end_s = start_s - presence.CONTEXT_S, end_s + presence.CONTEXT_S
        elif (values != feed.last_value).any():
            start_s = first_s - presence.STILLNESS_S
        elif at_ms[-1] - feed.last_ms < 1000 * feed.cadence.resting.timing.tail_s:
            return  # it confirms what was already held to be so
        for appliance_id in self._appliances_since(start_s):
            self._mark(appliance_id, start_s, end_s, backlog=first_s < self.now_s - DAY_S)
        for other in (feed for feed in self.feeds.values() if feed.is_power):
            if late or (other.due_s is not None and other.due_s <= self.now_s + _IMMINENT_S):
                self._schedule_check(other, first_s)

    def _appliances_since(self, start_s: int) -> set[int]:
        """The appliances that may have readings from then on, which are those that presence can affect."""
        found = {feed.appliance_id for feed in self.feeds.values() if feed.is_power}
        if start_s < self.now_s - 2 * LATE_AFTER_S - MARGIN_S:
            imported = Appliance.objects.filter(household=self.household, feed=None, days__end_s__gt=start_s)
            found |= set(imported.values_list("pk", flat=True))
        return found


def _ordered(arrivals: list[Arrival]) -> tuple[np.ndarray, np.ndarray]:
    at_ms = np.concatenate([arrival.at_ms for arrival in arrivals])
    return in_order(at_ms, np.concatenate([arrival.values for arrival in arrivals]))
