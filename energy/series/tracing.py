"""Readings from any number of sources become one trace."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from energy.readers.readings import PLAUSIBLE_POWER_W, STANDINGS, Form, Timing, last_of_each
from energy.readers.timing import CHANGE_ONLY
from energy.series.spans import DAY_S, all_edges
from energy.series.trace import Quality, Trace

LONGEST_FILL_S = 60
# A row that stands for more than this says nothing about the instant of a switch.
COARSEST_SAMPLE_S = 60


def in_order(at_ms: NDArray[np.int64], values: NDArray[np.float32]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Sorted by stamp. Of rows with one stamp, the last is kept."""
    kept = last_of_each(at_ms)
    return at_ms[kept], values[kept]


@dataclass(frozen=True, eq=False)
class Points:
    """Readings with strictly rising stamps."""

    timing: Timing
    at_ms: NDArray[np.int64]
    values: NDArray[np.float32]

    @classmethod
    def ordered(cls, timing: Timing, at_ms: NDArray[np.int64], values: NDArray[np.float32]) -> "Points":
        return cls(timing, *in_order(at_ms, values))

    @classmethod
    def joined(cls, parts: "Sequence[Points]") -> "Points":
        """Later parts win a repeated stamp, and the last gives the timing."""
        if len(parts) == 1:
            return parts[0]
        at_ms, values = np.concatenate([p.at_ms for p in parts]), np.concatenate([p.values for p in parts])
        return cls.ordered(parts[-1].timing, at_ms, values)


def trace_of(sources: Sequence[Sequence[Points]], start: int, end: int) -> Trace:
    """The finer source wins, then the newer. Sources, and the points of each, come oldest first.

    To be the same for any period, the points must reach one reading beyond `LONGEST_FILL_S` on each side of it.
    """
    wide = start - LONGEST_FILL_S - 1, end + LONGEST_FILL_S + 1
    standings = [part for parts in sources for part in parts if part.timing.form in STANDINGS]
    if standings:
        readings = ([part for part in parts if part.timing.form not in STANDINGS] for parts in sources)
        sources = [*([gap] for gap in _between_counters(standings)), *readings]
    layers = [layer for parts in reversed(_continued(sources)) for layer in _layers(parts, *wide)]
    layers.sort(key=lambda layer: layer[0])
    trace = None
    for _, alike in groupby(layers, key=lambda layer: layer[0]):
        for _, layer in alike:
            trace = layer if trace is None else trace.over(layer)
        if trace is not None:
            trace = _filled(trace)
    return Trace.unknown(start, end) if trace is None else trace.between(start, end)


def _between_counters(standings: Sequence[Points]) -> Iterator[Points]:
    """Gives the mean power from where one file left a counter to where the next takes it up.

    A counter that went back, or on by more than a home draws, is another counter, and says nothing of that time.
    """
    ends = [
        (at_ms, part.timing.form is Form.OPENING, standing_wh, part.timing.hold_s)
        for part in standings
        for at_ms, standing_wh in zip(part.at_ms.tolist(), part.values.tolist(), strict=True)
    ]
    for (left_ms, opened, left_wh, longest_s), (at_ms, opens, standing_wh, _) in pairwise(sorted(ends)):
        gap_s = (at_ms - left_ms) // 1000
        # Export counts down from zero.
        if opens and not opened and 0 < gap_s <= longest_s and left_wh and standing_wh / left_wh >= 1:
            watts = (standing_wh - left_wh) * 3600 / gap_s
            if abs(watts) <= PLAUSIBLE_POWER_W:
                yield Points(Timing.regular(gap_s, Form.MEANS), np.array([left_ms]), np.array([watts], np.float32))


def _continued(sources: Sequence[Sequence[Points]]) -> Sequence[Sequence[Points]]:
    """A change-only file's last value holds until the next such file begins, if that is within a day."""
    held = [[part for part in parts if part.timing.hold_s == CHANGE_ONLY.hold_s] for parts in sources]
    firsts = sorted(min(part.at_ms[0] for part in parts) for parts in held if parts)
    continued = list(sources)
    for index, parts in enumerate(held):
        if parts:
            last = max(parts, key=lambda part: part.at_ms[-1])
            following = np.array(firsts[bisect_right(firsts, last.at_ms[-1]) :][:1], np.int64)
            if len(following) and following[0] - last.at_ms[-1] <= DAY_S * 1000:
                continued[index] = [*sources[index], Points(last.timing, following, np.array([np.nan], np.float32))]
    return continued


