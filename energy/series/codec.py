"""Readings as they are stored. A codec's tag is its format version: a new layout gets a new tag."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from energy.readers.readings import Form, Timing
from energy.series import columns
from energy.series.spans import DAY_S
from energy.series.tracing import LONGEST_FILL_S, Points
from households.refusal import Refusal

EVEN = "even-1"  # zstd of the values as little-endian float32; the stamps are evenly spaced
STAMPED = "stamped-1"  # the same, followed by the milliseconds between stamps as little-endian int32
EVEN_TABLED = "even-2"  # zstd of the values' bits as a column of `columns`; the stamps are evenly spaced
STAMPED_TABLED = "stamped-2"  # the same, followed by a column of the milliseconds between stamps
TAGS = (EVEN, STAMPED, EVEN_TABLED, STAMPED_TABLED)

FEWEST_TABLED = 500  # readings; fewer save less than their row takes, and would be slower to read
_SMALLEST_BLOCK = 64  # bytes; a shorter part does not repay a Huffman table of its own


class _Zstd(threading.local):
    """A context is costly to make, and not safe to share."""

    def __init__(self) -> None:
        self._compressor = zstandard.ZstdCompressor(level=3, write_checksum=True)
        self.compress = self._compressor.compress
        self.decompress = zstandard.ZstdDecompressor().decompress

    def compress_apart(self, parts: Sequence[bytes]) -> bytes:
        """One frame in which each part is coded by its own statistics."""
        stream, blocks = self._compressor.compressobj(size=sum(map(len, parts))), []
        for part in parts:
            blocks.append(stream.compress(part))
            if len(part) >= _SMALLEST_BLOCK:
                blocks.append(stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK))
        return b"".join((*blocks, stream.flush()))


zstd = _Zstd()


class Packed(NamedTuple):
    first_ms: int
    last_ms: int
    count: int  # type: ignore[assignment]
    form: str
    step_s: int
    hold_s: int
    tail_s: int
    codec: str
    data: bytes

    @property
    def timing(self) -> Timing:
        return Timing(Form(self.form), self.step_s, self.hold_s, self.tail_s)

    @property
    def influence(self) -> tuple[int, int]:
        """A reading can extend the one before it, and fill the gap on either side."""
        reach_s = max(self.hold_s, self.tail_s) + LONGEST_FILL_S + 1
        return self.first_ms // 1000 - reach_s, self.last_ms // 1000 + reach_s


def pack(points: Points, *, quick: bool = False) -> Iterator[Packed]:
    """One for each UTC day that has readings. `quick` takes more room, for what will soon be packed again."""
    timing, first = points.timing, 0
    timed = timing.form.value, timing.step_s, timing.hold_s, timing.tail_s
    while first < len(points.at_ms):
        midnight_ms = (points.at_ms[first] // (DAY_S * 1000) + 1) * DAY_S * 1000
        end = int(np.searchsorted(points.at_ms, midnight_ms))
        at_ms, values = points.at_ms[first:end], points.values[first:end].astype("<f4", copy=False)
        strides = np.diff(at_ms)
        uneven = None if (strides == strides[:1]).all() else strides.astype("<i4")
        encode = _plain if quick or len(at_ms) < FEWEST_TABLED else _tabled
        yield Packed(int(at_ms[0]), int(at_ms[-1]), len(at_ms), *timed, *encode(values, uneven))
        first = end


def unpack(packed: Packed, period: tuple[int, int] | None = None) -> Points:
    """With a period, it may leave out readings that cannot affect its trace."""
    values, strides = _decoded(packed)
    first, last, timing = 0, packed.count - 1, packed.timing
    start, end = period or (packed.first_ms // 1000, packed.last_ms // 1000)
    bounds_ms = (start - LONGEST_FILL_S - 1) * 1000, (end + LONGEST_FILL_S + 1) * 1000
    if strides is None:
        stride = (packed.last_ms - packed.first_ms) // max(last, 1) or 1
        first, last = (
            min(max((ms - packed.first_ms) // stride + n, 0), last) for ms, n in zip(bounds_ms, (-1, 1), strict=True)
        )
        at_ms = np.arange(packed.first_ms + first * stride, packed.first_ms + last * stride + 1, stride)
    else:
        at_ms = np.concatenate(([packed.first_ms], strides))
        at_ms.cumsum(out=at_ms)
        if timing.form is Form.SAMPLES:  # where a change-only file begins and ends matters beyond any period
            before, after = at_ms.searchsorted(bounds_ms).tolist()
            first, last = max(before - 1, 0), min(after, last)
        at_ms = at_ms[first : last + 1]
    return Points(timing, at_ms, values(first, last + 1).view("<f4"))


def _plain(values: NDArray[np.float32], strides: columns.Words | None) -> tuple[str, bytes]:
    if strides is None:
        return EVEN, zstd.compress(values.tobytes())
    return STAMPED, zstd.compress(values.tobytes() + strides.tobytes())


def _tabled(values: NDArray[np.float32], strides: columns.Words | None) -> tuple[str, bytes]:
    parts = columns.parts_of(values.view("<i4"))
    if strides is None:
        return EVEN_TABLED, zstd.compress_apart(parts)
    return STAMPED_TABLED, zstd.compress_apart(parts + columns.parts_of(strides))


def _decoded(packed: Packed) -> tuple[Callable[[int, int], columns.Words], columns.Words | None]:
    """What gives the values' bits from one place to before another, and the strides, or None if they are even."""
    if packed.codec not in TAGS:
        raise Refusal(f"These readings were stored by a newer Wattward ({packed.codec}). Upgrade to open them.")
    payload = zstd.decompress(packed.data)
    if packed.codec in (EVEN, STAMPED):
        words = np.frombuffer(payload, "<i4")
        return lambda first, end: words[first:end], words[packed.count :] if packed.codec == STAMPED else None
    reader = columns.Reader(payload)
    values = reader.column(packed.count)
    return values.words, reader.column(packed.count - 1).words() if packed.codec == STAMPED_TABLED else None
