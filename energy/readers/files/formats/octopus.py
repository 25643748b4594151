"""Octopus Energy: kWh for each half hour, with its start and end."""

from dataclasses import replace

from energy.readers.files.layout import Layout, meter
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number


def layout(table: Table) -> Layout | None:
    if not {"consumption kwh", "start", "end"} <= set(table.names):
        return None
    place = table.names.index("consumption kwh")
    columns = {place: meter(table.header[place], "kWh", Number.ENERGY)}
    return replace(timed(table, "Octopus Energy"), columns=columns, day_order="dmy", whole_house=True)
