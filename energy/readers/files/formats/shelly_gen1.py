"""Shelly EM and 3EM, first generation: Wh for ten minutes or one, in shuffled and repeated blocks."""

import re
from dataclasses import replace

from energy.readers.files.layout import Layout, meter
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number


def layout(table: Table) -> Layout | None:
    columns = {}
    for place, name in enumerate(table.names):
        if found := re.fullmatch(r"(active|returned) energy wh( [abc12])?", name):
            column = meter(table.header[place], "Wh", Number.ENERGY, export=found[1] == "returned")
            # Each phase comes in a file of its own, and must not take another's place.
            column = replace(column, name=f"mains{(found[2] or '').upper()}".removesuffix(" 1"))
            # A two-channel meter's second clamp is seldom on the mains as well.
            columns[place] = replace(column, name="channel 2", kind=None) if found[2] == " 2" else column
    if not columns or "date time utc" not in table.names:
        return None
    return replace(timed(table, "Shelly EM, first generation"), columns=columns)
