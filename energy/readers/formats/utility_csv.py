"""The Green Button CSV of PG&E, ComEd and others: a date, a start, an inclusive end, and kWh."""

import re
from dataclasses import replace

from energy.readers.formats.any_table import timed
from energy.readers.layout import Column, Layout, meter
from energy.readers.options import Number
from energy.readers.table import Table
from energy.readers.titles import NOT_ELECTRICITY, unit_named


def layout(table: Table) -> Layout | None:
    names = table.names
    columns = {
        place: meter(table.header[place], "kWh", Number.ENERGY, export=found[1] == "export")
        for place, name in enumerate(names)
        if (found := re.fullmatch(r"(usage|import|export)( kwh)?", name))
    }
    if not columns or not {"type", "date", "start time"} <= set(names):
        return None
    keys = tuple(names.index(name) for name in ("type", "units") if name in names)
    times = timed(table, "Green Button CSV")
    return replace(times, columns=columns, keys=keys, keyed=_keyed, day_order="mdy", whole_house=True)


def _keyed(column: Column, cells: tuple[str, ...]) -> Column:
    service, unit = cells[0], unit_named(cells[1]) if len(cells) > 1 else "kWh"
    title = f"{service} {column.title}"
    if "electric" not in service.lower() or unit not in ("Wh", "kWh"):
        return Column(title, skipped=NOT_ELECTRICITY)
    return replace(column, title=title, unit=unit)
