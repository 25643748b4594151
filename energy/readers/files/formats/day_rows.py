"""A table with a row for each day and a column for each time of day, as some utilities give."""

from collections.abc import Iterator

from energy.readers.files.stamps import CLOCK
from energy.readers.files.table import Table, entry_of, rows_of
from energy.readers.files.timing import timed


def reshaped(table: Table) -> Table | None:
    clocks = {place: found[0] for place, title in enumerate(table.header) if (found := CLOCK.match(title))}
    if len(clocks) < 23:
        return None
    return Table.of(entry_of(table.entry.name, _rows(table, clocks), table.separator))


def _rows(table: Table, clocks: dict[int, str]) -> Iterator[list[str]]:
    day, (first, *_, last) = timed(table, "").time[0], clocks.values()
    marks_end = not first.startswith(("0:00", "00:00", "12:00"))
    if marks_end and last.startswith(("0:00", "00:00", "12:00")):
        clocks = clocks | {max(clocks): "24:00"}
    yield ["date", "end time" if marks_end else "time", "grid energy"]
    for row in rows_of(table):
        yield from ([row[day], clock, row[place]] for place, clock in clocks.items() if max(place, day) < len(row))
