"""A table's rows become a series for each column, with times in UTC and cells as numbers."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from energy.readers.files import cells, stamps
from energy.readers.files.account import Account
from energy.readers.files.arrays import distinct
from energy.readers.files.channels import Channels
from energy.readers.files.conversion import ABSURD
from energy.readers.files.layout import Column, Layout
from energy.readers.files.series import Series
from energy.readers.files.stamps import DAY_MS, UNREADABLE, Instants
from energy.readers.files.table import Block, Table
from energy.readers.files.zones import Clock, zone_or_question
from energy.readers.options import Number, Options
from energy.readers.readings import EARLIEST_MS
from energy.readers.timing import CHANGE_ONLY
from households.refusal import Question, Refusal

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
    def __init__(self, table: Table, layout: Layout, options: Options, account: Account, channels: Channels) -> None:
        self._table, self._layout, self._options, self._account = table, layout, options, account
        self._channels = channels
        self._mark = options.decimal
        self._day_order = options.day_order
        self._clocks: dict[tuple[str, ...], Clock] = {}
        self._columns: dict[tuple[str, ...], dict[int, Column]] = {}
        self._spellings: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._count = self._faults = 0
        self._first_fault = (np.inf, "")

    def series(self) -> Iterator[list[tuple[Column, Series]]]:
        """A list for each block."""
        table, layout = self._table, self._layout
        types = {} if layout.keys else self._types(self._columns_of(()))
        if not self._day_order and any(map(stamps.depends_on_order, table.cells(layout.time[0]))):
            self._day_order = self._settle_day_order()
        for block in table.blocks(types, self._mark):
            yield list(self._of_block(block))
            if self._faults > MOST_FAULTS * self._count:
                raise Refusal(self._first_fault[1])

    def _settle_day_order(self) -> str:
        """What the rows prove beats the format's habit, since a spreadsheet may have saved the dates again."""
        try:
            return stamps.settle_day_order(_joined(block, self._layout.time) for block in self._table.blocks({}))
        except Question:
            if not self._layout.day_order:
                raise
            return self._layout.day_order

    def _types(self, columns: dict[int, Column]) -> dict[int, pa.DataType]:
        if self._mark is None and self._table.separator in cells.WITH_DECIMAL_COMMAS:
            return {}  # the cells have to be seen as text to settle the mark
        # A counter needs every digit. Power does not, and its shorter type is read faster.
        energy = self._options.counter or self._options.unit in cells.ENERGY_UNITS
        return {
            place: pa.float32() if column.number is Number.POWER and not energy else pa.float64()
            for place, column in columns.items()
            if not column.sense
        }

    def _columns_of(self, key: tuple[str, ...]) -> dict[int, Column]:
        if key not in self._columns:
            layout = self._layout
            wanted = {place: each for place, each in layout.columns.items() if not (layout.keys and each.skipped)}
            added = {place: self._channels.add(layout.keyed(column, key)) for place, column in wanted.items()}
            self._columns[key] = {place: column for place, column in added.items() if not column.skipped}
        return self._columns[key]

    def _of_block(self, block: Block) -> Iterator[tuple[Column, Series]]:
        at_ms, local = stamps.instants(_joined(block, self._layout.time), self._day_order)
        end_ms, end_local = self._ends(block, at_ms) if self._layout.end else (None, local)
        usable = self._usable(block, at_ms, end_ms)
        if self._mark is None:
            texts = [block.cells[place] for place, column in self._layout.columns.items() if not column.skipped]
            self._mark = cells.settle_mark([each for each in texts if each.type == pa.string()], self._table.separator)
        for key, chosen in self._groups(block, usable):
            if not (columns := self._columns_of(key)):
                continue
            times = Series(block.rows, at_ms, np.broadcast_to(np.nan, len(at_ms)), end_ms)[chosen]
            times = self._in_utc(key, times, local[chosen], end_local[chosen])
            exists = times.at_ms != UNREADABLE
            self._account.put_aside("a time that the clocks skipped", times.rows[~exists])
            for place, column in columns.items():
                texts_or_numbers = block.cells[place] if isinstance(chosen, slice) else block.cells[place].take(chosen)
                series = replace(times, values=self._values(texts_or_numbers, column, times.rows))
                yield column, series if exists.all() else series[exists]

    def _ends(self, block: Block, at_ms: Instants) -> tuple[Instants, NDArray[np.bool_]]:
        end_ms, local = stamps.instants(_joined(block, self._layout.end), self._day_order)
        if self._layout.end[0] == self._layout.time[0]:  # the row's one date serves both times
            end_ms = np.where(end_ms + DAY_MS // 2 < at_ms, end_ms + DAY_MS, end_ms)
        # An interval from 00:00 to 00:29 or to 00:29:59 includes that last minute or second.
        length_ms = end_ms - at_ms
        short_ms = -length_ms % 300_000
        inclusive = np.isin(short_ms, (1, 1000, 60_000)) & (at_ms % 300_000 == 0)
        readable = (at_ms != UNREADABLE) & (end_ms != UNREADABLE)
        if inclusive[readable].all():
            end_ms = np.where(readable, end_ms + short_ms, end_ms)
        elif ((length_ms == 0) & (at_ms % DAY_MS == 0))[readable].all():  # from a date to the same date
            end_ms = np.where(readable, end_ms + DAY_MS, end_ms)
        return end_ms, local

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
        filled = np.any([each.is_valid().to_numpy(zero_copy_only=False) for each in block.cells], axis=0)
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
        order = np.argsort(codes, kind="stable")
        groups = np.split(places[order], np.flatnonzero(np.diff(codes[order])) + 1) if len(places) else []
        for group in sorted(groups, key=lambda group: group[0]):
            key = tuple(cells.tidy(texts[of_row[group[0]]]).rstrip(".") for texts, of_row in keys)
            yield self._spellings.setdefault(tuple(map(_name_key, key)), key), group

    def _in_utc(
        self, key: tuple[str, ...], times: Series, local: NDArray[np.bool_], end_local: NDArray[np.bool_]
    ) -> Series:
        if key not in self._clocks and (local.any() or end_local.any()):
            self._clocks[key] = Clock(zone_or_question(self._layout.zone or self._options.timezone))
        at_ms, end_ms = times.at_ms, times.end_ms
        if local.all():
            at_ms = self._clocks[key].starts(at_ms)
        elif local.any():
            at_ms = at_ms.copy()
            at_ms[local] = self._clocks[key].starts(at_ms[local])
        if end_ms is not None and end_local.any():
            end_ms = np.where(end_local, self._clocks[key].ends(end_ms, at_ms), end_ms)
        return replace(times, at_ms=at_ms, end_ms=end_ms)

    def _values(self, texts: pa.Array, column: Column, rows: NDArray[np.int64]) -> cells.Values:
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


def _joined(block: Block, columns: tuple[int, ...]) -> pa.Array:
    if len(columns) == 1:
        return block.cells[columns[0]]
    import pyarrow.compute as pc

    # A sheet may give the date only in each day's first row.
    day = pc.replace_substring_regex(pc.fill_null_forward(block.cells[columns[0]]), r"[ T]00:00(:00)?\s*$", "")
    clock = pc.replace_substring_regex(block.cells[columns[1]], stamps.UNTIL, "")
    return pc.binary_join_element_wise(day, pc.replace_substring_regex(clock, r"^\s*(\d\d?)$", r"\1:00"), " ")
