"""Home Assistant's energy download: a row for each entity, and a column for each interval."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median_low

import numpy as np
import pyarrow as pa

from energy.readers.files.layout import Column, Layout, meter
from energy.readers.files.stamps import instants
from energy.readers.files.table import Table, entry_of, rows_of
from energy.readers.meaning.evidence import NOT_ELECTRICITY
from energy.readers.meaning.units import ENERGY_UNITS, less_unit, unit_named
from energy.readers.meaning.words import less_quantity
from energy.readers.options import Number
from households.roles import Flow, Role

_HEADER = ["time", "statistic", "flow", "unit", "energy"]
_GRID = {"grid_consumption": False, "grid_return": True}
_BATTERY = {"battery_in": Flow.DRAWS, "battery_out": Flow.FEEDS}
_OTHERS = {"device_consumption": Role.APPLIANCE, "solar_production": Role.SOLAR}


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
    if unit not in ENERGY_UNITS or unit is None or flow not in (*_GRID, *_BATTERY, *_OTHERS):
        return Column(f"{entity_id} {flow}".strip(), skipped=NOT_ELECTRICITY if not unit else "not a meter or a device")
    if flow in _GRID:
        return meter(entity_id, unit, Number.ENERGY, export=_GRID[flow], part="tariff")
    column = Column(entity_id, unit=unit, number=Number.ENERGY, certain=True)
    if flow in _BATTERY:
        return replace(column, name="battery", role=Role.BATTERY, flow=_BATTERY[flow], part="tariff")
    name = less_quantity(less_unit(entity_id.lower().rpartition(".")[2])[0])
    return replace(column, name=name, role=_OTHERS[flow], device=entity_id)
