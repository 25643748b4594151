"""Finds the columns that hold a table's times, and what their titles say of the zone and the interval."""

import re
from contextlib import suppress
from functools import partial
from itertools import permutations

import numpy as np
import pyarrow as pa

from energy.readers.files.account import NoReadings
from energy.readers.files.cells import is_value, number_in
from energy.readers.files.header import TIME_TITLE
from energy.readers.files.layout import Layout
from energy.readers.files.stamps import (
    BARE_CLOCK,
    CLOCK,
    DAY_MS,
    HOUR_RANGE,
    UNTIL,
    has_time_of_day,
    instants,
    is_stamp,
)
from energy.readers.files.table import SAMPLE_ROWS, Table
from households.refusal import Refusal
from households.times import zone_named

_END = re.compile(
    r"\b(e(i)?nd\w*|he|to|until|stop|bis|tot|fine?|fim|hasta|til+|slut\w*|do$|lopp\w+|lõpp|koniec|konec)\b"
)
_START = re.compile(r"\b(start\w*|from|begin\w*|von|van|d[ée]but|fr[aå]n?|desde|in[ií][cz]io|od|alku\w*|algus)\b")
_HOUR = re.compile(
    r"(start |end )?(hour|hr|he|hora|heure|stunde|uur|ora|timme|tunti|godzina)"
    r"( (start|end|beginn?)(ing)?| of day)?"
)
_TIME_OF_DAY = re.compile(r"(start |end )?(time|hhmm|uhrzeit|zeit|tijd|heure|hora|ora)")
_PERIOD = re.compile(r"(settlement |trading )?(period[eo]?|interval(lo)?|slot|quarter|kwartier)( (no|number|id))?")
# By the most different numbers in the sample: those of the longest day, and a few strays.
_PERIODS_S = {30: 3600, 55: 1800, 105: 900, SAMPLE_ROWS * 2: 300}
_DAYS = re.compile(r"(billing |number of )?days|tage|dagen|jours|d[ií]as|giorni")
_BILL_DATE = re.compile(r"\b(bill(ing)?|statement|invoice|read(ing)?) date|(rechnungs|ablese|factuur)datum")
_READ_AT = re.compile(r"ablese|read|opname|relev[ée]")
_MOST_COMPARED = 30  # columns
_MONTH_MS = 20 * DAY_MS  # the shortest between two bills
_SUMMER_TIME = re.compile(r"(is )?(dst|summer ?time|sommerzeit|zomertijd)( flag)?|inv ver")
_REGIONS = {"CES?T": "Europe/Berlin", "E[SD]T": "America/New_York", "P[SD]T": "America/Los_Angeles"}
_REGIONS |= {"EES?T": "Europe/Helsinki", "WET/WEST": "Europe/Lisbon"}
_ZONE_TITLES = ("timezone", "time zone", "tz")


def timed(table: Table, format: str) -> Layout:
    """A layout with the table's times, and no columns yet."""
    names, stamped, clocks = table.names, _stamped(table), _clocks(table)
    if not stamped:
        raise NoReadings(f"Row {table.lines_above + 1} and those after it hold no dates and times that can be read.")
    # A time that stays the same from row to row is that of the query or of a revision.
    variety = {place: len(set(table.cells(place))) for place in stamped + clocks}
    stamped = [
        place for place in stamped if 4 * variety[place] > max(variety.values()) or not _precision(table, place)
    ] or stamped
    ends = [place for place in stamped + clocks if _END.search(names[place])]
    dates = [place for place in stamped if place not in ends] or stamped
    start = max(dates, key=lambda place: (bool(_START.search(names[place])), _precision(table, place)))
    time: tuple[int, ...] = (start,)
    if clocks and _precision(table, start) == 0:
        time = (start, min(clocks, key=lambda place: place in ends))
    end: tuple[int, ...] = tuple(place for place in ends if place not in time)[:2]
    if len(end) == 1 and end[0] in clocks:
        end = (start, *end) if len(time) == 2 else ()
    from_1_to_24 = any(re.search(r"(^|[ T])24(:00|$)", cell) for cell in table.cells(time[-1]))
    period_s, from_1 = _numbering(table, time[1]) if len(time) == 2 and not end else (None, False)
    marks_end = not end and ((from_1 if period_s else from_1_to_24) or any(place in ends for place in time))
    marks_end = marks_end or (not end and (_closes_periods(table, start) or _ends_at_readings(table, time)))
    zones = {cell for place, name in enumerate(names) if name in _ZONE_TITLES for cell in table.cells(place)}
    zone = _zone(" ".join([*(table.header[place] for place in time), *(zones if len(zones) == 1 else ())]))
    return Layout(format, time, {}, end, zone=zone, stamp="end" if marks_end else "start", period_s=period_s)


def says_start(table: Table, times: Layout) -> bool:
    return any(_START.search(table.names[place]) for place in times.time)


def time_places(table: Table) -> list[int]:
    """Every column that tells of time, whether or not the rows are timed by it: a count of days does too."""
    about = [place for place, name in enumerate(table.names) if _DAYS.fullmatch(name) or _SUMMER_TIME.fullmatch(name)]
    return _stamped(table) + _clocks(table) + about


def times_repeat(table: Table) -> bool:
    """Whether several rows share each time, as in a table with a row for each appliance."""
    places = time_places(table)
    return 4 * len({tuple(row[place] for place in places) for row in table.sample}) <= 3 * len(table.sample)


def is_daily(table: Table, times: Layout) -> bool:
    """Whether the rows have dates and no times of day."""
    return len(times.time) == 1 and not _precision(table, times.time[0]) and ":" not in table.cells(times.time[0])[0]


