"""Finding a table's header and first row among the titles, remarks and units above them."""

import re
from collections import Counter

from energy.readers.files.account import NoReadings
from energy.readers.files.cells import is_value
from energy.readers.files.stamps import is_stamp

TIME_TITLE = re.compile(
    r"time|date|stamp|epoch|unix|utc|datum|zeit|tijd|fecha|data ?odczytu"
    r"|(?<![a-z])(start|end|from|to|ts|t|day|when|period)(?![a-z])",
    re.I,
)
_MOST_PERIOD_TITLES = 3
_UNIT_CELL = re.compile(
    r"[(\[]?(k?wh?|k?watts?|v|volts?|a|amps?|hz|%|(°|deg ?)[cf]|k?va|k?varh?|utc|s|hours|status|-"
    r"|[ymdhs:/. -]{5,})?[)\]]?",
    re.I,
)


def places_in(rows: list[list[str]]) -> tuple[int | None, int]:
    """The places of the header, if there is one, and of the first row of data."""
    titled: set[int] = set()
    dated: list[set[int]] = []
    periods: dict[int, set[int]] = {}
    for row in rows:
        places = {i for i, cell in enumerate(row[:300]) if is_stamp(cell, serials=i in titled or _is_compact(row, i))}
        titled |= {i for i, cell in enumerate(row) if TIME_TITLE.search(cell)}
        along = (len(places) > 3 and len(row) > 6) or (places and row[0] == "entity_id")
        if along and not any(dated) and not any(map(is_value, row)):
            return len(dated), len(dated) + 1  # the times run along the header
        period = any(re.search(r" (-|to) ", row[i]) for i in places) and not any(map(is_value, row))
        if period and not any(dated):  # a title may be the period covered
            periods[len(dated)], places = places, set()
        dated.append(places)
    if len(periods) > _MOST_PERIOD_TITLES:  # they are rows that have no value yet
        dated = [periods.get(at, places) for at, places in enumerate(dated)]
    counts = Counter(i for places in dated for i in sorted(places))
    if not counts:
        raise NoReadings(_why_undated(rows))
    column = counts.most_common(1)[0][0]
    candidates = [place for place, places in enumerate(dated) if column in places]
    data_at = next((at for at in candidates if any(map(is_value, rows[at][:column] + rows[at][column + 1 :]))), None)
    data_at = candidates[0] if data_at is None else data_at
    above: list[int] = []
    for place in reversed(range(data_at)):
        row = rows[place]
        if column in dated[place] and not above:
            data_at = place
        elif len(row) > max(column, 1) and any(row[1:]) and not _is_units(row):
            if TIME_TITLE.search(row[column]) and not any(map(str.isdigit, row[column][:1])):
                return place, _after_titles(rows, place)
            if not all(is_value(cell) for cell in row[:column] + row[column + 1 :] if cell):
                above.append(place)
    named = [place for place in above if not rows[place][0].startswith("#") and not dated[place]]
    return (named[0], _after_titles(rows, named[0])) if named else (None, data_at)


def _is_compact(row: list[str], place: int) -> bool:
    """Whether the row begins with a date such as 20260301, which needs no title there."""
    return place == 0 and len(row[0]) == 8 and row[0].isdigit()


def _why_undated(rows: list[list[str]]) -> str:
    filled = [(number, row) for number, row in enumerate(rows, 1) if any(row)]
    if len(filled) < 2:
        return "The file has no rows of readings." if filled else "The file is empty."
    number, row = filled[1]
    return f"No column holds dates and times, such as 2026-03-01 08:10. Row {number} starts “{row[0][:40]}”."


def _is_units(row: list[str]) -> bool:
    """A row such as `,W,kWh`. A header such as `date,W` is not one."""
    return any(row) and all(_UNIT_CELL.fullmatch(cell) for cell in row)


def _after_titles(rows: list[list[str]], header_at: int) -> int:
    below = rows[header_at + 1] if header_at + 1 < len(rows) else []
    names = any(below[1:]) and not below[0] and not any(is_value(cell) or is_stamp(cell) for cell in below)
    return header_at + 1 + (_is_units(below) or names)


def titles_of(rows: list[list[str]], header_at: int, data_at: int) -> list[str]:
    """The header, with units or names from a row below it and, where names repeat, groups from a row above it."""
    titles = [re.sub(r"\b(k) (?=w)", r"\1", title.strip('"'), flags=re.I) for title in rows[header_at]]
    named = [title for title in titles if title]
    above = rows[header_at - 1] if header_at else []
    if named[1:] and all(re.fullmatch(r"\[.*\]", title) for title in named[1:]):
        # SMA's logs have a row of names, a row of types and then a row of units.
        names = max(rows[max(header_at - 2, 0) : header_at], key=lambda row: len(set(row)), default=[])
        if len(names) == len(titles):
            return [f"{name} {title}".strip() for name, title in zip(names, titles, strict=True)]
    if len(above) == len(titles) and _is_units(above) and len(set(named)) == len(named):
        titles = _with_units(titles, above)
    elif len(set(named)) < len(named) and any(above[1:]) and (not above[0] or any(above[2:])):
        titles = _grouped(above, titles)
    if data_at > header_at + 1 and not _is_units(rows[header_at + 1]):
        titles = _grouped(titles, rows[header_at + 1])
    elif data_at > header_at + 1:
        titles = _with_units(titles, rows[header_at + 1])
    return titles


def _with_units(titles: list[str], units: list[str]) -> list[str]:
    titles = titles.copy()
    for column, cell in enumerate(units[: len(titles)]):
        if (unit := cell.strip("()[]-")) and unit.lower() not in re.split(r"[\W_]", titles[column].lower()):
            titles[column] += f" ({unit})"
    return titles


def _grouped(groups: list[str], titles: list[str]) -> list[str]:
    """A merged cell's text stands only above its first column."""
    group, grouped = "", []
    for cell, title in zip(groups + [""] * len(titles), titles, strict=False):
        group = cell or group
        grouped.append(f"{group} {title}".strip())
    return grouped
