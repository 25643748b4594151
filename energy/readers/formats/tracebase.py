"""tracebase: no header, and watts over one second and over eight, at irregular steps."""

import re

from energy.readers.layout import Column, Layout
from energy.readers.options import Number
from energy.readers.readings import Form, Timing
from energy.readers.table import Table

_ROW = re.compile(r"\d\d/\d\d/\d{4} \d\d:\d\d:\d\d;-?\d+;-?\d+;?")


def layout(table: Table) -> Layout | None:
    if any(table.header) or not _ROW.fullmatch(table.separator.join(table.sample[0])):
        return None
    name = re.sub(r"_\d{4}\.\d\d\.\d\d$", "", table.stem)
    columns = {
        1: Column("Power over 1 s", name, "W", Number.POWER),
        2: Column("Power over 8 s", skipped="another column measures the same"),
    }
    return Layout("tracebase", (0,), columns, day_order="dmy", timing=Timing(Form.CHANGES, 1, 60, 1))
