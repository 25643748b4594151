"""Shelly EM and 3EM, first generation: Wh for ten minutes or one, in shuffled and repeated blocks."""

import re
from dataclasses import replace

from energy.readers.files.layout import Column, Layout, meter
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number
from households.roles import Flow, Role

_PHASES = {" a": 1, " b": 2, " c": 3}


def layout(table: Table) -> Layout | None:
    columns = {}
    for place, name in enumerate(table.names):
        if found := re.fullmatch(r"(active|returned) energy wh( [abc12])?", name):
            column = meter(table.header[place], "Wh", Number.ENERGY, export=found[1] == "returned")
            # Each phase comes in a file of its own, and must not take another's place.
            column = replace(
                column, name=f"mains{(found[2] or '').upper()}".removesuffix(" 1"), phase=_PHASES.get(found[2])
            )
            # A two-channel meter's second clamp is seldom on the mains as well.
            columns[place] = _second(column) if found[2] == " 2" else column
    if not columns or "date time utc" not in table.names:
        return None
    return replace(timed(table, "Shelly EM, first generation"), columns=columns, clamp=True)


def _second(column: Column) -> Column:
    flow = Flow.FEEDS if column.flow is Flow.FEEDS else Flow.BOTH
    return replace(column, name="channel 2", role=Role.APPLIANCE, flow=flow, kind=None)
