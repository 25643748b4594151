"""Emoncms: a graph's export with "tag:name" titles, or a feed's, which is named by its number and has no header."""

import re
from dataclasses import replace

from energy.readers.files.formats import any_table
from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.meaning.evidence import NOT_ELECTRICITY
from energy.readers.meaning.units import less_unit
from energy.readers.options import Number


def layout(table: Table) -> Layout | None:
    graph = {"unix timestamp", "date time string"} & set(table.names) and ":" in "".join(table.header)
    if not graph and (any(table.header) or not table.stem.isdigit() or len(table.stem) > 6):
        return None
    plain = any_table.layout(table)
    columns = {place: _feed(column) for place, column in plain.columns.items()}
    return replace(plain, format="Emoncms", columns=columns, day_order="dmy")


def _feed(column: Column) -> Column:
    """A feed with no unit may be power or a counter, which its values tell apart."""
    shown = column.shown or less_unit(column.title)[0]
    column = replace(column, shown=f"feed {shown}" if shown[:1].isdigit() else shown.replace(":", " ").strip())
    if re.fullmatch(r"(.*:)? ?use(_kwh)?", column.title, re.I):  # Emoncms's name for all that the house uses
        column = replace(column, label=re.sub(r".*use", "house use", column.title, flags=re.I))
    elif re.fullmatch(r"(.*:)? ?t\d", column.title, re.I):  # and for its thermometers
        column = replace(column, skipped=NOT_ELECTRICITY)
    return replace(column, number=None if column.number is Number.POWER and not column.unit else column.number)
