"""Tables that stand side by side, each with its own times."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import pyarrow as pa

from energy.readers.files.cells import is_value
from energy.readers.files.stamps import DAY_MS, UNREADABLE, instants
from energy.readers.files.table import Table, entry_of, rows_of
from energy.readers.files.timing import time_places


@dataclass(frozen=True)
class _Part:
    titles: list[str]
    rows: list[list[str]]
    first_ms: int
    last_ms: int


def parted(table: Table) -> list[Table]:
    """Gives each table by itself, less any that only sums up another, as days do beside their quarter hours."""
    times = sorted(time_places(table))
    if len(firsts := _first_columns(table, times)) < 2:
        return [table]
    rows = list(rows_of(table))
    parts = [_part(table, rows, times, *bounds) for bounds in pairwise([*firsts, len(table.header)])]
    kept = [part for part in parts if part.rows and not any(_sums_up(part, other) for other in parts)]
    notes = ("A table that only sums up the one beside it was left out.",) * any(
        part.rows and part not in kept for part in parts
    )
    tables = []
    for count, part in enumerate(kept):
        twins = sum(other.titles == part.titles and _overlap(part, other) for other in kept[:count])
        values = {title for place, title in enumerate(table.header) if title and place not in times}
        titles = [f"{title} {twins + 1}" if twins and title in values else title for title in part.titles]
        entry = entry_of(table.entry.name, [titles, *part.rows], table.separator)
        entry = replace(entry, among_others=table.entry.among_others)
        tables.append(replace(Table.of(entry), above=table.above, notes=table.notes + notes))
    return tables


def _first_columns(table: Table, times: list[int]) -> list[int]:
    """Where each table starts: at a time after values, which is titled like the first or follows an empty column."""
    if len(times) < 2:
        return [0]
    words = [re.sub(r" ?\d+$", "", name).rpartition(" ")[2] for name in table.names]
    values = [place for place in range(len(words)) if place not in times and table.mostly(place, is_value)]
    firsts = [0]
    for before, place in pairwise(times):
        set_apart = not (table.header[place - 1] or table.cells(place - 1))
        alike = words[place] and words[place] == words[times[0]]
        between_values = any(before < each < place for each in values) and values[-1] > place
        if (alike or set_apart) and between_values and len(set(table.cells(place))) * 2 > len(table.cells(place)):
            firsts.append(place)
    own_times = any(table.cells(place) != table.cells(times[0]) for place in firsts[1:])
    return firsts if own_times else [0]


def _part(table: Table, rows: list[list[str]], times: list[int], start: int, end: int) -> _Part:
    width = max(at for at in range(start, end) if table.header[at] or table.cells(at)) + 1 - start
    own = [(row[start:] + [""] * width)[:width] for row in rows if any(row[start:end])]
    time = next(place for place in times if place >= start) - start
    at_ms, _ = instants(pa.array([row[time] for row in own], pa.string()), "dmy")
    known_ms = at_ms[at_ms != UNREADABLE].tolist() or [0]
    return _Part(table.header[start : start + width], own, min(known_ms), max(known_ms))


def _sums_up(part: _Part, other: _Part) -> bool:
    within = other.first_ms - DAY_MS < part.first_ms and part.last_ms <= other.last_ms
    return part.titles == other.titles and within and 3 * len(part.rows) < len(other.rows) and _overlap(part, other)


def _overlap(part: _Part, other: _Part) -> bool:
    return part.first_ms <= other.last_ms and other.first_ms <= part.last_ms
