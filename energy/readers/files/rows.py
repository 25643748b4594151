"""A table's rows become a series for each column, with times in UTC and cells as numbers."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from energy.readers.files import cells
from energy.readers.files.account import Account
from energy.readers.files.ahead import map_ahead
from energy.readers.files.arrays import as_numpy, distinct, taken
from energy.readers.files.conversion import ABSURD
from energy.readers.files.layout import Column, Layout
from energy.readers.files.row_times import RowTimes
from energy.readers.files.series import Series
from energy.readers.files.stamps import DAY_MS, UNREADABLE, Instants
from energy.readers.files.switches import Switches
from energy.readers.files.table import Block, Table
from energy.readers.meaning.units import ENERGY_UNITS
from energy.readers.options import Number, Options
from energy.readers.readings import EARLIEST_MS, Values
from energy.readers.timing import CHANGE_ONLY
from households.refusal import Refusal

# A clock that was never set starts in 1970 or 2000.
FURTHEST_AHEAD_MS = 366 * DAY_MS
# More faults than this mean that the table is not understood, so the rest cannot be trusted either.
MOST_FAULTS = 0.01
REMARK_ROW = "no reading, such as a total or a remark"
_REMARK = re.compile(
    r"#|`|limit exceeded|.*\b((sub)?total|totaal|sum|somme|gesamt|average|mittelwert|moyenne|gemiddeld)"
    r"|(avg|mean|median|count|m(in|ax)(imum)?)\b",
    re.I,
)


class Rows:
    def __init__(
        self, table: Table, layout: Layout, options: Options, account: Account, take_up: Callable[[Column], Column]
    ) -> None:
        """`take_up` is shown each column when it is first met, and gives it back as it is to be read."""
        self._table, self._layout, self._options, self._account = table, layout, options, account
        self._take_up = take_up
        self._mark = options.decimal
        self._times = RowTimes(table, layout, options)
        self._switches = Switches(table, layout)
        self._columns: dict[tuple[str, ...], dict[int, Column]] = {}
        self._spellings: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._count = self._faults = 0
        self._first_fault = (np.inf, "")

    def series(self) -> Iterator[list[tuple[Column, Series]]]:
        """A list for each block."""
        table, layout = self._table, self._layout
        types = {} if layout.keys else self._types(self._columns_of(()))
        blocks = table.blocks(types, self._mark)
        for block, at_ms, local in map_ahead(lambda block: (block, *self._times.starts(block)), blocks, 2):
            yield list(self._of_block(block, at_ms, local))
            if self._faults > MOST_FAULTS * self._count:
                raise Refusal(self._first_fault[1])
        if zeros := list(self._switches.zeros()):
            yield zeros

    def _types(self, columns: dict[int, Column]) -> dict[int, pa.DataType]:
        if self._mark is None and self._table.separator in cells.WITH_DECIMAL_COMMAS:
            return {}  # the cells have to be seen as text to settle the mark
        # A counter needs every digit. Power does not, and its shorter type is read faster.
        energy = self._options.counter or self._options.unit in ENERGY_UNITS
        return {
            place: pa.float32() if column.number is Number.POWER and not energy else pa.float64()
            for place, column in columns.items()
            if not column.sense
        }

    def _columns_of(self, key: tuple[str, ...]) -> dict[int, Column]:
        if key not in self._columns:
            layout = self._layout
            wanted = {place: each for place, each in layout.columns.items() if not (layout.keys and each.skipped)}
            added = {place: self._take_up(layout.keyed(column, key)) for place, column in wanted.items()}
            self._columns[key] = {place: column for place, column in added.items() if not column.skipped}
        return self._columns[key]

    def _of_block(self, block: Block, at_ms: Instants, local: NDArray[np.bool_]) -> Iterator[tuple[Column, Series]]:
        end_ms, end_local = self._times.ends(block, at_ms) if self._layout.end else (None, local)
        usable = self._usable(block, at_ms, end_ms)
        if self._mark is None:
            texts = [block.cells[place] for place, column in self._layout.columns.items() if not column.skipped]
            self._mark = cells.settle_mark([each for each in texts if each.type == pa.string()], self._table.separator)
        for key, chosen in self._groups(block, usable):
            if not (columns := self._columns_of(key)) and not self._switches.is_switch(key):
                continue
            times = Series(block.rows, at_ms, np.broadcast_to(np.nan, len(at_ms)), end_ms)[chosen]
            times = self._times.in_utc(key, times, local[chosen], end_local[chosen])
            exists = times.at_ms != UNREADABLE
            self._account.put_aside("a time that the clocks skipped", times.rows[~exists])
            self._switches.note(key, block, chosen, times)
            for place, column in columns.items():
                series = replace(times, values=self._values(taken(block.cells[place], chosen), column, times.rows))
                series = self._switches.applied(key, column, block, series)
                yield column, series if exists.all() else series[exists]

    def _usable(self, block: Block, at_ms: Instants, end_ms: Instants | None) -> NDArray[np.bool_]:
        latest_ms = time.time() * 1000 + FURTHEST_AHEAD_MS
        usable, readable = (at_ms >= EARLIEST_MS) & (at_ms < latest_ms), at_ms != UNREADABLE
        if end_ms is not None:
            usable &= (end_ms >= EARLIEST_MS) & (end_ms < latest_ms)
            readable &= end_ms != UNREADABLE
        self._account.put_aside("a time before 2001 or far in the future", block.rows[readable & ~usable])
        self._count += (count := int(np.count_nonzero(readable)))
        self._account.rows += count
        if count < len(readable):
            self._undated(block, ~readable)
        if overlong := [place for place in block.overlong if usable[place]]:
            usable[overlong] = False
            hint = "more cells than the header. A comma inside a number needs quotation marks around it"
            self._fault("more cells than the header", block.rows[overlong], hint)
        return usable

    def _undated(self, block: Block, undated: NDArray[np.bool_]) -> None:
        """Empty rows, totals and remarks are no fault. A reading without a time is."""
        filled = np.any([as_numpy(each.is_valid().cast(pa.uint8()), np.uint8, 0) for each in block.cells], axis=0)
        remarks, header = [], [title.casefold() for title in self._table.header]
        for count, place in enumerate(np.flatnonzero(undated & filled).tolist()):
            row = [cells.tidy(str(each[place])) if each[place].is_valid else "" for each in block.cells]
            names = [cell.casefold() for cell in row]
            if names != header and sorted(names) == sorted(header):
                raise Refusal(f"Row {block.rows[place]} starts a table with other columns. Save it as its own file.")
            stamp = " ".join(row[each] for each in dict.fromkeys(self._layout.time + self._layout.end)).strip()
            labelled = any(_REMARK.match(cell) for cell in row if len(cell) < 200)
            bare_total = not stamp and not filled[place + 1 :].any()
            if labelled or bare_total or not any(cells.is_value(row[each]) for each in self._layout.columns):
                remarks += [place] * any(row)
                if row[0].startswith("Limit exceeded"):
                    self._account.note("The file is incomplete: the device stopped at its limit of rows.")
            else:
                cause = f"“{stamp[:60]}”, which is not a date and time" if stamp else "no time"
                self._fault("a time that cannot be read", block.rows[place : place + 1], cause)
            if count > max(1000, len(undated) / 10):
                raise Refusal(self._first_fault[1] or f"Row {block.rows[remarks[0]]} and many more have no time.")
        self._account.put_aside(REMARK_ROW, block.rows[remarks])

    def _groups(
        self, block: Block, usable: NDArray[np.bool_]
    ) -> Iterator[tuple[tuple[str, ...], slice | NDArray[np.intp]]]:
        if not self._layout.keys:
            if usable.any():
                yield (), slice(None) if usable.all() else np.flatnonzero(usable)
            return
        places = np.flatnonzero(usable)
        keys = [distinct(block.cells[column]) for column in self._layout.keys]
        codes = np.zeros(len(places), np.int64)
        for texts, of_row in keys:
            _, alike = np.unique([_name_key(text) for text in texts], return_inverse=True)
            codes = codes * len(texts) + alike[of_row[places]]
        order = np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")  # short ones by radix
        groups = np.split(places[order], np.flatnonzero(np.diff(codes[order])) + 1) if len(places) else []
        for group in sorted(groups, key=lambda group: group[0]):
            key = tuple(cells.tidy(texts[of_row[group[0]]]).rstrip(".") for texts, of_row in keys)
            yield self._spellings.setdefault(tuple(map(_name_key, key)), key), group

    def _values(self, texts: pa.Array, column: Column, rows: NDArray[np.int64]) -> Values:
        if column.sense:
            values, senseless = cells.states(texts, column.sense)
            values = 1 - values if column.absence else values
        else:
            values, senseless = cells.numbers(texts, self._mark, column.unit)
            if values.dtype == np.float64 and (endless := np.abs(values) > 1e15).any():
                self._account.put_aside(ABSURD, rows[endless])
                values = np.where(endless, np.nan, values)
        # Among a hub's entities, one that is all words is simply not a meter, whatever its name.
        wordy = column.doubtful or (self._layout.timing is CHANGE_ONLY and np.isnan(values).all())
        if len(senseless) and not wordy:
            wanted = "1 or 0" if column.sense else "a number"
            cause = f"“{cells.tidy(str(texts[int(senseless[0])]))[:60]}” for {column.title}, which is not {wanted}"
            self._fault("a value that cannot be read", rows[senseless], cause)
        return values

    def _fault(self, reason: str, rows: NDArray[np.int64], cause: str) -> None:
        self._account.put_aside(reason, rows)
        self._faults += len(rows)
        self._first_fault = min(self._first_fault, (rows[0], f"Row {rows[0]} has {cause}."))


def _name_key(cell: str) -> str:
    """A name typed in another case, or with a stray space or full stop, is still the same name."""
    return cells.tidy(cell).casefold().rstrip(".")
