"""A file read to its end and packed on disk. Nothing is stored before that, so a bad row anywhere stores nothing."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, BinaryIO

import numpy as np

from energy.readers.files.reading import Account, Options, read
from energy.readers.readings import Origin
from energy.series.codec import Packed, pack
from energy.series.tracing import Points
from households.jobs import Progress
from households.refusal import Refusal


@dataclass
class Spooled:
    """One channel of a file. Each segment's data lies in the scratch file, at the offset and size beside it."""

    segments: list[tuple[Packed, int, int]] = field(default_factory=list)
    readings: int = 0

    def add(self, packed: Packed, scratch: IO[bytes]) -> None:
        self.segments.append((packed._replace(data=b""), scratch.tell(), scratch.write(packed.data)))

    def packed(self, scratch: IO[bytes]) -> Iterator[Packed]:
        for packed, offset, size in self.segments:
            scratch.seek(offset)
            yield packed._replace(data=scratch.read(size))


@dataclass(frozen=True)
class Spool:
    name: str
    timezone: str | None
    digest: str
    account: Account
    channels: dict[Origin, Spooled]
    scratch: IO[bytes]


def spool(file: BinaryIO, name: str, options: Options, scratch: IO[bytes], progress: Progress) -> Spool:
    size = max(file.seek(0, os.SEEK_END), 1)
    file.seek(0)
    account, digest = Account(), hashlib.sha256()
    channels: dict[Origin, Spooled] = {}
    for readings in read(file, name, options, account):
        origin = readings.origin
        channel = channels.setdefault(origin, Spooled())
        points = Points.ordered(readings.timing, readings.at_ms, readings.values)
        channel.readings += len(points.values) - int(np.count_nonzero(np.isnan(points.values)))
        for packed in pack(points):
            channel.add(packed, scratch)
            digest.update(f"{origin.name.casefold()!r} {origin.room!r} {packed[:-1]}".encode() + packed.data)
        progress(min(file.tell() / size, 1) if not file.closed else 1, f"Reading {name}")
    if not any(channel.readings for channel in channels.values()):
        raise Refusal(f"{name} holds no readings.")
    filled = {origin: channel for origin, channel in channels.items() if channel.segments}
    return Spool(name, options.timezone, digest.hexdigest(), account, filled, scratch)


def drop_unfinished(spools: Sequence[Spool]) -> None:
    """Between files that are imported together, as the reader does within an archive."""
    for each in spools:
        for unknown in each.account.unfinished.withdrawn(other.account.unfinished for other in spools):
            for packed in pack(Points(unknown.timing, unknown.at_ms, unknown.values)):
                each.channels[unknown.origin].add(packed, each.scratch)
