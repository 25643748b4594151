"""`Day` rows made from a labelled trace, and outlines read back from them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
from django.db.models import QuerySet

from energy.detection.outline import STRETCH, Outline
from energy.detection.rules import UNSEEN, RuleState
from energy.history.models import Day
from energy.series import rows
from energy.series.codec import zstd
from energy.series.spans import DAY_S, Spans
from energy.series.trace import CELL, COMBINE, EXACT_CELL, Trace

THREE_MINUTES_S = 180
QUARTER_S = 900
THREE_HOURS_S = 10_800
_COARSEST_ROLLED_UP_S = 30  # coarser readings are hardly more than their three-minute cells would be


def days_of(
    appliance_id: int, power: Trace, outline: Outline, states: list[RuleState]
) -> Iterator[tuple[int, Day | None]]:
    """Each whole day of a trace, with its unsaved row or None if nothing is known of it."""
    starts, ends, steps = (each[power.known] for each in (power.edges[:-1], power.edges[1:], power.step_s))
    cell_s = THREE_MINUTES_S if (steps <= _COARSEST_ROLLED_UP_S).any() else QUARTER_S
    finest = power.cells(np.arange(power.start, power.end + 1, cell_s), EXACT_CELL).reshape(len(states), -1)
    quarters = _coarser(finest, QUARTER_S // cell_s)
    longer = _coarser(quarters, THREE_HOURS_S // QUARTER_S).reshape(len(states), -1)
    quarters = quarters.reshape(len(states), -1)
    midnights = np.arange(power.start, power.end + 1, DAY_S)
    cuts = np.searchsorted(outline.edges, midnights)
    pieces = zip(np.searchsorted(ends, midnights[:-1], "right"), np.searchsorted(starts, midnights[1:]), strict=True)
    for index, (start, state, (first, after)) in enumerate(zip(midnights[:-1].tolist(), states, pieces, strict=True)):
        if first == after:
            yield start // DAY_S, None
            continue
        step_s = int(steps[first:after].min())
        row = Day(
            appliance_id=appliance_id,
            day=start // DAY_S,
            first_s=max(int(starts[first]), start),
            end_s=min(int(ends[after - 1]), start + DAY_S),
            known_s=int(longer[index]["known_s"].sum()),
            step_s=step_s,
            seen=state.seen,
            on_since=state.on_since,
            three_hourly=longer[index].tobytes(),
            quarter_hourly=zstd.compress(quarters[index].tobytes()),
            three_minutely=_by_field(finest[index]) if step_s <= _COARSEST_ROLLED_UP_S else b"",
            outline=zstd.compress(outline.stretches[cuts[index] : cuts[index + 1]].tobytes()),
        )
        yield row.day, row


def cells_of(stored: Collection[bytes], step_s: int) -> np.ndarray:
    """The cells of several days, from their rows' rollups of this step."""
    joined = b"".join(stored if step_s == THREE_HOURS_S else map(zstd.decompress, stored))
    if step_s != THREE_MINUTES_S:
        return np.frombuffer(joined, CELL)
    by_field = np.frombuffer(joined, "<f4").reshape(len(stored), len(COMBINE), -1)
    cells = np.empty(by_field[:, 0].shape, CELL)
    for place, name in enumerate(COMBINE):
        cells[name] = by_field[:, place]
    return cells.ravel()


def stored_days(appliance_id: int, start: int, end: int) -> QuerySet[Day]:
    return Day.objects.filter(appliance_id=appliance_id, day__gte=start // DAY_S, day__lte=(end - 1) // DAY_S)


def state_at(appliance_id: int, midnight: int) -> RuleState:
    """The rules' stored state in the second before a UTC midnight."""
    return next((RuleState(*row) for row in rows.select(_state, appliance_id, (midnight - 1) // DAY_S)), UNSEEN)


def _state(appliance_id: int, day: int) -> QuerySet[Day, Any]:
    return Day.objects.filter(appliance=appliance_id, day=day).values_list("seen", "on_since")


def stored_spans(appliance_id: int, start: int, end: int) -> Spans:
    """From the first to the last known second of each of `stored_days`."""
    return Spans.of(rows.select(_spans, appliance_id, start // DAY_S, (end - 1) // DAY_S))


def _spans(appliance_id: int, first: int, last: int) -> QuerySet[Day, Any]:
    return Day.objects.filter(appliance=appliance_id, day__range=(first, last)).values_list("first_s", "end_s")


def _outlines(appliance_id: int, first: int, last: int) -> QuerySet[Day, Any]:
    return Day.objects.filter(appliance=appliance_id, day__range=(first, last)).values_list("day", "outline")


def outline(appliance_id: int, start: int, end: int, unsaved: Mapping[int, Day | None] | None = None) -> Outline:
    """The rules' outline of the whole UTC days that a period touches."""
    first, after = start // DAY_S, -(-end // DAY_S)
    packed: dict[int, Any] = dict(rows.select(_outlines, appliance_id, first, after - 1))
    packed |= {day: row and bytes(row.outline) for day, row in (unsaved or {}).items() if first <= day < after}
    read = [day for day, data in packed.items() if data is not None]
    parts = [
        Outline(
            since * DAY_S,
            np.frombuffer(b"".join([zstd.decompress(packed[day]) for day in range(since, until)]), STRETCH),
        )
        for since, until in _consecutive(read)
    ]
    return Outline.joined(parts, first * DAY_S, after * DAY_S)


def _consecutive(days: list[int]) -> Spans:
    ordered = np.array(sorted(days), np.int64)
    return Spans(ordered, ordered + 1).bridged(1)


def _by_field(cells: np.ndarray) -> bytes:
    """Like values lie together, and so take less room."""
    return zstd.compress(b"".join(cells[name].astype("<f4").tobytes() for name in COMBINE))


def _coarser(cells: np.ndarray, factor: int) -> np.ndarray:
    groups = cells.reshape(-1, factor)
    merged = np.zeros(len(groups), CELL)
    for name, combine in COMBINE.items():
        merged[name] = combine.reduce(groups[name], axis=1)
    return merged
