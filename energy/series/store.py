"""Writing segments, and reading them back as traces."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import Max, QuerySet

from energy.readers.readings import Form
from energy.series import rows
from energy.series.codec import Packed, unpack
from energy.series.models import Inversion, Segment
from energy.series.outages import interrupt
from energy.series.repairs import Member, repaired
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Trace
from energy.series.tracing import LONGEST_FILL_S, Points, trace_of
from households.models import Channel

ALL_TIME = -(2**40), 2**40
WINDOW_DAYS = 8  # keeps 1 Hz data in a few megabytes
_LONGEST_WINDOW_DAYS = 366
REACH = ("first_ms", "last_ms", "until_s", "source__live", "step_s", "hold_s", "tail_s")


def segment(channel_id: int, source_id: int, packed: Packed) -> Segment:
    """An unsaved row. Whoever saves it marks its period stale in the same transaction."""
    from_s, until_s = packed.influence
    return Segment(channel_id=channel_id, source_id=source_id, from_s=from_s, until_s=until_s, **packed._asdict())


def affecting(channel_ids: Iterable[int], start: int, end: int) -> QuerySet[Segment]:
    """With those of the channels that were merged into these."""
    return _stored(with_merged(channel_ids), start, end)


def traces(channel_ids: Sequence[int], start: int, end: int) -> dict[int, Trace]:
    """Each channel's trace over exactly this period."""
    merged = _merged(channel_ids)
    stored_ids = {*channel_ids, *merged}
    members = [Member(pk, None, None) for pk in sorted(stored_ids)]
    if merged:
        found = Channel.objects.filter(pk__in=stored_ids).order_by("pk").values_list(*Member._fields)
        members = [Member(*row) for row in found]
    sources = _readings(stored_ids, start, end)
    stored = {pk: trace_of(list(parts.values()), start, end) for pk, parts in sources.items()}
    shown = stored | repaired(stored, members, start, end)
    return {pk: shown[pk] for pk in channel_ids}


def readings(channel_id: int, start: int, end: int) -> dict[int, list[Points]]:
    """By source, oldest first, the points that a channel's own trace is made of before any repair or merge."""
    return _readings({channel_id}, start, end)[channel_id]


def _readings(stored_ids: set[int], start: int, end: int) -> dict[int, dict[int, list[Points]]]:
    inverted = set(rows.select_among(_inverted_sources, stored_ids))
    while (segments := _needed(stored_ids, start, end)) is None:
        pass
    now_ms = int(time.time() + 1) * 1000
    sources: dict[int, dict[int, list[Points]]] = {channel_id: defaultdict(list) for channel_id in stored_ids}
    live = set()
    packs = [(channel_id, source_id, is_live, Packed(*rest)) for channel_id, source_id, is_live, *rest in segments]
    # An outage ends a held value, and finding which takes all of its feed's readings.
    held = {channel_id for channel_id, _, is_live, packed in packs if is_live and packed.form == Form.CHANGES}
    for channel_id, source_id, is_live, packed in packs:
        points = unpack(packed, None if is_live and channel_id in held else (start, end))
        if (channel_id, source_id) in inverted:
            points = replace(points, values=0 - points.values)
        sources[channel_id][source_id].append(points)
        if is_live:
            live.add((channel_id, source_id))
    interrupt([(channel_id, sources[channel_id][source_id]) for channel_id, source_id in live], end)
    for channel_id, source_id in live:
        _stop_at(sources[channel_id][source_id], now_ms)
    return sources


def trace(channel_id: int, start: int, end: int) -> Trace:
    return traces([channel_id], start, end)[channel_id]


def extent(segments: QuerySet[Segment]) -> Spans:
    """Time that these segments may give a value for. It spares a reader the years between far-apart stamps."""
    return spans_of(segments.values_list(*REACH))


def reaches(channel_id: int, start: int, end: int) -> list[tuple[Any, ...]]:
    """The `REACH` of each segment that `affecting` gives for one channel."""
    return [row for pk in with_merged([channel_id]) for row in rows.select(_reaches, pk, start, end)]


def _reaches(channel_id: int, start: int, end: int) -> QuerySet[Any, Any]:
    return _stored([channel_id], start, end).values_list(*REACH)


