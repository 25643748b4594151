"""Which columns become which appliance, so that each watt is counted once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from energy.readers.files.account import Account
from energy.readers.files.cells import SCALES
from energy.readers.files.conversion import Conversion, summed
from energy.readers.files.corrections import OF_ENERGY, by_options, corrected, renamed
from energy.readers.files.judging import check_repeats, check_watts, energy_unit, judged
from energy.readers.files.layout import ADDED_UP, Column, Layout
from energy.readers.files.series import Series
from energy.readers.options import UNITS, Number, Options
from energy.readers.readings import Origin, Readings
from energy.readers.timing import CHANGE_ONLY
from energy.readers.titles import says_export
from households.kinds import Kind
from households.refusal import Question, Refusal

MOST_COLUMNS = 500
LONGEST_NAME = 100
# Rows are sorted, and their step judged, among this many values at a time.
WINDOW_VALUES = 2_000_000
# The rows that the next window sees again, so that intervals and steps run on across the cut.
OVERLAP_ROWS = 200


@dataclass(eq=False)
class _Lane:
    """A column, its rows that await conversion, and its line in the account."""

    column: Column
    entry: dict[str, Any]
    waiting: list[Series] = field(default_factory=list)
    judged: bool = False
    used: bool = False
    extremes: tuple[float, float] = (np.inf, 0.0)


class Channels:
    def __init__(self, layout: Layout, options: Options, account: Account) -> None:
        self._layout, self._options, self._account = layout, options, account
        self._lanes: dict[str, _Lane] = {}
        self._origins: dict[tuple[str, bool], Origin] = {}
        self._last_ms = 0

    def add(self, column: Column) -> Column:
        """The column as it is to be read."""
        if len(self._lanes) >= MOST_COLUMNS:
            raise Refusal(f"The file has more than {MOST_COLUMNS} columns or devices. Export fewer at a time.")
        column = replace(column, device=column.device or column.name.casefold())
        taken = {title.casefold() for title in self._lanes}
        if column.title.casefold() in taken:
            twin = next(f" {n}" for n in count(2) if f"{column.title} {n}".casefold() not in taken)
            column = replace(column, title=column.title + twin, name=column.name + twin, device=column.device + twin)
        column = corrected(column, self._options, whole_house=self._layout.whole_house)
        if any(device == column.device for device, _ in self._origins) and not column.skipped:
            # Its device has been passed on already, in an earlier window.
            apart = replace(column, device=column.title)
            column = apart if column.part else replace(column, skipped="another column measures the same")
        self._lanes[column.title] = lane = _Lane(column, {})
        self._account.columns.append(lane.entry)
        _enter(lane, column)
        return column

    def readings(self, blocks: Iterable[list[tuple[Column, Series]]]) -> Iterator[Readings]:
        waiting = 0
        for block in blocks:
            if waiting >= WINDOW_VALUES:
                yield from self._window(last=False)
                waiting = 0
            for column, series in block:
                if len(series):
                    self._lanes[column.title].waiting.append(series)
                    waiting += len(series)
                    self._last_ms = max(self._last_ms, int(series.at_ms.max()))
        yield from self._window(last=True)
        lanes = self._lanes.values()
        for lane in lanes:
            if not lane.used and not lane.entry["skipped"]:
                lane.entry["skipped"] = "it holds no readings"
        unitless = {lane.column: lane.extremes for lane in lanes if lane.used and lane.extremes[1]}
        check_watts(unitless, self._options, one_unit=self._layout.timing is not CHANGE_ONLY)

    def _window(self, *, last: bool) -> Iterator[Readings]:
        taken = {lane: self._take(lane) for lane in self._lanes.values() if lane.waiting}
        live = {lane: series for lane, series in taken.items() if not np.isnan(series.values).all()}
        live = {lane: live[lane] for lane in self._settled(live)}
        for lane, series in live.items():
            if (
                not last
                and lane.column.number in (Number.POWER, Number.PRESENCE)
                and series.end_ms is None
                and not lane.column.part
            ):
                # Samples need no overlap, only enough rows left for the last window to judge their step by.
                cut = len(series) - OVERLAP_ROWS if len(series) > 2 * OVERLAP_ROWS else 0
                live[lane], lane.waiting = series[:cut], [series[np.arange(cut, len(series))]]
        devices: dict[str, list[_Lane]] = {}
        for lane in live:
            devices.setdefault(lane.column.device, []).append(lane)
        for lanes in devices.values():
            for export in (False, True):
                if chosen := [lane for lane in _chosen(lanes) if lane.column.export == export]:
                    yield from self._converted({lane: live[lane] for lane in chosen}, self._last_ms * last)

    def _take(self, lane: _Lane) -> Series:
        series = Series.joined(lane.waiting)
        lane.waiting = [series[np.arange(max(len(series) - OVERLAP_ROWS, 0), len(series))]]
        ordered = series.ordered()
        if len(ordered) < len(series):
            check_repeats(series, ordered)
            self._account.note("Some rows repeat a time. The last of each was kept.")
        return ordered

    def _settled(self, live: dict[_Lane, Series]) -> list[_Lane]:
        """The lanes worth converting, each judged when its first values come."""
        options = self._options
        electric = [lane for lane in live if not lane.column.sense]
        sure = [lane for lane in self._lanes.values() if not (lane.column.doubtful or lane.column.skipped)]
        if any(not lane.column.sense for lane in sure):
            for lane in (lane for lane in electric if lane.column.doubtful):
                lane.entry["skipped"] = "its name does not say that it is power or energy"
            electric = [lane for lane in electric if not lane.column.doubtful]
        mixed = len({lane.column.number in OF_ENERGY for lane in electric if lane.column.number}) > 1
        for lane in (lane for lane in electric if not lane.judged):
            column = by_options(lane.column, options, mixed=mixed)
            if options.unit and column.unit and column.unit != options.unit:
                self._account.note(f"Columns that state a unit were read in it, not in {options.unit}.")
            lane.column, lane.judged = judged(column, live[lane], changes_only=self._layout.timing is CHANGE_ONLY), True
            _enter(lane, lane.column)
        return electric + [lane for lane in live if lane.column.sense]

    def _converted(self, parts: dict[_Lane, Series], last_ms: int) -> Iterator[Readings]:
        first = next(iter(parts))
        if not len(parts[first]):
            return
        if first.column.export and not first.used and not any(_moves(*part) for part in parts.items()):
            for lane in parts:
                lane.entry["skipped"] = "nothing was exported"
            return
        origin = self._origin(first.column)
        number = first.column.number or Number.POWER
        scaled = [self._scaled(lane, series, origin) for lane, series in parts.items()]
        series = summed(scaled, number, self._layout, first.column.part)
        flip = first.column.export and (number is Number.COUNTER or np.nansum(series.values) > 0)
        for readings in Conversion(origin, number, self._layout, self._account).readings(series, last_ms):
            yield replace(readings, values=0 - readings.values) if flip else readings

    def _scaled(self, lane: _Lane, series: Series, origin: Origin) -> Series:
        """In watts or watt-hours."""
        column = lane.column = replace(lane.column, name=origin.name, kind=origin.kind)
        if not column.unit and column.number in OF_ENERGY:
            column = lane.column = replace(column, unit=energy_unit(column, series, self._options))
            self._account.note(f"{column.title} states no unit. Only {column.unit} gives a likely power.")
        elif not column.unit and not column.sense:
            if column.doubtful:
                raise Question(f"Nothing says what {column.title} measures. Which unit is it in?", "unit", UNITS)
            least, peak = float(np.fmin.reduce(series.values)), float(np.fmax.reduce(series.values))
            lane.extremes = min(lane.extremes[0], least), max(lane.extremes[1], peak, -least)
        lane.used = True
        _enter(lane, column)
        scale = SCALES[column.unit or "W"]
        return series if scale == 1 else replace(series, values=series.values * np.float64(scale))

    def _origin(self, column: Column) -> Origin:
        key = column.device, column.export
        if key not in self._origins:
            origin = self._named(column)
            # Two devices under one name would overwrite each other.
            taken = {each.name.casefold() for each in self._origins.values() if each.sense == origin.sense}
            names = (f"{origin.name[: LONGEST_NAME - 4]} {n}" if n > 1 else origin.name for n in count(1))
            self._origins[key] = replace(origin, name=next(name for name in names if name.casefold() not in taken))
        return self._origins[key]

    def _named(self, column: Column) -> Origin:
        if column.sense:
            return Origin(column.name[:LONGEST_NAME], column.sense, room=column.room)
        read = [lane.column for lane in self._lanes.values() if not (lane.entry["skipped"] or lane.column.sense)]
        siblings = [each for each in read if each.device == column.device]
        added_up = column.part in ADDED_UP and sum(each.export == column.export for each in siblings) > 1
        if added_up and not column.chosen:
            column = replace(column, name=column.device)
        if (name := self._options.appliance) and not column.chosen:
            if len(siblings) == len(read) or column.unnamed:
                column = renamed(column, name, whole_house=self._layout.whole_house)
            elif not any(each.unnamed for each in read):
                self._account.note(f"The file holds several appliances, so the name “{name}” was not used.")
        if column.unnamed:
            self._account.note(f"The file does not say whose readings these are, so they go by “{column.name}”.")
        name = column.name[:LONGEST_NAME].strip()
        beside_import = column.kind is Kind.MAINS or not all(each.export for each in siblings)
        if column.export and beside_import and not says_export(name):
            name += " export"
        assumed = column.unnamed or (column.kind is Kind.MAINS and not (column.chosen or self._options.appliance))
        return Origin(name, None, column.kind, column.room, assumed)


def _chosen(lanes: list[_Lane]) -> list[_Lane]:
    """Of one device's columns: power before energy, import and export before their net, a total before its parts."""

    def rank(column: Column) -> tuple[bool, bool]:
        return column.number in OF_ENERGY, column.net

    chosen: list[_Lane] = []
    best = min(
        rank(lane.column) for lane in lanes if not lane.column.export or all(each.column.export for each in lanes)
    )
    for export in (False, True):
        alike = [lane for lane in lanes if lane.column.export == export and (export or rank(lane.column) == best)]
        if export and any(lane.column.net for lane in chosen):
            alike = []
        alike.sort(key=lambda lane: (rank(lane.column), lane.column.part is not None, len(lane.column.title)))
        sort = [(lane.column.part, lane.column.number) for lane in alike]
        chosen += [lane for lane, each in zip(alike, sort, strict=True) if each == sort[0] and each[0]] or alike[:1]
    for lane in lanes:
        if lane not in chosen:
            lane.entry["skipped"] = "another column measures the same"
    return chosen


def _moves(lane: _Lane, series: Series) -> bool:
    values = series.known().values
    return bool((values != (values[0] if lane.column.number is Number.COUNTER else 0)).any())


def _enter(lane: _Lane, column: Column) -> None:
    unit = column.unit or ("W" if column.number in (Number.POWER, Number.MEAN) else None)
    lane.entry.update(column=column.title, appliance=column.name, unit=unit, room=column.room, skipped=column.skipped)
    role = "ignored" if column.skipped else "grid" if column.kind is Kind.MAINS else "appliance"
    lane.entry.update(role=None if column.sense else role)
    lane.entry.update(number=column.number and str(column.number), sense=column.sense and str(column.sense))
