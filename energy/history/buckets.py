"""Minimum, maximum, energy and coverage between any instants, from the coarsest rollup that is exact for them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import Max, QuerySet
from numpy.typing import NDArray

from energy.history.days import QUARTER_S, THREE_HOURS_S, THREE_MINUTES_S, cells_of
from energy.history.models import Day
from energy.series import store
from energy.series.models import Stale
from energy.series.rows import select_among
from energy.series.spans import DAY_S, Seconds, Spans
from energy.series.trace import CELL, COMBINE, Trace


def _rollups(field: str, first: int, last: int, *appliance_ids: int) -> QuerySet[Day, Any]:
    days = Day.objects.filter(appliance__in=appliance_ids, day__range=(first, last))
    return days.order_by("appliance_id", "day").values_list("appliance_id", "day", field)


_ROLLUPS = {
    THREE_HOURS_S: partial(_rollups, "three_hourly"),
    QUARTER_S: partial(_rollups, "quarter_hourly"),
    THREE_MINUTES_S: partial(_rollups, "three_minutely"),
}
_FEW_CELLS = 6
_FEW_ODD_EDGES = 4


@dataclass(frozen=True, eq=False)
class Buckets:
    """One appliance's values between consecutive edges. Where nothing is known, the extremes are NaN."""

    min_w: NDArray[np.float64]
    max_w: NDArray[np.float64]
    energy_wh: NDArray[np.float64]
    export_wh: NDArray[np.float64]
    known_s: NDArray[np.float64]

    @property
    def mean_w(self) -> NDArray[np.float64]:
        """Over the known seconds."""
        with np.errstate(invalid="ignore"):
            return ((self.energy_wh - self.export_wh) * 3600 / self.known_s).clip(self.min_w, self.max_w)

    @classmethod
    def of_pieces(cls, trace: Trace) -> "Buckets":
        """One for each piece of a trace."""
        watts, hours = trace.values.astype(float), trace.lengths_s / 3600
        return cls(
            watts,
            watts,
            np.fmax(watts, 0) * hours,
            np.fmax(-watts, 0) * hours,
            np.where(trace.known, trace.lengths_s, 0.0),
        )

    def inverted(self) -> "Buckets":
        return Buckets(-self.max_w, -self.min_w, self.export_wh, self.energy_wh, self.known_s)

    def take_in(self, places: NDArray[np.intp], cells: NDArray[np.void], rows: list[int] | None = None) -> None:
        """Add cells, in order, to the bucket that each lies in. In a `_Table`, a row of them goes to each of `rows`."""
        if not len(places):
            return
        firsts = np.flatnonzero(np.append(True, places[1:] != places[:-1]))
        filled, sizes = places[firsts], np.diff(firsts, append=len(places))
        own, columns = _indexer(np.array(rows or [0])), _indexer(filled)
        chosen = own if isinstance(own, slice) or isinstance(columns, slice) else own[:, None], columns
        for name, combine in COMBINE.items():
            values, added = np.atleast_2d(getattr(self, name), cells[name])
            values[chosen] = combine(values[chosen], _combined(combine, added, firsts, sizes))


def _indexer(rising: NDArray[np.intp]) -> slice | NDArray[np.intp]:
    """A slice if they are consecutive, which is several times quicker."""
    return slice(rising[0], rising[-1] + 1) if rising[-1] - rising[0] == len(rising) - 1 else rising


class _Table:
    """Several appliances' buckets while they are filled, with a row for each."""

    def __init__(self, appliance_ids: Sequence[int], edges: Seconds) -> None:
        self.row_of, self.edges = {pk: row for row, pk in enumerate(dict.fromkeys(appliance_ids))}, edges
        shape = len(self.row_of), len(edges) - 1
        self._fields = [*np.full((2, *shape), np.nan), *np.zeros((3, *shape))]

    def take_in(self, appliance_ids: Sequence[int], starts: Seconds, cells: NDArray[np.void]) -> None:
        """A row of cells for each, in the table's order. The outer buckets also take what a widened period adds."""
        places = np.searchsorted(self.edges[1:-1], starts, "right")
        Buckets(*self._fields).take_in(places, cells, [self.row_of[pk] for pk in appliance_ids])

    def by_appliance(self) -> dict[int, Buckets]:
        return {pk: Buckets(*(values[row] for values in self._fields)) for pk, row in self.row_of.items()}


def _combined(
    combine: np.ufunc, values: NDArray[np.float32], firsts: NDArray[np.intp], sizes: NDArray[np.intp]
) -> NDArray[np.float64]:
    """In each row, one value for each group of consecutive ones."""
    if len(sizes) < 3 or sizes[1] > _FEW_CELLS or (sizes[2:-1] != sizes[1]).any():
        return np.asarray(combine.reduceat(values.astype(float), firsts, axis=1))
    # Many equal groups of a few cells are several times quicker by strides. The outer two may be cut short.
    start, end, size = firsts[1], firsts[-1], sizes[1]
    found = np.empty((len(values), len(firsts)))
    found[:, 0], found[:, -1] = (combine.reduce(part, 1, float) for part in (values[:, :start], values[:, end:]))
    found[:, 1:-1] = values[:, start:end:size]
    for offset in range(1, size):
        combine(found[:, 1:-1], values[:, start + offset : end : size], out=found[:, 1:-1])
    return found


