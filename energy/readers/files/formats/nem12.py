"""NEM12, Australia's standard: a 200 record names a meter's stream, and each 300 record after it holds one day.

Streams with an E suffix are what the home drew, controlled load included, and those with a B are what it exported.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone

import numpy as np

from energy.readers.files.account import NoReadings
from energy.readers.files.layout import Column, Layout, meter
from energy.readers.files.table import Table, entry_of, records_of
from energy.readers.files.unpacking import Entry
from energy.readers.meaning.units import ENERGY_UNITS
from energy.readers.options import Number
from energy.readers.readings import Values
from households.refusal import Refusal

_HEADER = ["start", "end", "meter", "streams", "Wh"]
_FIRST_RECORD = re.compile(r"^\W*(100\W+NEM1[23]\b|200\W+\w{10,11}\W+[A-Z]\w)", re.M)
_MARKET_TIME = timezone(timedelta(hours=10))  # in every state, with no daylight saving
_WH = {unit.upper(): scale for unit, scale in ENERGY_UNITS.items()}
_UNMEASURED, _SUBSTITUTED = ("N", "E"), ("S", "F")  # null or a forward estimate; a stand-in that is billed


@dataclass(frozen=True)
class _Stream:
    nmi: str
    suffix: str
    unit: str
    minutes: int


@dataclass(frozen=True, eq=False)
class _Day:
    energy_wh: Values
    quality: list[str]


def dated(entry: Entry, head: str) -> Table | None:
    if not (first := _FIRST_RECORD.search(head)):
        return None
    if "NEM13" in first[0]:
        raise NoReadings("NEM13 holds only a meter's readings for its bills. Ask for NEM12, which has intervals.")
    if not (days := _days(records_of(entry)[1])):
        raise NoReadings("The file holds no electricity drawn or exported (a stream such as E1 or B1, in kWh).")
    flags = [flag for day in days.values() for flag in day.quality]
    notes = {
        _SUBSTITUTED: "Intervals that the meter's operator filled in were read, as they are billed",
        _UNMEASURED: "Intervals marked as missing or as forward estimates were left unknown",
    }
    told = tuple(f"{text}: {count:,}." for sort, text in notes.items() if (count := sum(map(flags.count, sort))))
    return replace(Table.of(entry_of(entry.name, _rows(days))), notes=told)


def layout(table: Table) -> Layout | None:
    if table.header != _HEADER:
        return None
    return Layout("NEM12", (0,), {4: Column("Wh")}, (1,), (2, 3), _keyed, whole_house=True)


def _keyed(_: Column, cells: tuple[str, ...]) -> Column:
    name, streams = cells
    return replace(meter(streams, "Wh", Number.ENERGY, export=" B" in streams), name=name)


def _days(records: Iterable[tuple[int, list[str]]]) -> dict[tuple[str, str, int], _Day]:
    """Each day by its NMI, suffix and start. A day that comes again is a correction."""
    days, stream, day = {}, None, None
    for number, row in records:
        try:
            match [cell.strip() for cell in row]:
                case ["200", nmi, _, _, suffix, _, _, unit, minutes, *_]:
                    stream, day = _Stream(nmi, suffix.upper(), unit.upper(), int(minutes)), None
                case ["300", date, *cells] if stream:
                    if stream.suffix.startswith(("E", "B")) and stream.unit in _WH:
                        start = datetime.strptime(date, "%Y%m%d").replace(tzinfo=_MARKET_TIME)
                        day = days[stream.nmi, stream.suffix, int(start.timestamp())] = _day(stream, cells)
                case ["400", first, last, quality, *_] if day:
                    for place in range(int(first) - 1, int(last)):
                        day.quality[place] = quality[:1].upper()
                case ["200" | "300", *_]:
                    raise ValueError("it lacks the whole 200 record that names its stream")
        except (ValueError, IndexError) as error:
            raise Refusal(f"Row {number} is not a sound NEM12 record: {error}.") from error
    return days


def _day(stream: _Stream, cells: list[str]) -> _Day:
    count = next((place for place, cell in enumerate(cells) if cell[:1].isalpha()), len(cells))
    if count * stream.minutes != 24 * 60:
        raise ValueError(f"it has {count} values of {stream.minutes} minutes, which is not a day")
    values = np.array([cell.replace(",", ".") or "nan" for cell in cells[:count]], np.float64)
    return _Day(values * _WH[stream.unit], ["".join(cells[count : count + 1])[:1].upper()] * count)


def _rows(days: dict[tuple[str, str, int], _Day]) -> Iterator[Sequence[object]]:
    """The streams of each meter and direction, added up."""
    added: dict[tuple[str, str], dict[int, list[Values]]] = defaultdict(lambda: defaultdict(list))
    suffixes = defaultdict(set)
    for (nmi, suffix, start), day in days.items():
        added[nmi, suffix[0]][start].append(np.where(np.isin(day.quality, _UNMEASURED), np.nan, day.energy_wh))
        suffixes[nmi, suffix[0]].add(suffix)
    several = len({nmi for nmi, _ in added}) > 1
    yield _HEADER
    for (nmi, direction), by_start in added.items():
        name, title = f"mains {nmi}" if several else "mains", f"{nmi} {'+'.join(sorted(suffixes[nmi, direction]))}"
        for start, streams in by_start.items():
            energy_wh = _sum(streams).round(4).tolist()
            step_s = 86400 // len(energy_wh)
            starts = range(start, start + 86400, step_s)
            yield from ((at, at + step_s, name, title, wh) for at, wh in zip(starts, energy_wh, strict=True))


def _sum(streams: list[Values]) -> Values:
    """Over the intervals that all the streams share. As with tariffs, a missing one is no loss while another ran."""
    if len(streams) == 1:
        return streams[0]
    count = math.gcd(*map(len, streams))
    parts = np.array([each.reshape(count, -1).sum(axis=1) for each in streams])
    total = np.nansum(parts, axis=0)
    return np.where(np.isnan(parts).any(axis=0) & (total == 0), np.nan, total)
