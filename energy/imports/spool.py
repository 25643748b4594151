"""A file read to its end and packed on disk. Nothing is stored before that, so a bad row anywhere stores nothing."""

import hashlib
import os
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, BinaryIO

import numpy as np
from django.db.models import QuerySet

from energy.readers.files.reading import Account, Options, read
from energy.readers.readings import STANDINGS, Origin, Timing
from energy.series import store
from energy.series.codec import Packed, pack, unpack
from energy.series.models import Segment
from energy.series.spans import Spans
from energy.series.trace import Trace
from energy.series.tracing import LONGEST_FILL_S, Points, trace_of
from households.jobs import Progress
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
        if points.timing.form not in STANDINGS:
            self.readings += len(points.values) - int(np.count_nonzero(np.isnan(points.values)))
        for packed in pack(points):
            self.segments.append(packed._replace(data=b""))
            self._places.append((self.scratch.seek(0, os.SEEK_END), self.scratch.write(packed.data)))
        # Digests are stored, so they stay those of the first codecs: a file is known again after an upgrade.
        if digest:
            for packed in pack(points, quick=True):
                digest.update(f"{label} {packed[:-1]}".encode() + packed.data)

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
    waiting: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as packer:  # one, so that the digest is of the readings in order
        for readings in read(file, name, options, account):
            origin = readings.origin
            points = Points.ordered(readings.timing, readings.at_ms, readings.values)
            part = channels.setdefault(origin, Spooled(scratch, read_as_feeding=only_feeds(origin.role, origin.flow)))
            waiting.append(packer.submit(part.add, points, digest, f"{origin.name.casefold()!r} {origin.room!r}"))
            if len(waiting) > _MOST_WAITING:
                waiting.popleft().result()
            progress(min(file.tell() / size, 1) if not file.closed else 1, f"Reading {name}")
    for packing in waiting:
        packing.result()
    if not any(channel.readings for channel in channels.values()):
        raise Refusal(f"{name} holds no readings.")
    filled = {origin: channel for origin, channel in channels.items() if channel.segments}
    return Spool(name, options, digest.hexdigest(), account, filled)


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
