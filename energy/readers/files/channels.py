"""Takes a table's columns to the decision on what they are, and turns those that count into channels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from energy.readers.files.account import Account
from energy.readers.files.conversion import Conversion, summed
from energy.readers.files.evidences import Evidences
from energy.readers.files.layout import Column, Layout
from energy.readers.files.series import Series
from energy.readers.files.table import Table
from energy.readers.meaning.case import SAME_AS_ANOTHER
from energy.readers.meaning.claims import Claim, claimed
from energy.readers.meaning.decision import propose
from energy.readers.meaning.evidence import Evidence, Meaning
from energy.readers.meaning.paths import other_end
from energy.readers.meaning.units import SCALES
from energy.readers.options import Number, Options, role_word
from energy.readers.readings import Origin, Readings
from households.refusal import Refusal
from households.roles import Flow, Role

MOST_COLUMNS = 500
LONGEST_NAME = 100
# Rows are sorted, and their step judged, among this many values at a time.
WINDOW_VALUES = 2_000_000
# The rows that the next window sees again, so that intervals and steps run on across the cut.
OVERLAP_ROWS = 200


@dataclass(eq=False)
class _Lane:
    """A column, its rows that await conversion, and its line in the account."""

    evidence: Evidence
    meaning: Meaning
    entry: dict[str, Any] = field(default_factory=dict)
    waiting: list[Series] = field(default_factory=list)
    decided: bool = False
    used: bool = False
    passed_ms: list[tuple[int, int]] = field(default_factory=list)  # the first and last stamps of earlier windows
    second: "_Lane | None" = None  # the same column as a part of a second channel

    @property
    def channel(self) -> tuple[object, ...]:
        return self.meaning.role, self.meaning.device, self.meaning.flow is Flow.FEEDS

    def mean(self, meaning: Meaning) -> None:
        self.meaning = meaning
        unit = meaning.unit or ("W" if meaning.number in (Number.POWER, Number.MEAN) else None)
        role = Role.IGNORED if meaning.skipped else None if meaning.sense else meaning.role
        self.entry.update(column=meaning.title, appliance=meaning.name, role=role and role_word(role, meaning.flow))
        self.entry.update(unit=unit, number=meaning.number and str(meaning.number), room=meaning.room)
        self.entry.update(sense=meaning.sense and str(meaning.sense), skipped=meaning.skipped)

    def pass_over(self, reason: str) -> None:
        self.entry.update(skipped=reason, role=Role.IGNORED.value)


class Channels:
    def __init__(self, table: Table, layout: Layout, options: Options, account: Account) -> None:
        self._layout, self._options, self._account = layout, options, account
        self._evidences = Evidences(table, layout, options)
        self._lanes: dict[str, _Lane] = {}
        self._origins: dict[tuple[object, ...], Origin] = {}
        self._last_ms = 0

    def add(self, column: Column) -> Column:
        """Gives the column as its cells are to be read, which its title alone must tell."""
        if len(self._lanes) >= MOST_COLUMNS:
            raise Refusal(f"The file has more than {MOST_COLUMNS} columns or devices. Export fewer at a time.")
        taken = {title.casefold() for title in self._lanes}
        if column.title.casefold() in taken:
            column = _twin(column, next(f" {n}" for n in count(2) if f"{column.title} {n}".casefold() not in taken))
        evidence = self._evidences.of(column)
        said, _ = claimed(evidence)
        self._lanes[column.title] = lane = _Lane(evidence, said)
        self._account.columns.append(lane.entry)
        lane.mean(said)
        return replace(
            column,
            unit=said.unit,
            number=said.number or column.number,
            sense=said.sense,
            absence=said.absence,
            skipped=said.skipped,
            doubtful=said.doubtful or column.aside,
        )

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
        for lane in self._lanes.values():
            if not lane.used and not lane.entry["skipped"]:
                lane.pass_over("it holds no readings")

    def _window(self, *, last: bool) -> Iterator[Readings]:
        as_read = {lane: _take(lane) for lane in self._lanes.values() if lane.waiting}
        live = {lane: series.ordered() for lane, series in as_read.items() if not np.isnan(series.values).all()}
        if not all(lane.decided for lane in live):
            self._decide(live)
        channels: dict[tuple[object, ...], dict[_Lane, Series]] = {}
        for lane, series in live.items():
            meaning = lane.meaning
            if meaning.skipped:
                continue
            if len(series) < len(as_read[lane]):
                _check_repeats(as_read[lane], series)
                self._account.note("Some rows repeat a time. The last of each was kept.")
            samples = meaning.number in (Number.POWER, Number.PRESENCE) and series.end_ms is None
            if not samples and series.end_ms is None and (lane.passed_ms or not last):
                _check_order(lane, series)
            if not last and samples and not (meaning.part or meaning.also):
                # Samples need no overlap, only enough rows left for the last window to judge their step by.
                cut = len(series) - OVERLAP_ROWS if len(series) > 2 * OVERLAP_ROWS else 0
                series, lane.waiting = series[:cut], [series[np.arange(cut, len(series))]]
            channels.setdefault(lane.channel, {})[lane] = series
        for lane, series in live.items():
            if lane.meaning.also and lane.meaning.skipped in (None, SAME_AS_ANOTHER):
                lane.second = lane.second or _Lane(lane.evidence, other_end(lane.meaning, *lane.meaning.also))
                channels.setdefault(lane.second.channel, {})[lane.second] = series
        self._ask(live)
        for parts in channels.values():
            yield from self._converted(parts, self._last_ms * last)

    def _decide(self, live: dict[_Lane, Series]) -> None:
        """Each column is decided when its first values come, among all the others."""
        lanes = list(self._lanes.values())
        meanings = propose([self._evidences.with_values(lane.evidence, live.get(lane)) for lane in lanes])
        for lane, meaning in zip(lanes, meanings, strict=True):
            if lane.decided:
                continue
            lane.decided = lane in live
            lane.mean(meaning)
            if lane.decided and lane.channel in self._origins and not meaning.skipped:
                # Its channel has been passed on already, in an earlier window.
                if not meaning.part:
                    lane.mean(replace(meaning, skipped=SAME_AS_ANOTHER))
                elif self._layout.keys:
                    lane.mean(replace(meaning, device=meaning.title, name=meaning.title, register=meaning.title))
            if (unit := self._options.unit) and meaning.unit and meaning.unit != unit and not meaning.skipped:
                self._account.note(f"Columns that state a unit were read in it, not in {unit}.")
        read = [meaning for meaning in meanings if not (meaning.skipped or meaning.sense)]
        if (name := self._options.appliance) and read and not any(meaning.chosen for meaning in read):
            self._account.note(f"The file holds several appliances, so the name “{name}” was not used.")

    def _ask(self, live: dict[_Lane, Series]) -> None:
        """A role comes first, since it may settle a unit."""
        questions = [lane.meaning.question for lane in live if lane.meaning.question and not lane.meaning.skipped]
        if questions:
            raise min(questions, key=lambda question: question.option != "column")

    def _converted(self, parts: dict[_Lane, Series], last_ms: int) -> Iterator[Readings]:
        first = next(iter(parts))
        meaning = first.meaning
        if not len(parts[first]):
            return
        if _gives(meaning) and not first.used and not any(_moves(*part) for part in parts.items()):
            for lane in parts:
                lane.pass_over("nothing was exported" if meaning.role is Role.GRID else "it never gave any power")
            return
        origin = self._origin(first)
        for lane in parts:
            lane.used = True
            lane.mean(replace(lane.meaning, name=origin.name))
        number = meaning.number or Number.POWER
        series = summed(
            [_scaled(lane.meaning, each) for lane, each in parts.items()], number, self._layout, meaning.part
        )
        flip = _has_the_wrong_sign(meaning, series)
        zone = self._layout.zone or self._options.timezone
        for readings in Conversion(origin, number, self._layout, self._account, zone).readings(series, last_ms):
            yield replace(readings, values=0 - readings.values) if flip else readings

    def _origin(self, lane: _Lane) -> Origin:
        if lane.channel not in self._origins:
            meaning = lane.meaning
            if meaning.unnamed:
                self._account.note(f"The file does not say whose readings these are, so they go by “{meaning.name}”.")
            # Two devices under one name would overwrite each other.
            taken = {each.name.casefold() for each in self._origins.values() if each.sense == meaning.sense}
            own = meaning.name[:LONGEST_NAME].strip()
            names = (f"{own[: LONGEST_NAME - 4]} {n}" if n > 1 else own for n in count(1))
            origin = meaning.origin(next(name for name in names if name.casefold() not in taken))
            assumed = meaning.unnamed or not (meaning.role is Role.APPLIANCE or meaning.sense or meaning.chosen)
            self._origins[lane.channel] = replace(origin, assumed=assumed, inverted=False)
        return self._origins[lane.channel]


def _twin(column: Column, number: str) -> Column:
    """A second column of one title is a second appliance, but a meter's is judged as the first is."""
    label = column.label or column.title
    said, claim = claimed(Evidence(label, stated=column))
    twin = replace(column, title=column.title + number, label=label)
    apart = column.name or said.sense or said.role is Role.APPLIANCE or claim in (Claim.UNKNOWN, Claim.UNNAMED)
    if column.meter_id or not apart:
        return twin
    name, device = (column.name and column.name + number), (column.device and column.device + number)
    return replace(twin, name=name, device=device, label=label + number, shown=said.name + number)


