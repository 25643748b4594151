"""A switch's "off" ends the power reading before it, since many plugs send no last reading of 0 W."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from energy.readers.files.arrays import distinct
from energy.readers.files.intervals import hourly_means
from energy.readers.files.layout import Column, Layout
from energy.readers.files.series import Series
from energy.readers.files.table import Block, Table
from energy.readers.options import Number

_SWITCH_ENTITY = re.compile(r"(?:switch|light|fan)\.(\w+?)(?:_switch|_relay)?")
_POWER_ENTITY = re.compile(r"sensor\.(\w+?)(?:_active|_current|_electric)?_(?:power|consumption)(?:_w)?")
_SWITCH_TITLE = re.compile(r"(.*?) ?(?:switch|relay|state|status)")


class Switches:
    """Follows a hub's switch entities, or a table's columns of on and off."""

    def __init__(self, table: Table, layout: Layout) -> None:
        self._layout = layout
        self._offs: dict[str, list[Series]] = defaultdict(list)
        self._meters: dict[Column, tuple[str, int]] = {}  # each one's device, and the stamp from which it is held
        self._beside = {} if layout.keys else _switch_columns(table, layout)

    def is_switch(self, key: tuple[str, ...]) -> bool:
        return bool(self._layout.timing and key and _SWITCH_ENTITY.fullmatch(key[0]))

    def note(self, key: tuple[str, ...], block: Block, chosen: slice | NDArray[np.intp], times: Series) -> None:
        """Keeps the times at which a switch entity went off."""
        if self.is_switch(key):
            offs = times[_is_off(block.cells[next(iter(self._layout.columns))])[chosen]]
            self._offs[_SWITCH_ENTITY.sub(r"\1", key[0])].append(replace(offs, values=np.zeros(len(offs))))

    def applied(self, key: tuple[str, ...], column: Column, block: Block, series: Series) -> Series:
        """Gives 0 W for the rows whose own switch column says off. An entity's zeros come later, from `zeros`."""
        if column.number is not Number.POWER:
            return series
        if self._layout.timing and key and (entity := _POWER_ENTITY.fullmatch(key[0])):
            first_ms = int(series.at_ms[min(hourly_means(series.at_ms, series.values), len(series) - 1)])
            self._meters[column] = entity[1], min(first_ms, self._meters.get(column, ("", first_ms))[1])
        if (place := self._beside.get(column.title)) is None:
            return series
        off = _is_off(block.cells[place])[np.searchsorted(block.rows, series.rows)]
        # Power that keeps changing while the switch is off is not governed by it.
        changes = np.abs(np.diff(series.values))[off[1:] & off[:-1]] > 0
        return series if 3 * changes.sum() > len(changes) else replace(series, values=np.where(off, 0, series.values))

    def zeros(self) -> Iterator[tuple[Column, Series]]:
        """Gives a reading of 0 W for each "off", once the whole table has been seen."""
        for column, (device, first_ms) in self._meters.items():
            if parts := self._offs.get(device):
                offs = Series.joined(parts)
                yield column, offs[offs.at_ms > first_ms]


def _switch_columns(table: Table, layout: Layout) -> dict[str, int]:
    """The place of each power column's switch, by its title: the one named after it, or the only plug's."""
    read = {place: each for place, each in layout.columns.items() if each.number is Number.POWER and not each.skipped}
    found: dict[str, int] = {}
    for place, name in enumerate(table.names):
        if (switch := _SWITCH_TITLE.fullmatch(name)) and table.mostly(place, re.compile("(?i)on|off").fullmatch):
            own = [each for at, each in read.items() if f"{table.names[at]} ".startswith(f"{switch[1]} ".lstrip())]
            found |= {own[0].title: place} if len(own) == 1 else {}
    return found


def _is_off(cells: pa.Array) -> NDArray[np.bool_]:
    texts, text_of = distinct(cells.cast(pa.string()))
    return np.array([text.strip().lower() == "off" for text in texts])[text_of]
