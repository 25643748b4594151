"""A table with a row for each day and a column for each time of day, as some utilities give."""

import re
from collections.abc import Iterator
from dataclasses import replace

from energy.readers.files.cells import is_value
from energy.readers.files.stamps import CLOCK
from energy.readers.files.table import Table, entry_of, rows_of
from energy.readers.files.timing import is_daily, time_places, timed, times_repeat

_NUMBERED = re.compile(r"(h|hh|he|hr|hour|hora|ora|stunde|period|interval)? ?\d{1,3}( ?[ap]m\b.*| k?wh)?")
_PERIODS_A_DAY = (24, 25, 48, 50, 96, 100)  # with room for the hour that repeats


def reshaped(table: Table) -> Table | None:
    clocks = {place: found[0] for place, title in enumerate(table.header) if (found := CLOCK.match(title))}
    numbered = [place for place, name in enumerate(table.names) if _NUMBERED.fullmatch(name)]
    if len(clocks) >= 23:
        title, labels = _by_the_clock(clocks)
    elif len(numbered) in _PERIODS_A_DAY and is_daily(table, timed(table, "")):
        title, labels = "period", {place: str(number) for number, place in enumerate(numbered, 1)}
    else:
        return None
    long = Table.of(entry_of(table.entry.name, _rows(table, title, labels), table.separator))
    return replace(long, above=table.above)


def _by_the_clock(clocks: dict[int, str]) -> tuple[str, dict[int, str]]:
    first, *_, last = clocks.values()
    marks_end = not first.startswith(("0:00", "00:00", "12:00"))
    if marks_end and last.startswith(("0:00", "00:00", "12:00")):
        clocks = clocks | {max(clocks): "24:00"}
    return "end time" if marks_end else "time", clocks


def _rows(table: Table, title: str, labels: dict[int, str]) -> Iterator[list[str]]:
    """Where a date has several rows, as for import and export, their columns of text tell them apart."""
    day, width, taken = timed(table, "").time[0], len(table.header), {*labels, *time_places(table)}
    texts = [at for at in range(width) if at not in taken and table.cells(at) and not table.mostly(at, is_value)]
    keys = texts if times_repeat(table) else []
    unit = re.search(r"\bk?wh\b", table.header[min(labels)], re.I)
    yield ["date", title, *(table.header[at] for at in keys), f"grid energy ({unit[0]})" if unit else "grid energy"]
    for row in (row + [""] * (width - len(row)) for row in rows_of(table)):
        # An empty 25th hour is no hour at all.
        cells = ((label, row[place]) for place, label in labels.items() if row[place] or title != "period")
        yield from ([row[day], label, *(row[at] for at in keys), cell] for label, cell in cells if row[day])