def _layers(parts: Sequence[Points], start: int, end: int) -> list[tuple[int, Trace]]:
    """One source's trace for each timing in it, with its step. Any later reading of the source ends a hold."""
    by_timing: dict[Timing, list[Points]] = {}
    for part in parts:
        by_timing.setdefault(part.timing, []).append(part)
    groups = [_near(Points.joined(alike), start, end) for alike in reversed(by_timing.values())]
    stamps = all_edges(*(group.at_ms // 1000 for group in groups)) if len(groups) > 1 else None
    return [(group.timing.step_s, _pieces(group, stamps).between(start, end)) for group in groups]


def _near(points: Points, start: int, end: int) -> Points:
    first, last = np.searchsorted(points.at_ms, [start * 1000, end * 1000])
    kept = slice(max(first - 1, 0), last + 1)
    return Points(points.timing, points.at_ms[kept], points.values[kept])


def _pieces(points: Points, stamps: NDArray[np.int64] | None) -> Trace:
    timing = points.timing
    at, values = points.at_ms // 1000, points.values
    gaps = np.diff(at)
    if not gaps.all():
        at, values = _one_a_second(at, values, timing.form)
        gaps = np.diff(at)
    if stamps is None or timing.form is not Form.CHANGES:
        lapsed = np.append(np.flatnonzero(gaps > max(timing.hold_s, timing.tail_s)), len(at) - 1)
        lapse_at = at[lapsed] + timing.tail_s
    else:
        wait = np.append(stamps, np.iinfo(np.int64).max)[np.searchsorted(stamps, at, "right")] - at
        ends = at + np.where(wait <= max(timing.hold_s, timing.tail_s), wait, timing.tail_s)
        lapsed = np.flatnonzero(np.append(ends[:-1] < at[1:], True))
        lapse_at = ends[lapsed]
    quality = _quality(timing)
    if quality is not Quality.AVERAGED:
        # Most readings repeat the one before. Dropping them here spares every later step.
        bits, starts = values.view(f"u{values.itemsize}"), np.empty(len(at), bool)
        np.not_equal(bits[1:], bits[:-1], out=starts[1:])
        starts[0] = starts[lapsed[:-1] + 1] = True
        kept = np.flatnonzero(starts)
        at, values, lapsed = at[kept], values[kept], np.searchsorted(kept, lapsed, "right") - 1
    edges = np.insert(at, lapsed + 1, lapse_at)
    values = np.insert(values, lapsed[:-1] + 1, np.nan)
    return Trace.of(edges, values, quality, timing.step_s).merged()


def _one_a_second(
    at: NDArray[np.int64], values: NDArray[np.float32], form: Form
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    first = np.flatnonzero(np.append(True, np.diff(at) > 0))
    if form is Form.CHANGES:
        return at[first], values[np.append(first[1:], len(at)) - 1]
    with np.errstate(invalid="ignore"):
        means = np.add.reduceat(np.nan_to_num(values), first, dtype=float) / np.add.reduceat(~np.isnan(values), first)
    return at[first], means.astype(np.float32)


def _quality(timing: Timing) -> Quality:
    if timing.form is Form.CHANGES:
        return Quality.HELD
    finest_mean_s = 1 if timing.form is Form.MEANS else COARSEST_SAMPLE_S
    return Quality.AVERAGED if timing.step_s > finest_mean_s else Quality.SAMPLED


def _filled(trace: Trace) -> Trace:
    """A short gap between two samples takes their mean."""
    gaps = np.flatnonzero(~trace.known[1:-1]) + 1
    gaps = gaps[trace.edges[gaps + 1] - trace.edges[gaps] <= LONGEST_FILL_S]
    gaps = gaps[(trace.quality[gaps - 1] == Quality.SAMPLED) & (trace.quality[gaps + 1] == Quality.SAMPLED)]
    if not len(gaps):
        return trace
    values, quality, step_s = trace.values.copy(), trace.quality.copy(), trace.step_s.copy()
    values[gaps] = (values[gaps - 1] + values[gaps + 1]) / 2
    quality[gaps], step_s[gaps] = Quality.FILLED, step_s[gaps - 1]
    return Trace(trace.edges, values, quality, step_s)
