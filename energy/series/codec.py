"""Readings as they are stored. A codec's tag is its format version: a new layout gets a new tag."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import zstandard

from energy.readers.readings import Form, Timing
from energy.series.spans import DAY_S
from energy.series.tracing import LONGEST_FILL_S, Points
from households.refusal import Refusal

EVEN = "even-1"  # zstd of the values as little-endian float32; the stamps are evenly spaced
STAMPED = "stamped-1"  # the same, followed by the milliseconds between stamps as little-endian int32


class _Zstd(threading.local):
    """A context is costly to make, and not safe to share."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=3, write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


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


def pack(points: Points) -> Iterator[Packed]:
    """One for each UTC day that has readings."""
    timing, first = points.timing, 0
    while first < len(points.at_ms):
        midnight_ms = (points.at_ms[first] // (DAY_S * 1000) + 1) * DAY_S * 1000
        end = int(np.searchsorted(points.at_ms, midnight_ms))
        at_ms, payload = points.at_ms[first:end], points.values[first:end].astype("<f4", copy=False).tobytes()
        strides = np.diff(at_ms)
        even = (strides == strides[:1]).all()
        data = zstd.compress(payload if even else payload + strides.astype("<i4").tobytes())
        timed = timing.form.value, timing.step_s, timing.hold_s, timing.tail_s
        yield Packed(int(at_ms[0]), int(at_ms[-1]), len(at_ms), *timed, EVEN if even else STAMPED, data)
        first = end


def unpack(packed: Packed, period: tuple[int, int] | None = None) -> Points:
    """With a period, it may leave out readings that cannot affect its trace."""
    if packed.codec not in (EVEN, STAMPED):
        raise Refusal(f"These readings were stored by a newer Wattward ({packed.codec}). Upgrade to open them.")
    payload = zstd.decompress(packed.data)
    values = np.frombuffer(payload, "<f4", packed.count)
    if packed.codec == STAMPED:
        strides = np.frombuffer(payload, "<i4", offset=4 * packed.count)
        return Points(packed.timing, np.append(packed.first_ms, strides).cumsum(), values)
    stride = (packed.last_ms - packed.first_ms) // max(packed.count - 1, 1) or 1
    first, last = 0, packed.count - 1
    if period:
        bounds_ms = (period[0] - LONGEST_FILL_S - 1) * 1000, (period[1] + LONGEST_FILL_S + 1) * 1000
        first, last = (
            min(max((ms - packed.first_ms) // stride + n, 0), last) for ms, n in zip(bounds_ms, (-1, 1), strict=True)
        )
    at_ms = np.arange(packed.first_ms + first * stride, packed.first_ms + last * stride + 1, stride)
    return Points(packed.timing, at_ms, values[first : last + 1])
