"""Dates and times, however they are spelt."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from energy.readers.files.arrays import as_numpy, distinct
from households.refusal import Question

Instants = NDArray[np.int64]

UNREADABLE = -(2**60)
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)?", re.I)
BARE_CLOCK = r"^([012]\d)([0-5]\d)(?:00)?$"  # 0815
HOUR_RANGE = r"^([012]?\d) ?[-–] ?[012]?\d$"  # 08 - 09
UNTIL = r"(?i) ?(-|–|to) ?\d\d?:\d\d ?([ap]m)?$"  # the second half of 08:00 - 08:30

_SERIAL_OF_1970 = 25569
_MONTHS = ("ja", "f", "m(ar|är|rt|aa)", "a[pv]", "ma[yi]|mei", "jun|juin", "jul|juil", "a[uo]", "s", "o", "n", "d")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.] ?(\d{1,2})(?:[-/.] ?(\d{1,2}))?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_DAY_MONTH = re.compile(r"(?P<day>\d{1,2})(?:st|nd|rd|th)?[-./ ]*(?P<month>[^\W\d]{3,9})[-./, ]*(?P<year>\d{4}|\d\d)")
_MONTH_DAY = re.compile(r"(?P<month>[^\W\d]{3,9})[-./ ]*(?P<day>\d{1,2})(?:st|nd|rd|th)?[-/, ]+(?P<year>\d{4})")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_DATE_AND_HOUR = re.compile(r"(.{5,40}?)(?:t|_|,? +(?:at |- )?)(\d{1,2})")
_REST = re.compile(
    r"([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?)? ?"
    r"(?:(?:utc|gmt)?([-+]\d\d?):?([0-5]\d)?|(z|utc|[a-z]{2,3}t))?(?: (?:to|-) .*)?"
)
# Other abbreviations, such as CST and IST, mean several zones, and are left to the household's.
_HOURS_EAST = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_HOURS_EAST |= {"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
# Rarer spellings are first put into a common one. Python and Arrow both run these patterns.
_RESPELLINGS = (
    (r"""^(?:'|=")([^"]*)"?$""", r"\1"),  # kept as text in a spreadsheet
    (r"(:\d\d\S*(?: GMT\S*)?) ?(?:Uhr|\([A-Z].*\)|\[.*\])$", r"\1"),
    (r"([-+]\d{4}) [A-Z]{3,4}$", r"\1"),
    (r"([ap])\.\Wm\.", r"\1m"),
    (r"^[A-Za-z]{2}[.,]* (\d\d?[./]\d)", r"\1"),  # Sa. 14.03.2026
    (r"^(\d{4})(?:\. |年)(\d\d?)(?:\. |月)(\d\d?)[.日]", r"\1-\2-\3"),
    (r"(?i)^((?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)[ -](20\d\d)$", r"1 \1 \2"),
    (r"^(\w{3} \w{3} +\d\d?) ([\d:]{8})( \w+)? (\d{4})$", r"\1 \4 \2\3"),  # Sat Mar 14 08:00:00 2026
    (r"(?i)^(\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?),? (\d[\d./-]{5,9}|\d\w{0,3} [a-z]{3,9} \d{4})$", r"\2 \1"),
    (r"^(\d{8})[T_](\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
    (r"^(\d{8})[ T_](\d\d)(\d\d)$", r"\1 \2:\3"),
    (r"^([\d./-]{8,10}[ _T]\d\d?)[.-](\d\d)[.-](\d\d)$", r"\1:\2:\3"),
    (r"^([\d./-]{8,10} \d\d?)[.h](\d\d)$", r"\1:\2"),
    (r"(?i)^([\d./-]{6,10}[ T]\d\d?)( ?[ap]m)?$", r"\1:00\2"),
    (r"^(\d\d?\.[\d.]+ \d\d?:\d\d)-\d\d?:\d\d$", r"\1"),  # a period, not an offset
)
_RESPELT = re.compile("|".join(f"(?:{pattern.removeprefix('(?i)')})" for pattern, _ in _RESPELLINGS), re.I)


def instants(cells: pa.Array, day_order: str | None) -> tuple[Instants, NDArray[np.bool_]]:
    """Milliseconds since 1970, or `UNREADABLE`, and whether each is a local time that has yet to be given a zone."""
    for kind in (pa.timestamp("ms"), pa.timestamp("ms", "UTC"), pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        with suppress(pa.ArrowInvalid):
            cells[:8].cast(kind)  # failing on a whole block is slow
            at_ms = as_numpy(cells.cast(kind).cast(pa.timestamp("ms", kind.tz), safe=False), np.int64, UNREADABLE)
            return at_ms, np.full(len(cells), kind.tz is None)
    with suppress(pa.ArrowInvalid):
        cells[:8].cast(pa.float64())
        return _counted(as_numpy(cells.cast(pa.float64()), np.float64, np.nan))
    return _spelt(cells, day_order)


@lru_cache(maxsize=4096)
def is_stamp(cell: str, *, serials: bool = False) -> bool:
    """A spreadsheet's serial number counts only if asked for, since it looks like any other number."""
    first, colon, rest = _respelt(cell)[0].partition(":")
    if colon and _rest(rest)[0] == UNREADABLE:
        return False
    readings = [_start(first + colon, order) for order in ("dmy", "mdy")]
    serial = re.fullmatch(r"\d{5}([.,]\d*)?|\d{8}", cell)
    return any(at_ms != UNREADABLE for at_ms, _, _ in readings) and (serials or not serial)


def has_time_of_day(cell: str) -> bool:
    """Midnight does not count, since spreadsheets add it to dates."""
    return bool(re.search(r":|^\d{5}[.,]", re.sub(r"[ T]0?0:00(:00)?$", "", _respelt(cell)[0])))


def month_number(name: str) -> int:
    """Gives 1 to 12 for a month's name in the commoner European languages, and 0 for any other word."""
    return next((number for number, start in enumerate(_MONTHS, 1) if re.match(start, name.lower())), 0)


def depends_on_order(cell: str) -> bool:
    found = _YEAR_LAST.match(_WEEKDAY.sub("", _respelt(cell)[0].lower()))
    return found is not None and found[2] != "."


def settle_day_order(blocks: Iterable[pa.Array]) -> str:
    """The order in which every date exists, or else the only one in which the rows run on over midnight."""
    example, runs_on = None, set()
    for cells in blocks:
        dmy, mdy = _spelt(cells, "dmy")[0], _spelt(cells, "mdy")[0]
        lead = np.count_nonzero(dmy != UNREADABLE) - np.count_nonzero(mdy != UNREADABLE)
        if lead:
            return "dmy" if lead > 0 else "mdy"
        for order, mine, other in (("dmy", dmy, mdy), ("mdy", mdy, dmy)):
            if ((np.abs(np.diff(mine)) < DAY_MS) & (np.abs(np.diff(other)) > 20 * DAY_MS)).any():
                runs_on.add(order)
        if example is None and (dmy != mdy).any():
            example = cells[int(np.argmax(dmy != mdy))].as_py()
    if example is not None and len(runs_on) != 1:
        raise Question(f"In “{example}”, does the day or the month come first?", "day-order", ("dmy", "mdy"))
    return runs_on.pop() if runs_on else "dmy"


def _respelt(cell: str) -> tuple[str, set[int]]:
    """With the places of the respellings that it needed."""
    needed = set()
    for place, (pattern, common) in enumerate(_RESPELLINGS if len(cell) < 80 and _RESPELT.search(cell) else ()):
        cell, count = re.subn(pattern, common, cell)
        needed |= {place} if count else set()
    return cell, needed


def _counted(numbers: NDArray[np.float64]) -> tuple[Instants, NDArray[np.bool_]]:
    """Epoch times in any unit, spreadsheet serials and digits such as 20260301, which their size tells apart."""
    at_ms, local = np.full(len(numbers), UNREADABLE), np.zeros(len(numbers), np.bool_)
    least, most = (float(pick.reduce(numbers, initial=np.nan)) for pick in (np.fmin, np.fmax))
    for per_s in (1, 1e3, 1e6, 1e9):
        if most >= (first := 0 if per_s == 1 else 9e8 * per_s) and least < 4.3e9 * per_s:
            fits = (numbers >= first) & (numbers < 4.3e9 * per_s)
            at_ms[fits] = np.rint(numbers[fits] / per_s * 1000)
    if least < 70_000:
        local = (numbers > 30_000) & (numbers < 70_000)
        at_ms[local] = np.rint((numbers[local] - _SERIAL_OF_1970) * 86_400) * 1000
    for scale in (1, 100, 10**4, 10**6):
        first, last = 20_000_000 * scale, 21_000_000 * scale
        if most > first and least < last and (fits := (numbers > first) & (numbers < last)).any():
            dates, clock = np.divmod(numbers[fits].astype(np.int64) * (10**6 // scale), 10**6)
            dates, date_of = np.unique(dates, return_inverse=True)
            clock_s = clock // 10**4 * 3600 + clock // 100 % 100 * 60 + clock % 100
            midnights = np.array([_midnight(str(digits), None) for digits in dates.tolist()])
            at_ms[fits], local[fits] = midnights[date_of] + clock_s * 1000, True
    return np.where(at_ms < UNREADABLE // 2, UNREADABLE, at_ms), local


def _spelt(cells: pa.Array, day_order: str | None) -> tuple[Instants, NDArray[np.bool_]]:
    """Cut at the first colon, both halves repeat so much that each different one can be read in Python."""
    import pyarrow.compute as pc

    some = cells[:50].to_pylist() + cells[:: len(cells) // 50 + 1].to_pylist()
    for place in sorted({place for cell in some if cell for place in _respelt(cell)[1]}):
        cells = pc.replace_substring_regex(cells, *_RESPELLINGS[place])
    halves = pc.extract_regex(cells, r"^(?P<start>[^:]*:?)(?P<rest>.*)$").flatten()
    (starts, start_of), (rests, rest_of) = distinct(halves[0]), distinct(halves[1])
    at_ms, hour, local = np.array([_hour_start(text, day_order) for text in starts], np.int64)[start_of].T
    past_ms, half_day, zoned = np.array([_rest(text) for text in rests], np.int64)[rest_of].T
    at_ms = at_ms + past_ms + np.where(half_day < 0, hour, hour % 12 + half_day) * HOUR_MS
    return np.where(at_ms < UNREADABLE // 2, UNREADABLE, at_ms), local > zoned


def _hour_start(text: str, day_order: str | None) -> tuple[int, int, bool]:
    """As `_start`, but reads the date only once for all its hours."""
    day = text[:-1].rstrip("0123456789")
    hour = text[len(day) : -1]
    if not (text.endswith(":") and 0 < len(hour) < 3 and int(hour) <= 24):
        return _start(text, day_order)
    return _start(f"{day}0:", day_order)[0], int(hour), True


@lru_cache(maxsize=4096)
def _start(text: str, day_order: str | None) -> tuple[int, int, bool]:
    """The instant of a date or number, the hour that follows it, and whether it is local."""
    text = " ".join(text.lower().split())
    if re.fullmatch(r"\d{5,19}([.,]\d+)?", text):
        at_ms, local = _counted(np.array([float(text.replace(",", "."))]))
        return int(at_ms[0]) if local[0] or at_ms[0] > 9e11 else UNREADABLE, 0, bool(local[0])
    if not text.endswith(":"):
        return _midnight(text, day_order), 0, True
    found = _DATE_AND_HOUR.fullmatch(text[:-1])
    if not found or int(found[2]) > 24:
        return UNREADABLE, 0, True
    return _midnight(found[1], day_order), int(found[2]), True


@lru_cache(maxsize=4096)
def _rest(text: str) -> tuple[int, int, bool]:
    """Milliseconds past the hour less any offset; 0 for a.m., 12 for p.m., else -1; and whether a zone is given."""
    if not text:
        return 0, -1, False
    found = _REST.fullmatch(" ".join(text.lower().split()))
    if not found:
        return UNREADABLE, -1, False
    minutes, seconds, fraction, half_day, east_h, east_min, zone = found.groups("")
    east = (abs(int(east_h)) * 60 + int(east_min or 0)) * (-1 if east_h[0] == "-" else 1) if east_h else 0
    east += _HOURS_EAST.get(zone, 0) * 60
    past_ms = (int(minutes) - east) * 60_000 + int(seconds or 0) * 1000 + int(fraction[:3].ljust(3, "0"))
    return past_ms, {"a": 0, "p": 12}.get(half_day, -1), bool(east_h or zone in _HOURS_EAST)


@lru_cache(maxsize=4096)
def _midnight(text: str, day_order: str | None) -> int:
    text = _WEEKDAY.sub("", text)
    if re.fullmatch(r"[3-6]\d{4}", text):
        return (int(text) - _SERIAL_OF_1970) * DAY_MS
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = (*(int(part) for part in found.groups() if part), 1)[:3]
    elif found := _YEAR_LAST.fullmatch(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        if day_order == "mdy":
            day, month = month, day
    elif found := _DAY_MONTH.fullmatch(text) or _MONTH_DAY.fullmatch(text):
        day, year = int(found["day"]), int(found["year"])
        month = month_number(found["month"])
    else:
        return UNREADABLE
    try:
        return (date(year + 2000 * (year < 100), month, day) - date(1970, 1, 1)).days * DAY_MS
    except ValueError:
        return UNREADABLE