def _closes_periods(table: Table, place: int) -> bool:
    """Whether the rows are bills: they are titled so, or a column counts the days since the date before."""
    if _BILL_DATE.search(table.names[place]) and not _precision(table, place):
        readings = [np.sort(instants(pa.array(table.cells(place)), order)[0]) for order in ("dmy", "mdy")]
        if all(len(each) > 1 and np.diff(each[each > 0]).min(initial=_MONTH_MS) >= _MONTH_MS for each in readings):
            return True
    counts = [table.cells(at) for at, name in enumerate(table.names) if _DAYS.fullmatch(name)]
    if not counts or not all(map(str.isdigit, counts[0])) or not 2 < len(counts[0]) == len(table.cells(place)):
        return False
    for day_order in ("dmy", "mdy"):
        at_ms = instants(pa.array(table.cells(place)), day_order)[0]
        days = np.array(counts[0], np.float64)[np.argsort(at_ms)]
        if (np.diff(np.sort(at_ms)) == days[1:] * DAY_MS).all() and np.ptp(days):
            return True
    return False


def _ends_at_readings(table: Table, time: tuple[int, ...]) -> bool:
    """Whether each time is that of a counter's reading, beside what was used since the reading before.

    A bare date may as well have its day's last reading, unless the first reading stands alone to start the count.
    """
    if not _READ_AT.search(table.names[time[0]]) or len(table.sample) < 3:
        return False
    places = [place for place in range(len(table.header)) if place not in time][:_MOST_COMPARED]
    columns = [np.array([number_in(row[place]) for row in table.sample[:50]], np.float64) for place in places]
    by_date = len(time) == 1 and not _precision(table, time[0])
    for counter, used in permutations(columns, 2):
        rising = slice(None, None, 1 if counter[0] <= counter[-1] else -1)
        rises, since = np.diff(counter[rising]), used[rising]
        if np.ptp(rises) > 0.002 and np.allclose(rises, since[1:], 0, 0.0015) and (not by_date or np.isnan(since[0])):
            return True
    return False


def _stamped(table: Table) -> list[int]:
    """A column of large numbers holds times only if its title says so, or if no other column does."""
    titled = [bool(TIME_TITLE.search(name)) for name in table.names]
    found = [place for place, serials in enumerate(titled) if table.mostly(place, partial(is_stamp, serials=serials))]
    found = found or [place for place in range(len(titled)) if any(map(is_stamp, table.cells(place)[:50]))]
    found = found or [0] * table.mostly(0, partial(is_stamp, serials=True))
    return [place for place in found if titled[place] or not is_value(table.cells(place)[0])] or found[:1]


def _clocks(table: Table) -> list[int]:
    """Times of day, or else numbered hours."""
    places = range(len(table.header))
    found = [place for place in places if table.mostly(place, lambda cell: CLOCK.fullmatch(re.sub(UNTIL, "", cell)))]
    hours = [place for place in places if _HOUR.fullmatch(table.names[place])]
    periods = [place for place in places if _PERIOD.fullmatch(table.names[place]) and len(set(table.cells(place))) > 22]
    timed_places = [place for place in places if _TIME_OF_DAY.fullmatch(table.names[place])]
    # With no header, what follows a date that stays the same for 23 rows or more is that day's times.
    if not any(table.header) and len(places) > 2 and 23 * len(set(table.cells(0))) <= len(table.sample) + 22:
        timed_places = periods = [1] * (len(set(table.cells(1))) > 22 and not _precision(table, 0))
    found = found or [place for place in timed_places if table.mostly(place, re.compile(BARE_CLOCK).fullmatch)]
    found = found or [place for place in places if _holds_hours(table, place)]
    return found or [place for place in hours + periods if _numbering(table, place)[0]]


def _holds_hours(table: Table, place: int) -> bool:
    """Whether the cells each name an hour by its two ends, as "08 - 09" does."""
    return table.mostly(place, re.compile(HOUR_RANGE).fullmatch) and len(set(table.cells(place))) > 22


def _numbering(table: Table, place: int) -> tuple[int | None, bool]:
    """The length of the periods, if the column numbers those of each day, and whether it counts them from 1."""
    if not table.mostly(place, re.compile(r"\d{1,3}([.,]0+)?|[012]\d:00").fullmatch):
        return None, False
    cells = table.cells(place)
    numbers = {int(found[1]) for cell in cells if (found := re.fullmatch(r"(\d{1,3})([:.,]0+)?", cell))}
    from_1 = 0 not in numbers and (24 in numbers or {1, 23} <= numbers)
    if ":" in cells[0]:
        return (3600, True) if from_1 else (None, False)
    return next(seconds for most, seconds in _PERIODS_S.items() if len(numbers) <= most), from_1


def _precision(table: Table, place: int) -> int:
    """0 for dates, 1 for local times and 2 for times that need no zone."""
    cells = table.cells(place)
    if re.search(r":.*(z|utc|[-+]\d\d:?\d\d)$|^\d{10}", cells[0], re.I) or _zone(table.header[place]):
        return 2
    return int(any(map(has_time_of_day, cells)))


def _zone(title: str) -> str | None:
    if found := re.search(r"[A-Za-z]+(/[\w+-]+( \w+(?=[ \w]*[)\]]))*)+", title):
        with suppress(Refusal):
            return zone_named(found[0].replace(" ", "_")).key
    if found := re.search(r"(?<![a-z])(?:utc|gmt)(?:([-+])0?(\d+)(?::00)?(?![:\d]))?(?![-+a-z])", title, re.I):
        # The sign in these zones' names is the reverse of the offset's.
        return f"Etc/GMT{'-' if found[1] == '+' else '+'}{found[2]}" if found[1] else "UTC"
    return next((zone for pattern, zone in _REGIONS.items() if re.search(rf"\b({pattern})\b", title)), None)
