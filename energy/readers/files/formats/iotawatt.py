"""IoTaWatt's query output: mean watts or Wh for each group, with a space after each comma."""

import re
from dataclasses import replace

from energy.readers.files.formats import any_table
from energy.readers.files.layout import Layout
from energy.readers.files.table import Table
from energy.readers.options import Number


def layout(table: Table) -> Layout | None:
    if not (table.spaced and table.sample and table.header[0] == "Time"):
        return None
    if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d[05]Z?|\d{9}[05]", table.sample[0][0]):
        return None
    plain = any_table.layout(table)
    columns = {
        place: replace(column, number=Number.MEAN) if column.number is Number.POWER else column
        for place, column in plain.columns.items()
    }
    return replace(plain, format="IoTaWatt", columns=columns)
