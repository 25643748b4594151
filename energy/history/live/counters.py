"""A live energy counter's readings become mean powers, by the same rules as a file's.

A write only appends them. Their days are then converted whole, so the result does not depend on how they arrived.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from django.db.models import F, Max, Min
from numpy.typing import NDArray

from energy.history.models import CounterBlock
from energy.readers.files.counters import counted
from energy.readers.files.intervals import means
from energy.readers.readings import Origin, last_of_each
from energy.series import store
from energy.series.codec import Packed, pack, unpack, zstd
from energy.series.models import Segment, Source
from energy.series.spans import DAY_S
from energy.series.trace import Trace
from energy.series.tracing import Points, trace_of
from households.models import Channel

BLOCK = ("channel_id", "day", "converted", "data")
_DIGEST = "counters"
_PAIR = np.dtype([("at_ms", "<i8"), ("total_wh", "<f8")])
_CONTEXT_DAYS = 2  # with readings, on each side: one whose means can change, and one to judge its dips by


def blocks(channel_id: int, at_ms: NDArray[np.int64], total_wh: NDArray[np.float64]) -> Iterator[tuple[object, ...]]:
    """Rows of `BLOCK` for readings that are yet to be converted."""
    pairs = np.empty(len(at_ms), _PAIR)
    pairs["at_ms"], pairs["total_wh"] = at_ms, total_wh
    return ((channel_id, day, False, data) for day, data in _by_day(pairs))


def convert(channel: Channel) -> tuple[int, int] | None:
    """Store the means of new readings, and give the period that changed. Call it with the live source locked."""
    own = CounterBlock.objects.filter(channel=channel)
    first, last = own.filter(converted=False).aggregate(Min("day"), Max("day")).values()
    if first is None:
        return None
    known_days = own.values_list("day", flat=True)
    before = [first, *known_days.filter(day__lt=first).order_by("-day")[:_CONTEXT_DAYS]]
    after = [last, *known_days.filter(day__gt=last).order_by("day")[:_CONTEXT_DAYS]]
    stored = own.filter(day__range=(before[-1], after[-1])).order_by("pk").values_list("data", flat=True)
    pairs = _pairs_in(stored)

    own.filter(day__range=(first, last)).delete()
    merged = [(day, data) for day, data in _by_day(pairs) if first <= day <= last]
    CounterBlock.objects.bulk_create(CounterBlock(channel=channel, day=d, converted=True, data=b) for d, b in merged)
    return _replace_means(channel, pairs, range(before[:2][-1], after[:2][-1] + 1))


def recent(channel_id: int, start: int, end: int) -> Trace:
    """The means that converting would give for a period of up to a day. Nothing is stored."""
    days = range(start // DAY_S - 1, end // DAY_S + 1)
    stored = CounterBlock.objects.filter(channel_id=channel_id, day__in=days).order_by("pk")
    pairs = _pairs_in(stored.values_list("data", flat=True))
    parts = [unpack(packed) for packed in _means(pairs, days)] if len(pairs) > 1 else []
    return trace_of([parts] if parts else [], start, end)


def _pairs_in(stored: Iterable[bytes | memoryview]) -> NDArray[np.void]:
    pairs = np.frombuffer(b"".join(map(zstd.decompress, stored)), _PAIR)
    return pairs[last_of_each(pairs["at_ms"])] if len(pairs) else pairs


def period(channel_id: int) -> tuple[int, int]:
    """From the start of a channel's first converted interval to the end of its last; (0, 0) if it has none."""
    stored = Segment.objects.filter(channel_id=channel_id, source__digest=_DIGEST)
    bounds = stored.aggregate(first=Min("first_ms", default=0), last=Max(F("last_ms") / 1000 + F("step_s"), default=0))
    return bounds["first"] // 1000, bounds["last"]


def _replace_means(channel: Channel, pairs: NDArray[np.void], days: range) -> tuple[int, int] | None:
    # A source of their own, so that they give way to power readings and are not timed like them.
    named = {"live": True, "name": "Live energy counters"}
    source = Source.objects.get_or_create(household_id=channel.household_id, digest=_DIGEST, defaults=named)[0]
    period = {"first_ms__gte": days.start * DAY_S * 1000, "first_ms__lt": days.stop * DAY_S * 1000}
    stored = Segment.objects.filter(channel=channel, source=source, until_s__gt=days.start * DAY_S, **period)
    old = {Packed(*row)._replace(data=bytes(row[-1])): pk for pk, *row in stored.values_list("pk", *Packed._fields)}
    new = set(_means(pairs, days))
    stored.filter(pk__in=[pk for packed, pk in old.items() if packed not in new]).delete()
    Segment.objects.bulk_create(store.segment(channel.pk, source.pk, packed) for packed in sorted(new - old.keys()))
    changed = [(packed.first_ms // 1000, packed.influence[1]) for packed in new ^ old.keys()]
    return (min(start for start, _ in changed), max(end for _, end in changed)) if changed else None


def _means(pairs: NDArray[np.void], days: range) -> Iterator[Packed]:
    """Of the intervals that start on these days."""
    pairs = pairs[last_of_each(pairs["at_ms"] // 1000)]
    count = counted(pairs["at_ms"] // 1000, pairs["total_wh"])
    at_s = pairs["at_ms"][count.kept] // 1000
    starts_s, ends_s, watts = at_s[:-1], at_s[1:], count.energy_wh * 3600 / np.diff(at_s)
    for day, rows in _rows_by_day(starts_s):
        # A day's last interval stands alone, as the mark of its end would otherwise be stored among the next day's.
        for part in (rows[:-1], rows[-1:]) if day in days else ():
            for readings in means(Origin(""), starts_s[part], ends_s[part], watts[part]):
                yield from pack(Points(readings.timing, readings.at_ms, readings.values))


def _by_day(pairs: NDArray[np.void]) -> Iterator[tuple[int, bytes]]:
    return ((day, zstd.compress(pairs[rows].tobytes())) for day, rows in _rows_by_day(pairs["at_ms"] // 1000))


def _rows_by_day(at_s: NDArray[np.int64]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    order = np.argsort(at_s // DAY_S, kind="stable")
    days, firsts = np.unique(at_s[order] // DAY_S, return_index=True)
    return zip(days.tolist(), np.split(order, firsts)[1:], strict=True)
