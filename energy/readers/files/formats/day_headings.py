"""A table in which each date has a row to itself, above rows that have only a time of day, as EDF's has."""

import re
from collections.abc import Iterator
from itertools import pairwise

from energy.readers.files.stamps import CLOCK, is_stamp
from energy.readers.files.table import Table, entry_of, records_of
from energy.readers.files.unpacking import Entry

_HEADING = re.compile(r'^"?\d[\d./-]{5,9}"?[,;\t ]*\n"?\d\d?:\d\d', re.M)
_MIDNIGHT = re.compile(r"0?0:00(:00)?")


def dated(entry: Entry, head: str) -> Table | None:
    if not _HEADING.search(head):
        return None
    separator, records = records_of(entry)
    return Table.of(entry_of(entry.name, _rows([row for _, row in records]), separator))


def _rows(rows: list[list[str]]) -> Iterator[list[str]]:
    firsts = [row[0].strip() for row in rows]
    # Midnight beside the late evening, under one date, is that day's end.
    neighbours = (sorted(pair) for pair in pairwise(firsts))
    ends_the_day = any(_MIDNIGHT.fullmatch(early) and late.startswith("23:") for early, late in neighbours)
    day = ""
    for first, row in zip(firsts, rows, strict=True):
        if day and CLOCK.fullmatch(first):
            yield [f"{day} {'24:00' if ends_the_day and _MIDNIGHT.fullmatch(first) else first}", *row[1:]]
        elif is_stamp(first) and not "".join(row[1:]).strip():
            day = first
        else:
            yield row
