"""A table whose rows each begin with a period of days, such as "11/10/23 to 21/10/23"."""

import re
from collections.abc import Iterator

from energy.readers.files.table import Table, entry_of, records_of
from energy.readers.files.unpacking import Entry

_DATE = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}"
_PERIOD = re.compile(rf'^"?(?:[^\W\d]{{2,4}} )?({_DATE}) (?:[^\W\d]{{1,5}}|[-–]) ({_DATE})(?=$|[",;\t])', re.M)


def dated(entry: Entry, head: str) -> Table | None:
    if len(_PERIOD.findall(head)) < 2:  # one may be a title
        return None
    separator, records = records_of(entry)
    return Table.of(entry_of(entry.name, _rows([row for _, row in records]), separator))


def _rows(rows: list[list[str]]) -> Iterator[list[str]]:
    periods = [_PERIOD.match(row[0].strip()) for row in rows]
    header_at = next((place for place, period in enumerate(periods) if period), 0) - 1
    for place, (period, row) in enumerate(zip(periods, rows, strict=True)):
        if place < header_at:
            yield row
        else:
            yield [*(period.groups() if period else ("start", "end") if place == header_at else (row[0], "")), *row[1:]]
