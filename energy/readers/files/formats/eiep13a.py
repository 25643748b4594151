"""EIEP13A, in which New Zealand's retailers give a home its data: a DET record for each register and interval."""

import re
from collections.abc import Iterator
from dataclasses import replace

from energy.readers.files.layout import Column, Layout, meter
from energy.readers.files.table import Table, entry_of, records_of
from energy.readers.files.unpacking import Entry
from energy.readers.options import Number

_HEADER = ["start", "end", "connection", "direction", "register", "kWh"]
_FIRST_RECORD = re.compile(r"\W*HDR\W+ICPCONS\b", re.I)
_EXPORT = "I"  # injection into the network, as X is extraction from it


def dated(entry: Entry, head: str) -> Table | None:
    if not _FIRST_RECORD.match(head):
        return None
    records = [[cell.strip().upper() for cell in row] + [""] * 13 for _, row in records_of(entry)[1]]
    return Table.of(entry_of(entry.name, _rows([record for record in records if record[0] == "DET"])))


def layout(table: Table) -> Layout | None:
    if table.header != _HEADER:
        return None
    times = Layout("EIEP13A", (0,), {5: Column("kWh")}, (1,), zone="Pacific/Auckland", day_order="dmy")
    return replace(times, keys=(2, 3, 4), keyed=_keyed, whole_house=True)


def _keyed(_: Column, cells: tuple[str, ...]) -> Column:
    name, direction, register = cells
    column = meter(f"{register} {direction}", "kWh", Number.ENERGY, export=direction == _EXPORT, part="tariff")
    return replace(column, name=name)


def _rows(records: list[list[str]]) -> Iterator[list[str]]:
    several = len({record[2] for record in records}) > 1
    yield _HEADER
    for _, _, icp, _, clock, serial, direction, content, hours, start, end, _, kwh, *_ in records:
        offset = "+12:00" * (clock == "NZST")
        # An interval starts one second after the last one's end.
        times = [re.sub(r"(?<=:\d\d):01$", ":00", start) + offset, end + offset]
        yield [*times, f"mains {icp}" if several else "mains", direction, f"{serial} {content}{hours}", kwh]
