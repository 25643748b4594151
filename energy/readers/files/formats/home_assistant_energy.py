"""Home Assistant's energy download: a row for each entity, and a column for each interval."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median_low

import numpy as np
import pyarrow as pa

from energy.readers.files.cells import ENERGY_UNITS
from energy.readers.files.formats.home_assistant import entity
from energy.readers.files.layout import Column, Layout, meter
from energy.readers.files.stamps import instants
from energy.readers.files.table import Table, entry_of, rows_of
from energy.readers.options import Number
from energy.readers.titles import NOT_ELECTRICITY, unit_named

_HEADER = ["time", "statistic", "flow", "unit", "energy"]
_GRID = {"grid_consumption": False, "grid_return": True}


def reshaped(table: Table) -> Table | None:
    if table.names[:3] != ["entity id", "type", "unit"]:
        return None
    return Table.of(entry_of(table.entry.name, _rows(table)))


def layout(table: Table) -> Layout | None:
    if table.header != _HEADER:
        return None
    at_ms, _ = instants(pa.array(table.cells(0)), None)
    gaps_s = np.diff(np.unique(at_ms // 1000)).tolist()
    step_s = median_low(gaps_s) if gaps_s else None
    columns = {4: Column("energy")}
    return Layout("Home Assistant energy", (0,), columns, keys=(1, 2, 3), keyed=_keyed, lone_step_s=step_s)


def _rows(table: Table) -> Iterator[list[str]]:
    """Empty cells are left out, since each row has its own interval."""
    yield _HEADER
    for row in rows_of(table):
        yield from ([at, *row[:3], cell] for at, cell in zip(table.header[3:], row[3:], strict=False) if cell)


def _keyed(_: Column, cells: tuple[str, ...]) -> Column:
    entity_id, flow, unit = cells[0], cells[1].lower(), unit_named(cells[2])
    if unit not in ENERGY_UNITS or unit is None or flow not in (*_GRID, "device_consumption", "solar_production"):
        return Column(f"{entity_id} {flow}".strip(), skipped=NOT_ELECTRICITY if not unit else "not a meter or a device")
    if flow in _GRID:
        return meter(entity_id, unit, Number.ENERGY, export=_GRID[flow], part="tariff")
    name = entity(f"sensor.{entity_id.rpartition('.')[2]}").name
    column = Column(entity_id, name, unit, Number.ENERGY, certain=True, device=entity_id)
    return replace(column, export=flow == "solar_production")