def even_edges(start: int, end: int, points: int) -> Seconds:
    """About `points` buckets, on the grid of a rollup if one is fine enough. The outer two may be shorter."""
    width = -(-(end - start) // points)
    grid = next(
        (step for step in _ROLLUPS if width >= 0.7 * step and abs(round(width / step) * step / width - 1) < 0.43), 1
    )
    if grid == 1 and 1.8 * width >= THREE_MINUTES_S:  # fewer buckets, rather than more than a day of readings
        grid = THREE_MINUTES_S
    width = round(width / grid) * grid
    return np.concatenate(([start], np.arange(start // grid * grid + width, end, width), [end]))


def buckets(appliance_ids: Sequence[int], edges: Seconds) -> dict[int, Buckets]:
    found = _Table(appliance_ids, edges)
    inner = edges[1:-1]
    odd = inner[inner % QUARTER_S > 0]
    # A few edges off the quarter hours only make more ragged ends, which spares reading the days between them.
    cuts = odd if len(odd) <= _FEW_ODD_EDGES else odd[:0]
    steps = [step for step in _ROLLUPS if np.count_nonzero(inner % step) == np.count_nonzero(cuts % step)]
    first, last = int(edges[0]), int(edges[-1])
    if steps and appliance_ids and first < last:
        first, last = _widened(appliance_ids, first, last, steps[0])
    for start, end in pairwise([first, *cuts.tolist(), last]):
        _gather(found, start, end, steps)
    return found.by_appliance()


def _widened(appliance_ids: Sequence[int], start: int, end: int, step: int) -> tuple[int, int]:
    """Each end moves out to a rollup's grid if that takes in nothing more, as at the ends of a whole record."""
    first, last = start // step * step, -(-end // step) * step
    if not (start % QUARTER_S or end % QUARTER_S):
        return start, end
    known = select_among(_known, appliance_ids, start // DAY_S, (end - 1) // DAY_S)
    if any(first_s < start and end_s > first for first_s, end_s in known):
        first = start
    if any(first_s < last and end_s > end for first_s, end_s in known):
        last = end
    unchanged = (first, last) == (start, end) or select_among(_behind, appliance_ids, start, end)
    return (start, end) if unchanged else (first, last)


def _known(one_day: int, another: int, *appliance_ids: int) -> QuerySet[Day, Any]:
    return Day.objects.filter(appliance__in=appliance_ids, day__in=(one_day, another)).values_list("first_s", "end_s")


def _behind(start: int, end: int, *appliance_ids: int) -> QuerySet[Stale, Any]:
    return Stale.objects.filter(appliance__in=appliance_ids, start_s__lt=end, end_s__gt=start).values_list("pk")[:1]


def _gather(found: _Table, start: int, end: int, steps: list[int]) -> None:
    """The middle of a period comes from a rollup, and its ragged ends from the next finer."""
    if start >= end or not found.row_of:
        return
    # The readings at a ragged end are read anyway, and a few more cost less than another query.
    if not steps or (steps[0] == THREE_MINUTES_S and end - start < 2 * QUARTER_S):
        _from_readings(found, list(found.row_of), start, end)
        return
    step, *finer = steps
    first, last = -(-start // step) * step, end // step * step
    if first < last:
        _from_rollup(found, first, last, step)
    for ragged in [(start, first), (last, end)] if first < last else [(start, end)]:
        _gather(found, *ragged, finer)


def _from_rollup(found: _Table, start: int, end: int, step: int) -> None:
    stored: dict[int, dict[int, bytes]] = defaultdict(dict)
    for pk, day, data in select_among(_ROLLUPS[step], found.row_of, start // DAY_S, (end - 1) // DAY_S):
        stored[pk][day] = data
    read = [pk for pk in found.row_of if pk in stored]
    if lacking := [pk for pk in read if not all(stored[pk].values())]:
        _from_readings(found, lacking, start, end)
    by_days = defaultdict(list)  # appliances mostly have the same days
    for pk in read:
        if pk not in lacking:
            by_days[tuple(stored[pk])].append(pk)
    for days, ids in by_days.items():
        starts = np.add.outer(np.array(days) * DAY_S, np.arange(0, DAY_S, step)).ravel()
        inside = slice(*np.searchsorted(starts, [start, end]))
        cells = cells_of([data for pk in ids for data in stored[pk].values()], step).reshape(len(ids), -1)
        found.take_in(ids, starts[inside], cells[:, inside])


def _from_readings(found: _Table, pks: list[int], start: int, end: int) -> None:
    if end - start <= DAY_S:
        reads = [(pks, start, end)]
    else:
        segments = store.affecting(pks, start, end)
        windows = store.windows(store.days_in(store.extent(segments) & Spans.of([(start, end)])), segments)
        fullest = segments.aggregate(most=Max("count", default=1))["most"]
        reads = []
        for first, last in windows:
            at_once = max(store.WINDOW_DAYS * DAY_S // (fullest * (last - first) // DAY_S), 1)
            lots = (pks[place : place + at_once] for place in range(0, len(pks), at_once))
            reads += [(lot, max(first, start), min(last, end)) for lot in lots]
    for ids, first, last in reads:
        cuts = np.concatenate(([first], found.edges[(found.edges > first) & (found.edges < last)], [last]))
        cells = np.empty((len(ids), len(cuts) - 1), CELL)
        for row, power in enumerate(store.traces(ids, first, last).values()):
            cells[row] = power.cells(cuts)
        found.take_in(ids, cuts[:-1], cells)