def _take(lane: _Lane) -> Series:
    series = Series.joined(lane.waiting)
    lane.waiting = [series[np.arange(max(len(series) - OVERLAP_ROWS, 0), len(series))]]
    return series


def _check_repeats(series: Series, ordered: Series) -> None:
    """Refuses a table whose rows mostly contradict each other, since keeping the last of each would lose the rest."""
    if len(ordered) > 1 and np.median(np.diff(ordered.at_ms)) < 10_000:
        return  # read more often than its stamps can show
    kept = ordered.values[np.searchsorted(ordered.at_ms, series.at_ms)]
    lost = (series.values < kept) | (series.values > kept)
    # A load that is mostly off agrees with itself in most rows, however many of them have run together.
    run_together = np.count_nonzero(np.diff(series.at_ms) == 0) > 0.6 * len(series)
    if np.count_nonzero(lost) > max(3, 0 if run_together else len(series) / 4):
        raise Refusal(
            f"Row {series.rows[lost][0]} and many others share their time with rows that have other values. "
            "Part of the time is missing, as when a spreadsheet saves it without its seconds, "
            "or a column named appliance that tells them apart."
        )


def _check_order(lane: _Lane, series: Series) -> None:
    """Refuses rows that fall among an earlier window's, whose intervals were measured without them."""
    for first_ms, last_ms in lane.passed_ms:
        if len(among := series.rows[(series.at_ms > first_ms) & (series.at_ms < last_ms)]):
            raise Refusal(
                f"Row {among.min()} belongs among much earlier rows. A file of energy with more than "
                f"{WINDOW_VALUES:,} values must be in time order. Sort it, or split it into smaller files."
            )
    if len(passed := np.setdiff1d(series.at_ms, lane.waiting[0].at_ms, assume_unique=True)):
        lane.passed_ms.append((int(passed.min()), int(passed.max())))


def _gives(meaning: Meaning) -> bool:
    return meaning.flow is Flow.FEEDS or meaning.role is Role.SOLAR


def _moves(lane: _Lane, series: Series) -> bool:
    values = series.known().values
    return bool((values != (values[0] if lane.meaning.number is Number.COUNTER else 0)).any())


def _scaled(meaning: Meaning, series: Series) -> Series:
    """In watts or watt-hours."""
    scale = SCALES[meaning.unit or "W"]
    return series if scale == 1 else replace(series, values=series.values * np.float64(scale))


def _has_the_wrong_sign(meaning: Meaning, series: Series) -> bool:
    """What flows one way may be written with either sign. Drawing is to be positive."""
    if not (_gives(meaning) or meaning.flow is Flow.DRAWS or meaning.role is Role.HOME):
        return meaning.inverted
    return _gives(meaning) == (meaning.number is Number.COUNTER or bool(np.nansum(series.values) >= 0))
