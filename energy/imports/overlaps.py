"""How a file's readings compare with those that a channel has for the same time."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.imports.spool import Spool, Spooled, trace_with, windows
from energy.series import store
from energy.series.channels import find_channel
from energy.series.models import Source
from energy.series.spans import DAY_S, Spans, all_edges
from energy.series.trace import Trace
from households.models import Channel

_MOST_DISAGREEMENT = 0.2  # a utility's later export corrects a few estimates, but not most of the energy
_LEAST_COMPARED_S = 6 * 3600  # between readings of different steps, which agree only on average


@dataclass
class Stretch:
    """The seconds in which two sets of readings differ, with each one's net energy in them."""

    seconds: int = 0
    start_s: int = store.ALL_TIME[1]
    end_s: int = store.ALL_TIME[0]
    stored_wh: float = 0
    new_wh: float = 0

    def add(self, new: Trace, old: Trace, chosen: NDArray[np.bool_]) -> None:
        if len(pieces := np.flatnonzero(chosen)):
            lengths_s = new.lengths_s[pieces]
            self.seconds += int(lengths_s.sum())
            self.start_s = min(self.start_s, int(new.edges[pieces[0]]))
            self.end_s = max(self.end_s, int(new.edges[pieces[-1] + 1]))
            self.stored_wh += float(old.values[pieces] @ lengths_s) / 3600
            self.new_wh += float(new.values[pieces] @ lengths_s) / 3600


class Overlap:
    """A file's channel against its stored readings, and against those of files that are imported before it."""

    def __init__(
        self, part: Spooled, channel: Channel, earlier: Sequence[Spooled] = (), without: Collection[int] = ()
    ) -> None:
        """The sources whose ids are in `without` are taken not to be there."""
        self.covered = Stretch()  # the file's readings take the place of others
        self.outranked = Stretch()  # the others are finer, and stay in force
        self.common_s = 0
        self._apart_ws = self._together_ws = 0.0
        stored = store.affecting([channel.pk], *part.period)
        common = (store.extent(stored) | Spans.of(each.period for each in earlier)) & Spans.of([part.period])
        for start, end in windows(common, [part, *earlier], stored):
            self._compare(part.trace(start, end), trace_with(channel.pk, earlier, start, end, without))

    @property
    def contradicts(self) -> bool:
        """Whether the two mostly differ, which is the sign of a second device."""
        return self._apart_ws > _MOST_DISAGREEMENT * self._together_ws

    def _compare(self, whole_new: Trace, whole_old: Trace) -> None:
        new, old = _aligned(whole_new, whole_old)
        both = new.known & old.known
        differs = both & ~np.isclose(new.values, old.values, rtol=1e-5, atol=1e-3)
        self.common_s += int(new.lengths_s[both].sum())
        self.covered.add(new, old, differs & (new.step_s <= old.step_s))
        self.outranked.add(new, old, differs & (new.step_s > old.step_s))
        alike = both & (new.step_s == old.step_s)
        self._weigh(new.values[alike] * new.lengths_s[alike], old.values[alike] * new.lengths_s[alike])
        if (unlike := both & ~alike).any():
            new_is_finer = np.median(new.step_s[unlike]) < np.median(old.step_s[unlike])
            self._weigh(*(_by_day(whole_old, whole_new) if new_is_finer else _by_day(whole_new, whole_old)))

    def _weigh(self, one_ws: NDArray[np.floating], other_ws: NDArray[np.floating]) -> None:
        self._apart_ws += float(np.abs(one_ws - other_ws).sum())
        self._together_ws += float(np.maximum(np.abs(one_ws), np.abs(other_ws)).sum())


def is_superseded(source: Source, parts: Iterable[tuple[Channel, bool, Spooled]], wanted: Collection[str]) -> bool:
    """Whether a source's readings are no longer in force, other than for those of sources with the `wanted` digests."""
    later = set(source.household.sources.filter(digest__in=wanted, pk__gt=source.pk).values_list("pk", flat=True))
    for channel, created, part in parts:
        if created:  # it was deleted, and these readings with it
            return True
        newer = store.affecting([channel.pk], *part.period).filter(source__gt=source.pk)
        if newer.exclude(source__in=later).exists() and Overlap(part, channel, without=later).covered.seconds:
            return True
    return False


def outranked(source: Source, spooled: Spool) -> Iterator[tuple[Channel, Stretch]]:
    """Each channel on which other sources' finer readings differ from a stored file's, and stay in force."""
    for origin, part in spooled.channels.items():
        channel = find_channel(source.household, origin)
        if channel and store.affecting([channel.pk], *part.period).exclude(source=source).exists():
            overlap = Overlap(part, channel)
            if overlap.outranked.seconds and overlap.contradicts:
                yield channel, overlap.outranked


def _aligned(one: Trace, other: Trace) -> tuple[Trace, Trace]:
    edges = all_edges(one.edges, other.edges)
    return one.cut(edges), other.cut(edges)


def _by_day(coarse: Trace, fine: Trace) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """Each one's watt-seconds in each day, over the coarse one's whole intervals that the fine one knows."""
    whole = coarse.known & (coarse.lengths_s >= coarse.step_s)
    whole &= fine.integral(fine.known, coarse.edges) >= 0.95 * coarse.lengths_s
    if coarse.lengths_s[whole].sum() < _LEAST_COMPARED_S:
        return np.zeros(0), np.zeros(0)
    days = (coarse.edges[:-1][whole] - coarse.start) // DAY_S
    each_ws = coarse.values * coarse.lengths_s, fine.integral(np.nan_to_num(fine.values), coarse.edges)
    coarse_ws, fine_ws = (np.bincount(days, ws[whole]).astype(float) for ws in each_ws)
    return coarse_ws, fine_ws
