"""Octopus Energy: kWh for each half hour, with its start and end."""

from dataclasses import replace

from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number


def layout(table: Table) -> Layout | None:
    if not {"consumption kwh", "start", "end"} <= set(table.names):
        return None
    place = table.names.index("consumption kwh")
    # Its downloads of gas and of export look the same, so the file's name may overrule the title.
    columns = {place: Column(table.header[place], "", "kWh", Number.ENERGY, certain=True, role=None)}
    return replace(timed(table, "Octopus Energy"), columns=columns, day_order="dmy", whole_house=True)
