"""Reads the times of a table's rows, and turns the local ones into UTC."""

import re
from dataclasses import replace
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from energy.readers.files import stamps
from energy.readers.files.arrays import distinct
from energy.readers.files.layout import Layout
from energy.readers.files.series import Series
from energy.readers.files.stamps import DAY_MS, HOUR_MS, UNREADABLE, Instants
from energy.readers.files.table import Block, Table
from energy.readers.files.timing import says_start
from energy.readers.files.zones import Clock, is_midnight, zone_or_question
from energy.readers.meaning.claims import claimed
from energy.readers.meaning.evidence import Evidence
from energy.readers.options import Number, Options
from energy.readers.readings import EARLIEST_MS
from households.refusal import Question
from households.roles import Role

_SHORTEST_INTERVAL_MS = 300_000
_QUARTER_MS = 900_000


def settled(table: Table, layout: Layout, options: Options) -> Layout:
    """Fills in what only the rows can show: the order of day and month, and which end of its interval a time marks."""
    layout = replace(layout, day_order=options.day_order or _day_order(table, layout))
    return replace(layout, stamp=options.stamp) if options.stamp else RowTimes(table, layout, options).marked_end()


class RowTimes:
    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        self._table, self._layout, self._options = table, layout, options
        self._clocks: dict[tuple[str, ...], Clock] = {}

    def starts(self, block: Block) -> tuple[Instants, NDArray[np.bool_]]:
        """Each row's time, and whether it is local."""
        if not self._layout.period_s:
            at_ms, local = stamps.instants(_joined(block, self._layout.time), self._layout.day_order)
            short_ms = self._layout.short_ms
            return np.where(at_ms == UNREADABLE, at_ms, at_ms + short_ms) if short_ms else at_ms, local
        day_ms, _ = stamps.instants(_days(block, self._layout.time[0]), self._layout.day_order)
        texts, text_of = distinct(block.cells[self._layout.time[1]])
        past_ms = np.array([_past_midnight_ms(text, self._layout.period_s) for text in texts])[text_of]
        at_ms, local = np.full(len(day_ms), UNREADABLE), np.ones(len(day_ms), np.bool_)
        if (readable := (day_ms != UNREADABLE) & (past_ms != UNREADABLE)).any():
            at_ms[readable], local[readable] = self._clock(()).numbered(day_ms[readable], past_ms[readable])
        return at_ms, local

    def ends(self, block: Block, at_ms: Instants) -> tuple[Instants, NDArray[np.bool_]]:
        end_ms, local = stamps.instants(_joined(block, self._layout.end), self._layout.day_order)
        if self._layout.end[0] == self._layout.time[0]:  # the row's one date serves both times
            end_ms = np.where(end_ms + DAY_MS // 2 < at_ms, end_ms + DAY_MS, end_ms)
        # An interval from 00:00 to 00:29 or to 00:29:59 includes that last minute or second.
        length_ms = end_ms - at_ms
        short_ms = -length_ms % 300_000
        inclusive = np.isin(short_ms, (1, 1000, 60_000)) & (at_ms % 300_000 == 0)
        readable = (at_ms != UNREADABLE) & (end_ms != UNREADABLE)
        if inclusive[readable].all():
            end_ms = np.where(readable, end_ms + short_ms, end_ms)
        elif _includes_last_day(at_ms[readable], end_ms[readable]):
            end_ms = np.where(readable, end_ms + DAY_MS, end_ms)
        return end_ms, local

    def in_utc(
        self, key: tuple[str, ...], times: Series, local: NDArray[np.bool_], end_local: NDArray[np.bool_]
    ) -> Series:
        """Converts the rows of one key, whose order tells the passes of a repeated hour apart."""
        at_ms, end_ms = times.at_ms, times.end_ms
        if local.all():
            at_ms = self._clock(key).starts(at_ms)
        elif local.any():
            at_ms = at_ms.copy()
            at_ms[local] = self._clock(key).starts(at_ms[local])
        if end_ms is not None and end_local.any():
            end_ms = np.where(end_local, self._clock(key).ends(end_ms, at_ms), end_ms)
        return replace(times, at_ms=at_ms, end_ms=end_ms)

    def marked_end(self) -> Layout:
        """The layout, with its times taken for the ends of their intervals where they show that.

        Whole days that run from 00:15 to 00:00 do. So does a meter's energy at 00:14 and 00:29, or from 00:15 on
        unless it stops at 23:45, as days of starts do that lack their first row.
        """
        table, layout = self._table, self._layout
        if layout.stamp == "end" or layout.end or layout.timing or layout.period_s or says_start(table, layout):
            return layout
        at_ms, each_local = self.starts(table.first_block())
        at_ms, local = at_ms[at_ms >= EARLIEST_MS], bool(each_local.all())
        if len(gaps := np.diff(np.unique(at_ms))) < 3 or (step_ms := int(gaps.min())) < _SHORTEST_INTERVAL_MS:
            return layout
        ends, metered = replace(layout, stamp="end"), _is_a_meters_energy(layout)
        for short_ms in (1, 1000, 60_000) if metered and step_ms >= _QUARTER_MS else ():
            if not ((at_ms + short_ms) % (HOUR_MS if step_ms >= HOUR_MS else _QUARTER_MS)).any():
                return replace(ends, short_ms=short_ms)
        rising = at_ms[0] < at_ms[-1]
        if step_ms > HOUR_MS or not self._is_midnight(
            int(at_ms.min() - step_ms if rising else at_ms.max()), local=local
        ):
            return layout
        # The whole file is read only where its first rows fit, which is seldom.
        at_ms = np.concatenate([self.starts(block)[0] for block in table.blocks({})])
        at_ms = at_ms[at_ms >= EARLIEST_MS]
        opens, closes, closes_as_starts = (
            self._is_midnight(int(at), local=local)
            for at in (at_ms.min() - step_ms, at_ms.max(), at_ms.max() + step_ms)
        )
        # An hour past midnight is also where a day in UTC starts, in much of Europe.
        broken_off = metered and step_ms < HOUR_MS and not closes_as_starts
        return ends if opens and (closes or broken_off) else layout

    def _is_midnight(self, at_ms: int, *, local: bool) -> bool:
        named = self._layout.zone or self._options.timezone
        return not at_ms % DAY_MS or bool(not local and named and is_midnight(at_ms, self._zone))

    @cached_property
    def _zone(self) -> ZoneInfo:
        return zone_or_question(self._layout.zone or self._options.timezone)

    def _clock(self, key: tuple[str, ...]) -> Clock:
        marks_end = self._layout.stamp == "end" and not self._layout.end
        return self._clocks.setdefault(key, Clock(self._zone, marks_end=marks_end))  # `starts` runs in other threads


def _is_a_meters_energy(layout: Layout) -> bool:
    """Whether the table is like a utility's, which is cut at midnight. A logger's begins whenever it was started."""
    said = [claimed(Evidence(each.label or each.title, stated=each))[0] for each in layout.columns.values()]
    read = [each for each in said if not each.skipped]
    if any(each.role is Role.APPLIANCE or each.certain for each in read):
        return False  # a recognised format knows what its times mark
    return any(each.number is Number.ENERGY or (layout.whole_house and not each.number) for each in read)


def _day_order(table: Table, layout: Layout) -> str | None:
    """What the rows prove beats the format's habit, since a spreadsheet may have saved the dates again."""
    if not any(map(stamps.depends_on_order, table.cells(layout.time[0]))):
        return None
    columns = layout.time if layout.period_s in (None, 3600) else layout.time[:1]
    try:
        return stamps.settle_day_order(_joined(block, columns) for block in table.blocks({}))
    except Question:
        if not layout.day_order:
            raise
        return layout.day_order


def _includes_last_day(starts_ms: Instants, ends_ms: Instants) -> bool:
    """Whether periods run from a date to the same date, or to the date before the next one starts."""
    if (starts_ms % DAY_MS).any() or (ends_ms % DAY_MS).any():
        return False
    followed = np.isin(ends_ms + DAY_MS, starts_ms).any() and not np.isin(ends_ms, starts_ms[ends_ms > starts_ms]).any()
    return bool(followed or (starts_ms == ends_ms).all())


def _past_midnight_ms(number: str, period_s: int) -> int:
    found = re.fullmatch(r"(\d{1,3})(?:[.,]0+|:([0-5]\d)(?::00)?)?", number.strip())
    past_ms = (int(found[1]) * period_s + int(found[2] or 0) * 60) * 1000 if found else UNREADABLE
    return past_ms if past_ms <= DAY_MS + HOUR_MS else UNREADABLE


def _days(block: Block, column: int) -> pa.Array:
    import pyarrow.compute as pc

    # A sheet may give the date only in each day's first row.
    return pc.replace_substring_regex(pc.fill_null_forward(block.cells[column]), r"[ T]00:00(:00)?\s*$", "")


def _joined(block: Block, columns: tuple[int, ...]) -> pa.Array:
    if len(columns) == 1:
        return block.cells[columns[0]]
    import pyarrow.compute as pc

    clock = pc.replace_substring_regex(block.cells[columns[1]], stamps.UNTIL, "")
    clock = pc.replace_substring_regex(clock, r"^\s*(\d\d?)$", r"\1:00")
    clock = pc.replace_substring_regex(clock, stamps.HOUR_RANGE, r"\1:00")
    clock = pc.replace_substring_regex(clock, stamps.BARE_CLOCK, r"\1:\2")
    return pc.binary_join_element_wise(_days(block, columns[0]), clock, " ")
