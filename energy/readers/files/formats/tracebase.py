"""tracebase: no header, and watts over one second and over eight, at irregular steps."""

import re
from statistics import fmean

from energy.readers.files.cells import number_in
from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.options import Number
from energy.readers.readings import Form, Timing

_STAMP = re.compile(r"\d\d/\d\d/\d{4} \d\d:\d\d:\d\d")


def layout(table: Table) -> Layout | None:
    filled = [place for place in range(len(table.header)) if table.cells(place)]
    if any(table.header) or filled != [0, 1, 2] or not _STAMP.fullmatch(table.sample[0][0]):
        return None
    brief, longer = ([number_in(cell) or 0 for cell in table.cells(place)] for place in (1, 2))
    alike = abs(fmean(brief) - fmean(longer)) <= fmean(longer) / 10
    if any(watts % 1 for watts in brief + longer) or not (alike or table.separator == ";"):
        return None
    name = re.sub(r"_\d{4}\.\d\d\.\d\d$", "", table.stem)
    columns = {
        1: Column("Power over 1 s", name, "W", Number.POWER),
        2: Column("Power over 8 s", skipped="another column measures the same"),
    }
    return Layout("tracebase", (0,), columns, day_order="dmy", timing=Timing(Form.CHANGES, 1, 60, 1))