def spans_of(reaches: Iterable[tuple[Any, ...]]) -> Spans:
    now_s = int(time.time()) + LONGEST_FILL_S
    return Spans.of(
        (first_ms // 1000 - LONGEST_FILL_S, min(until_s, max(now_s, last_ms // 1000 + 1)) if live else until_s)
        for first_ms, last_ms, until_s, live, *_ in reaches
    )


def days_in(spans: Spans) -> list[int]:
    """The UTC days that they touch, counted from 1970."""
    return sorted({day for start, end in spans for day in range(start // DAY_S, (end - 1) // DAY_S + 1)})


def windows(days: Sequence[int], segments: QuerySet[Segment] | None = None) -> Iterator[tuple[int, int]]:
    """Periods that cover these days and no others, each short enough to read at once.

    Given the segments that will be read, it makes longer ones for coarse data.
    """
    length = WINDOW_DAYS if segments is None or len(days) <= WINDOW_DAYS else window_days(segments)
    for first, after in Spans.of((day, day + 1) for day in days):
        for day in range(first, after, length):
            yield day * DAY_S, min(day + length, after) * DAY_S


def window_days(segments: QuerySet[Segment]) -> int:
    """How many days of these can be read at once."""
    fullest: int = segments.aggregate(most=Max("count", default=1))["most"]
    return min(WINDOW_DAYS * max(DAY_S // fullest, 1), _LONGEST_WINDOW_DAYS)


def with_merged(channel_ids: Iterable[int]) -> set[int]:
    """These channels, and those that were merged into them."""
    shown = set(channel_ids)
    return shown | _merged(shown)


def _merged(channel_ids: Iterable[int]) -> set[int]:
    return {pk for (pk,) in rows.select_among(_merged_into, channel_ids)}


def _merged_into(*channel_ids: int) -> QuerySet[Any, Any]:
    return Channel.objects.filter(merged_into__in=channel_ids).order_by().values_list("pk")


def _inverted_sources(*channel_ids: int) -> QuerySet[Any, Any]:
    return Inversion.objects.filter(channel__in=channel_ids).values_list("channel", "source")


def _stored(channel_ids: Iterable[int], start: int, end: int) -> QuerySet[Segment]:
    return Segment.objects.filter(channel_id__in=channel_ids, until_s__gt=start, from_s__lt=end)


def _needed(channel_ids: Iterable[int], start: int, end: int) -> list[tuple[Any, ...]] | None:
    """The segments in the period and each source's nearest on either side; None if one was compacted meanwhile."""
    start_ms, end_ms = (start - LONGEST_FILL_S - 1) * 1000, (end + LONGEST_FILL_S + 1) * 1000
    nearby = rows.select_among(_nearby, channel_ids, start, end)
    earliest: dict[tuple[int, int], int] = {}
    latest: dict[tuple[int, int], int] = {}
    for _, channel_id, source_id, first_ms, last_ms in nearby:
        if last_ms < start_ms:
            earliest[channel_id, source_id] = max(earliest.get((channel_id, source_id), last_ms), last_ms)
        elif first_ms >= end_ms:
            latest[channel_id, source_id] = min(latest.get((channel_id, source_id), first_ms), first_ms)
    chosen: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
    for pk, channel_id, source_id, first_ms, last_ms in nearby:
        source = channel_id, source_id
        if last_ms >= earliest.get(source, last_ms) and first_ms <= latest.get(source, first_ms):
            chosen[channel_id][pk] = first_ms, last_ms
    found = []
    for channel_id, stamps in chosen.items():
        bounds_ms = min(last_ms for _, last_ms in stamps.values()), max(first_ms for first_ms, _ in stamps.values())
        found += [row for row in rows.select(_within, channel_id, start, end, *bounds_ms) if row[0] in stamps]
    found.sort(key=lambda row: (row[2], row[0]))
    return [row[1:] for row in found] if len(found) == sum(map(len, chosen.values())) else None


def _nearby(start: int, end: int, *channel_ids: int) -> QuerySet[Any, Any]:
    return _stored(channel_ids, start, end).values_list("pk", "channel_id", "source_id", "first_ms", "last_ms")


def _within(channel_id: int, start: int, end: int, since_ms: int, until_ms: int) -> QuerySet[Any, Any]:
    segments = _stored([channel_id], start, end).filter(last_ms__gte=since_ms, first_ms__lte=until_ms)
    return segments.values_list("pk", "channel_id", "source_id", "source__live", *Packed._fields)


def _stop_at(parts: list[Points], now_ms: int) -> None:
    """A live reading says nothing of the future, even if its sender's clock is ahead."""
    last = max(reversed(parts), key=lambda part: part.at_ms[-1])
    stop_ms = max(now_ms, (int(last.at_ms[-1]) // 1000 + 1) * 1000)
    if stop_ms // 1000 < last.at_ms[-1] // 1000 + last.timing.tail_s:
        parts.append(Points(last.timing, np.array([stop_ms]), np.array([np.nan], np.float32)))
