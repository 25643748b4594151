"""A channel's value over a period, as a step function: work grows with the changes, not with the seconds."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from energy.series.spans import Seconds, Spans, all_edges

CELL = np.dtype([("min_w", "<f4"), ("max_w", "<f4"), ("energy_wh", "<f4"), ("export_wh", "<f4"), ("known_s", "<f4")])
EXACT_CELL = np.dtype(
    [(name, float) for name in CELL.names or ()]
)  # for cells that are added up before they are stored
# How each field of neighbouring cells becomes that of one.
COMBINE: dict[str, np.ufunc] = dict(zip(CELL.names or (), (np.fmin, np.fmax, np.add, np.add, np.add), strict=True))


class Quality(IntEnum):
    SAMPLED = 0
    FILLED = 1
    HELD = 2
    AVERAGED = 3


@dataclass(frozen=True, eq=False)
class Trace:
    """Piece `i` has `values[i]` from second `edges[i]` to `edges[i + 1]`. NaN is unknown."""

    edges: Seconds
    values: NDArray[np.float32]
    quality: NDArray[np.uint8]
    step_s: NDArray[np.int32]

    @classmethod
    def of(cls, edges: ArrayLike, values: ArrayLike, quality: Quality = Quality.SAMPLED, step_s: int = 1) -> "Trace":
        values = np.asarray(values, np.float32)
        size = len(values)
        return cls(np.asarray(edges, np.int64), values, np.full(size, quality, np.uint8), np.full(size, step_s, "i4"))

    @classmethod
    def from_seconds(cls, start: int, values: ArrayLike) -> "Trace":
        return cls.of(np.arange(start, start + np.size(values) + 1), values).merged()

    @classmethod
    def unknown(cls, start: int, end: int) -> "Trace":
        return cls.of([start, end], [np.nan])

    @property
    def start(self) -> int:
        return int(self.edges[0])

    @property
    def end(self) -> int:
        return int(self.edges[-1])

    @cached_property
    def lengths_s(self) -> Seconds:
        return np.diff(self.edges)

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.values)

    def where(self, chosen: NDArray[np.bool_]) -> Spans:
        return Spans.where(self.edges, chosen)

    def seconds(self) -> NDArray[np.float32]:
        return np.repeat(self.values, self.lengths_s)

    def piece_at(self, at: Seconds | int) -> NDArray[np.intp]:
        return np.asarray(np.searchsorted(self.edges, at, "right") - 1)

    def cut(self, edges: Seconds) -> "Trace":
        """On other edges within this trace, each piece taking the value at its start."""
        pieces = self.piece_at(edges[:-1])
        return Trace(edges, self.values[pieces], self.quality[pieces], self.step_s[pieces])

    def between(self, start: int, end: int) -> "Trace":
        """Trimmed, or padded with unknown, to exactly this period."""
        if end <= self.start or start >= self.end:
            return Trace.unknown(start, end)
        first = max(int(self.piece_at(start)), 0)
        last = min(int(self.piece_at(end - 1)), len(self.values) - 1) + 1
        edges = self.edges[first : last + 1].clip(start, end)
        inner = Trace(edges, self.values[first:last], self.quality[first:last], self.step_s[first:last])
        before = [Trace.unknown(start, inner.start)] if start < inner.start else []
        after = [Trace.unknown(inner.end, end)] if inner.end < end else []
        return Trace.joined([*before, inner, *after])

    @staticmethod
    def joined(parts: "list[Trace]") -> "Trace":
        """One trace from several that follow each other without a gap."""
        if len(parts) == 1:
            return parts[0]
        return Trace(
            np.concatenate([*(part.edges[:-1] for part in parts), parts[-1].edges[-1:]]),
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.quality for part in parts]),
            np.concatenate([part.step_s for part in parts]),
        )

    def over(self, under: "Trace") -> "Trace":
        """This trace, with its unknown stretches taken from another of the same period."""
        edges = all_edges(self.edges, under.edges)
        top, bottom = self.cut(edges), under.cut(edges)
        return Trace(
            edges,
            np.where(top.known, top.values, bottom.values),
            np.where(top.known, top.quality, bottom.quality),
            np.where(top.known, top.step_s, bottom.step_s),
        ).merged()

    def merged(self) -> "Trace":
        """With equal neighbours joined. Means keep their own intervals, which bound what can be claimed of them."""
        values, quality, step_s, known = self.values, self.quality, self.step_s, self.known
        differs = (values[1:] != values[:-1]) | (quality[1:] != quality[:-1]) | (step_s[1:] != step_s[:-1])
        differs |= quality[1:] == np.uint8(Quality.AVERAGED)
        differs &= known[1:] | known[:-1]
        if differs.all():
            return self
        kept = np.flatnonzero(np.append(True, differs))
        return Trace(np.append(self.edges[kept], self.end), values[kept], quality[kept], step_s[kept])

    def integral(self, rate: NDArray[np.generic], edges: Seconds) -> NDArray[np.float64]:
        """The sum over seconds of a per-piece `rate`, between each pair of consecutive `edges`."""
        return self._integral(rate, edges, self.piece_at(edges))

    def _integral(self, rate: NDArray[Any], edges: Seconds, pieces: NDArray[np.intp]) -> NDArray[np.float64]:
        pieces = np.minimum(pieces, len(rate) - 1)
        amounts = self.lengths_s.astype(np.float64)
        amounts *= rate
        whole = np.where(pieces[1:] > pieces[:-1], np.add.reduceat(amounts, pieces)[:-1], 0)
        return whole + np.diff(np.multiply(rate[pieces], edges - self.edges[pieces], dtype=np.float64))

    def extreme(self, pick: np.ufunc, edges: Seconds) -> NDArray[np.float32]:
        """`np.fmin` or `np.fmax` of the values between each pair of consecutive `edges`."""
        return self._extreme(pick, self.piece_at(edges[:-1]), self.piece_at(edges[1:] - 1))

    def _extreme(self, pick: np.ufunc, first: NDArray[np.intp], last: NDArray[np.intp]) -> NDArray[np.float32]:
        return pick(pick.reduceat(self.values[: last[-1] + 1], first), self.values[last])

    def energy_wh(self, edges: Seconds) -> NDArray[np.float64]:
        """Energy drawn. Export is never set against it."""
        return self.integral(np.fmax(self.values, 0), edges) / 3600

    def cells(self, edges: Seconds, record: np.dtype[np.void] = CELL) -> NDArray[np.void]:
        """A `CELL` for each pair of consecutive `edges`."""
        cells = np.zeros(len(edges) - 1, record)
        pieces = self.piece_at(edges)
        first, last = pieces[:-1], pieces[1:] - (self.edges[pieces[1:]] == edges[1:])
        cells["min_w"], cells["max_w"] = self._extreme(np.fmin, first, last), self._extreme(np.fmax, first, last)
        cells["energy_wh"] = self._integral(np.fmax(self.values, 0), edges, pieces) / 3600
        cells["known_s"] = np.diff(edges) if self.known.all() else self._integral(self.known, edges, pieces)
        if (cells["min_w"] < 0).any():
            cells["export_wh"] = self._integral(np.fmax(-self.values, 0), edges, pieces) / 3600
        return cells
