"""FRITZ!DECT and FRITZ!Smart Energy plugs: rows say only 9:15, 18, Do. or 17.2., and the header says when they end."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from energy.readers.files.cells import number_in, tidy
from energy.readers.files.layout import Column, Layout
from energy.readers.files.stamps import month_number
from energy.readers.files.table import Table, entry_of, records_of
from energy.readers.files.unpacking import Entry
from energy.readers.meaning.units import ENERGY_UNITS
from energy.readers.options import Number
from households.refusal import Refusal

_HEADER = ["start", "end", "FRITZ! energy (Wh)"]
_EXPORTED = re.compile(r"^\W*Datum/\w+\W.*Ansicht.*?(\d\d)\.(\d\d)\.(\d{4}) (\d\d)[-:](\d\d)", re.M | re.I)
_DOWNLOAD = re.compile(r"(.+)_\d\d\.\d\d\.\d{4}_\d\d-\d\d_.*|\d{8}-\d{6}-(id\d+)_.*")
_QUARTER, _DAY = timedelta(minutes=15), timedelta(days=1)


def dated(entry: Entry, head: str) -> Table | None:
    if not (found := _EXPORTED.search(head)):
        return None
    rows = [[tidy(cell) for cell in row] for _, row in records_of(entry)[1] if len(row) > 2 and row[2]]
    rows = [row for row in rows if re.search(r"\d|jetzt|^\w\w\.$", row[0], re.I)]
    try:
        day, month, year, hour, minute = map(int, found.groups())
        exported = datetime(year, month, day, hour, minute, tzinfo=UTC)  # a clock's time; its zone comes later
        periods = list(_periods([row[0] for row in reversed(rows)], exported))
    except (ValueError, OverflowError) as error:
        raise Refusal(f"The times of this FRITZ! export cannot be read: {error}.") from error
    timed = [
        (f"{start:%F %R}", f"{end:%F %R}", _energy_wh(row[1], row[2]))
        for (start, end), row in zip(reversed(periods), rows, strict=True)
    ]
    return Table.of(entry_of(entry.name, [_HEADER, *timed]))


def layout(table: Table) -> Layout | None:
    if table.header != _HEADER:
        return None
    named = _DOWNLOAD.fullmatch(table.stem)
    name = (named[1] or f"FRITZ! {named[2]}").replace("_", " ") if named else "FRITZ! plug"
    column = Column("Energie", name, "Wh", Number.ENERGY, certain=True, unnamed=not named)
    return Layout("FRITZ!DECT", (0,), {2: column}, (1,))


def _energy_wh(cell: str, unit: str) -> float | str:
    """A cell that cannot be read stays as it is, to be named with its row."""
    value = number_in(cell, "point" if "," not in cell and unit.lower() == "kwh" else "comma")
    scale = {name.lower(): scale for name, scale in ENERGY_UNITS.items()}.get(unit.lower().rstrip("."))
    return cell if value is None else f"{cell} in {unit}" if scale is None else round(value * scale, 4)


def _periods(labels: list[str], exported: datetime) -> Iterator[tuple[datetime, datetime]]:
    """Each row's start and end, for labels that run back from the time of the export."""
    later = exported
    for place, label in enumerate(labels):
        if label.lower() == "jetzt":
            start = _period(labels[1], later)[1] if len(labels) > 1 else later
            end = start + _QUARTER
        else:
            start, end = _period(label, later)
        # The last day or month was still under way.
        yield start, exported if not place and start + 4 * _QUARTER <= exported < end else end
        later = start


def _period(label: str, later: datetime) -> tuple[datetime, datetime]:
    """The last period with this label that does not start after `later`, but for an hour that the clocks repeat."""
    if clock := re.fullmatch(r"(\d\d?)(?::(\d\d)(?::00)?)?|[^\W\d]{2,3}\.?", label):  # a weekday stands for midnight
        start = later.replace(hour=int(clock[1] or 0) % 24, minute=int(clock[2] or 0))
        start -= _DAY * (start > later + 4 * _QUARTER)
        return start, start + (_QUARTER if clock[2] else timedelta(hours=6))
    if date := re.fullmatch(r"(\d\d?)\.(\d\d?)\.?(\d{4})?", label):
        day, month = int(date[1]), int(date[2])
        start = datetime(later.year - ((month, day) > (later.month, later.day)), month, day, tzinfo=UTC)
        return start, start + _DAY
    if not (month_of := re.fullmatch(r"(\S+) (\d{4})", label)):
        raise ValueError(f"“{label[:40]}” is not a time, day or month")
    start = datetime(int(month_of[2]), month_number(month_of[1]), 1, tzinfo=UTC)
    return start, (start + 31 * _DAY).replace(day=1)
