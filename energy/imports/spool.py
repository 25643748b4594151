"""A file read to its end and packed on disk. Nothing is stored before that, so a bad row anywhere stores nothing."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, BinaryIO

import numpy as np
from django.db.models import QuerySet

from energy.readers.files.ahead import map_ahead
from energy.readers.files.reading import Account, Options, read
from energy.readers.readings import STANDINGS, Origin, Readings, Timing
from energy.series import store
from energy.series.codec import EVEN, FEWEST_TABLED, STAMPED, Packed, pack, unpack
from energy.series.models import Segment
from energy.series.spans import Spans
from energy.series.trace import Trace
from energy.series.tracing import LONGEST_FILL_S, Points, trace_of
from households.jobs import Progress
from households.models import Household
from households.refusal import Refusal
from households.roles import only_feeds

_COARSE_READINGS_A_DAY = 1440
_MOST_WAITING = 12  # chunks of a few megabytes that are read but not yet packed


@dataclass
class Spooled:
    """One channel of a file. Its segments are held without their data, which lies in the scratch file."""

    scratch: IO[bytes]
    segments: list[Packed] = field(default_factory=list)
    readings: int = 0
    read_as_feeding: bool = False  # the reader took it for generation, export or discharge, and made it negative
    _places: list[tuple[int, int]] = field(default_factory=list)

    def add(self, points: Points, digest: "hashlib._Hash | None" = None, label: str = "") -> None:
        segments, readings = _packed(points)
        self.take(segments, readings)
        if digest:
            _note(digest, label, segments)

    def take(self, segments: list[Packed], readings: int) -> None:
        self.readings += readings
        for packed in segments:
            self.segments.append(packed._replace(data=b""))
            self._places.append((self.scratch.seek(0, os.SEEK_END), self.scratch.write(packed.data)))

    def packed(self) -> Iterator[Packed]:
        return map(self._whole, range(len(self.segments)))

    def points(self) -> Iterator[Points]:
        """The readings, without a counter's standings."""
        return (unpack(packed) for packed in self.packed() if packed.form not in STANDINGS)

    @cached_property
    def period(self) -> tuple[int, int]:
        """From the first reading to the end of the last. Ask once all are added."""
        last_s = max(packed.last_ms for packed in self.segments) // 1000
        ending = (points for points in self.near(last_s, last_s + 1) if points.timing.form not in STANDINGS)
        ends = [p.at_ms[-1] // 1000 + (0 if np.isnan(p.values[-1]) else p.timing.tail_s) for p in ending]
        start = min(packed.first_ms for packed in self.segments) // 1000
        return start, max(int(max(ends, default=0)), start + 1)

    def trace(self, start: int, end: int) -> Trace:
        """What these readings alone give for a period."""
        return trace_of([self.near(start, end)], start, end)

    def near(self, start: int, end: int) -> list[Points]:
        """The readings that can affect a period."""
        start_ms, end_ms = (start - LONGEST_FILL_S - 1) * 1000, (end + LONGEST_FILL_S + 1) * 1000
        before: dict[Timing, tuple[int, int]] = {}
        after: dict[Timing, tuple[int, int]] = {}
        near = []
        for index, packed in enumerate(self.segments):
            if packed.last_ms < start_ms:
                before[packed.timing] = max(before.get(packed.timing, (0, 0)), (packed.last_ms, index))
            elif packed.first_ms >= end_ms:
                after[packed.timing] = min(after.get(packed.timing, (2**62, 0)), (packed.first_ms, index))
            else:
                near.append(index)
        near += [index for _, index in (*before.values(), *after.values())]
        return [unpack(self._whole(index)) for index in sorted(near)]

    def _whole(self, index: int) -> Packed:
        offset, size = self._places[index]
        self.scratch.seek(offset)
        return self.segments[index]._replace(data=self.scratch.read(size))


@dataclass(frozen=True)
class Spool:
    name: str
    options: Options
    digest: str
    account: Account
    channels: dict[Origin, Spooled]
    order: list[Origin]  # of the segments that the digest is of

    def update_old_digest(self, household: Household) -> None:
        """If release 0.1.0 stored these readings, give their source the digest that they have now."""
        firsts_ms = [packed.first_ms for part in self.channels.values() for packed in part.segments]
        earlier = Segment.objects.filter(
            source__in=household.sources.filter(live=False),
            codec__in=(EVEN, STAMPED),
            count__gte=FEWEST_TABLED,
            first_ms__range=(min(firsts_ms), max(firsts_ms)),
        )
        if not earlier.exists() or household.sources.filter(digest=self.digest).exists():
            return  # which spares packing everything a second time
        digest, segments = hashlib.sha256(), {origin: part.packed() for origin, part in self.channels.items()}
        for origin in self.order:
            _note(digest, _label(origin), pack(unpack(next(segments[origin])), quick=True))
        household.sources.filter(digest=digest.hexdigest()).update(digest=self.digest)

    def titles_of(self, origin: Origin) -> list[str]:
        """Of the columns that a channel was read from."""
        return [c["column"] for c in self.account.columns if c["appliance"] == origin.name and not c["skipped"]]


def spool(
    file: BinaryIO, name: str, options: Options, account: Account, scratch: IO[bytes], progress: Progress
) -> Spool:
    size = max(file.seek(0, os.SEEK_END), 1)
    file.seek(0)
    digest = hashlib.sha256()
    channels: dict[Origin, Spooled] = {}
    order: list[Origin] = []

    def chunks() -> Iterator[Readings]:
        for chunk in read(file, name, options, account):
            yield chunk
            progress(min(file.tell() / size, 1) if not file.closed else 1, f"Reading {name}")

    def packed(chunk: Readings) -> tuple[Origin, list[Packed], int]:
        return chunk.origin, *_packed(Points.ordered(chunk.timing, chunk.at_ms, chunk.values))

    for origin, segments, count in map_ahead(packed, chunks(), _MOST_WAITING):
        part = channels.setdefault(origin, Spooled(scratch, read_as_feeding=only_feeds(origin.role, origin.flow)))
        part.take(segments, count)
        _note(digest, _label(origin), segments)
        order += [origin] * len(segments)
    if not any(channel.readings for channel in channels.values()):
        raise Refusal(f"{name} holds no readings.")
    filled = {origin: channel for origin, channel in channels.items() if channel.segments}
    return Spool(name, options, digest.hexdigest(), account, filled, order)


def _packed(points: Points) -> tuple[list[Packed], int]:
    """With the number of readings in them."""
    count = 0 if points.timing.form in STANDINGS else len(points.values) - np.count_nonzero(np.isnan(points.values))
    return list(pack(points)), int(count)


def _label(origin: Origin) -> str:
    return f"{origin.name.casefold()!r} {origin.room!r}"


def _note(digest: "hashlib._Hash", label: str, segments: Iterable[Packed]) -> None:
    for packed in segments:
        digest.update(f"{label} {packed[:-1]}".encode() + packed.data)


def windows(spans: Spans, parts: Sequence[Spooled], stored: QuerySet[Segment]) -> Iterator[tuple[int, int]]:
    """Periods that cover the spans, each short enough to read these parts and stored segments at once."""
    coarse = all(packed.count <= _COARSE_READINGS_A_DAY for part in parts for packed in part.segments)
    return store.windows(store.days_in(spans), stored if coarse else None)


def trace_with(channel_id: int, parts: Sequence[Spooled], start: int, end: int, without: Collection[int] = ()) -> Trace:
    """A channel's trace, before repairs, as it would be with these parts stored and `without` some sources."""
    stored = [points for pk, points in store.readings(channel_id, start, end).items() if pk not in without]
    return trace_of([*stored, *(part.near(start, end) for part in parts)], start, end)


def drop_unfinished(spools: Sequence[Spool]) -> None:
    """Between files that are imported together, as the reader does within an archive."""
    for each in spools:
        for unknown in each.account.unfinished.withdrawn(other.account.unfinished for other in spools):
            each.channels[unknown.origin].add(Points(unknown.timing, unknown.at_ms, unknown.values))
