"""Sets of whole seconds, kept as sorted intervals."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

DAY_S = 86_400

Seconds = NDArray[np.int64]


def all_edges(*edges: ArrayLike) -> Seconds:
    """Each of these seconds once, in order. `np.union1d` hashes them, which is tens of times slower for sorted ones."""
    joined = np.sort(np.concatenate(edges, axis=None), kind="stable")
    return np.append(joined[:1], joined[1:][joined[1:] != joined[:-1]])


@dataclass(frozen=True, eq=False)
class Spans:
    """Intervals that neither overlap nor touch, in order. Each excludes its end."""

    start: Seconds
    end: Seconds

    @classmethod
    def of(cls, pairs: Iterable[tuple[int, int]] = ()) -> "Spans":
        """From intervals in any order, which may overlap."""
        start, end = np.array(sorted(p for p in pairs if p[0] < p[1]), np.int64).reshape(-1, 2).T
        return cls(start, np.maximum.accumulate(end)).bridged(1)

    @classmethod
    def where(cls, edges: Seconds, chosen: NDArray[np.bool_]) -> "Spans":
        """The pieces between consecutive `edges` that are `chosen`."""
        padded = np.concatenate(([False], chosen, [False]))
        turns = edges[np.flatnonzero(padded[1:] != padded[:-1])]
        return cls(turns[::2], turns[1::2])

    def __len__(self) -> int:
        return len(self.start)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.start.tolist(), self.end.tolist(), strict=True)

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Spans":
        return Spans(self.start[chosen], self.end[chosen])

    def __and__(self, other: "Spans") -> "Spans":
        return self._combine(other, np.logical_and)

    def __or__(self, other: "Spans") -> "Spans":
        return self._combine(other, np.logical_or)

    def __sub__(self, other: "Spans") -> "Spans":
        return self._combine(other, np.greater)

    @property
    def lengths_s(self) -> Seconds:
        return self.end - self.start

    def contain(self, at: Seconds) -> NDArray[np.bool_]:
        return np.searchsorted(self.start, at, "right") > np.searchsorted(self.end, at, "right")

    def bridged(self, pause_s: int) -> "Spans":
        """Joined across every pause shorter than `pause_s`."""
        if not len(self):
            return self
        apart = self.start[1:] - self.end[:-1] >= pause_s
        return Spans(self.start[np.append(True, apart)], self.end[np.append(apart, True)])

    def _combine(self, other: "Spans", keep: np.ufunc) -> "Spans":
        edges = all_edges(self.start, self.end, other.start, other.end)
        return Spans.where(edges, keep(self.contain(edges[:-1]), other.contain(edges[:-1])))
