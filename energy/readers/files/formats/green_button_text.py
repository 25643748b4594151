"""Green Button printed as text, as by SCE and United Power: a table for each day, or for each direction of flow.

The tables of import, export and net use all have the same titles, so each period's values tell them apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from energy.readers.files.cells import number_in
from energy.readers.files.table import Table, entry_of, rows_of
from households.refusal import Refusal

_TITLE = re.compile(r"energy (consumption|delivered|received) time period", re.I)
_PERIOD = re.compile(r"(\d.*) to (\d.*)")
_ROUNDING_KWH = 0.025


def reshaped(table: Table) -> Table | None:
    if len(table.header) < 2 or not _TITLE.fullmatch(table.header[0]):
        return None
    return Table.of(entry_of(table.entry.name, _rows(table)))


def _rows(table: Table) -> Iterator[list[object]]:
    yield ["TYPE", "START TIME", "END TIME", "IMPORT (kWh)", "EXPORT (kWh)"]
    for (start, end, _), values in _periods(table).items():
        used, returned = max(0, *values), min(0, *values)
        if any(min(abs(each - flow) for flow in (used, returned, used + returned)) > _ROUNDING_KWH for each in values):
            raise Refusal(f"The tables disagree about {start}, as if of several meters. Download one at a time.")
        yield ["Electric usage", start, end, f"{used:.6f}", f"{returned:.6f}"]


def _periods(table: Table) -> dict[tuple[str, str, int], list[float]]:
    """Each period's kWh in every table. The count tells apart the two of an hour that repeats."""
    periods = defaultdict(list)
    titles, seen = table.header, Counter[str]()
    for row in (row for row in rows_of(table) if len(row) > 1):
        if _TITLE.fullmatch(row[0]):
            titles, seen = row, Counter()
        elif (period := _PERIOD.fullmatch(row[0])) and "kilowatt-hours" in titles[1].lower():
            seen[row[0]] += 1
            if (kwh := number_in(row[1])) is not None:
                periods[period[1], period[2], seen[row[0]]].append(
                    -abs(kwh) if "received" in titles[0].lower() else kwh
                )
    return periods
