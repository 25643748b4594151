"""HomeWizard Energy: running counters of import and export, for each tariff."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from energy.readers.files.cells import number_in
from energy.readers.files.layout import Layout, meter
from energy.readers.files.stamps import HOUR_MS, instants
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number
from energy.readers.readings import PLAUSIBLE_POWER_W
from households.refusal import Refusal

_MOST_KWH = 1_000_000


def layout(table: Table) -> Layout | None:
    columns = {
        place: meter(title, "kWh", Number.COUNTER, export=found[1] == "export", part=found[2] and "tariff")
        for place, (title, name) in enumerate(zip(table.header, table.names, strict=True))
        if (found := re.fullmatch(r"(import|export)( t\d)? kwh", name))
    }
    rest = [name for place, name in enumerate(table.names) if place not in columns and name]
    if not columns or "time" not in rest or any(name.endswith(("kwh", "w")) and "max" not in name for name in rest):
        return None
    times = timed(table, "HomeWizard")
    at_ms, _ = instants(table.first_block().cells[times.time[0]], "dmy")
    step_h = float(np.median(np.abs(np.diff(at_ms)))) / HOUR_MS if len(at_ms) > 1 else np.inf
    counts = [_counts(table, place, step_h) for place in columns]
    if False in counts or True not in counts:
        return None
    # Only the utility's own meter, read through its P1 port, counts by tariff.
    return replace(times, columns=columns, clamp=not any(column.part for column in columns.values()))


def _counts(table: Table, place: int, step_h: float) -> bool | None:
    """Others use these titles for the energy of each interval. None if the first rows cannot tell."""
    mark = "comma" if any("," in cell[-4:] for cell in table.cells(place)) else "point"
    values = [value for cell in table.cells(place) if (value := number_in(cell, mark)) is not None]
    steps = [after - before for before, after in pairwise(values) if after != before]
    falls = min(sum(step < 0 for step in steps), sum(step > 0 for step in steps))
    # Whole kWh cannot turn in most quarter hours, as watt-hours do.
    most_kwh = 0.5 if step_h <= 0.25 else PLAUSIBLE_POWER_W / 1000 * step_h
    races = len(steps) > 2 and not falls and np.ptp(values) > most_kwh * len(values)
    if values and (min(values) >= _MOST_KWH or (races and all(value.is_integer() for value in values))):
        raise Refusal(
            f"{table.header[place]} runs from {table.cells(place)[0]} to {table.cells(place)[-1]}, which is more than "
            "a home's meter counts. A spreadsheet may have taken its decimals for thousands. "
            "Import the file as it was downloaded."
        )
    if max(values, default=0) > 25 and falls <= 1 + len(steps) / 20:
        return True
    return False if falls else True if len(steps) > 3 else None
