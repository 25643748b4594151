"""The plain file, and any other table: a column for each appliance, or a row for each with a column that names it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from energy.readers.account import NoReadings
from energy.readers.cells import ENERGY_UNITS, is_value, number_in, unit_in
from energy.readers.header import TIME_TITLE
from energy.readers.layout import Column, Layout
from energy.readers.options import Number
from energy.readers.stamps import CLOCK, is_stamp
from energy.readers.table import Table
from energy.readers.titles import NOT_ELECTRICITY, described, unit_named, words_of
from households.kinds import Kind, guess_kind
from households.refusal import Refusal
from households.times import zone_named

_END = re.compile(r"\b(end(ing|time|date|e)?|to|until|stop|bis|tot)\b")
_START = re.compile(r"\b(start\w*|from|begin\w*|von|van)\b")
_NAME = re.compile(
    r"((appliance|device|entity|sensor|channel|circuit|plug|meter|feed|series|ger[aä]e?t|apparaat) ?)(name|id)?"
    r"|(friendly )?name|id|item|label"
)
_QUANTITY = re.compile(r"metric|measurement|quantity|variable|field|parameter|direction")
_ROOM = re.compile(r"room|area|location|zone")
_UNIT = re.compile(r"units?( of measure\w*)?|uom")
_AT_HOME = ("home", "at home", "at_home", "present", "anyone_home", "someone_home", "occupants", "anwesend")
_REMARKS = re.compile(r"notes?|comments?|remarks?|status|state|quality|flags?|source|extra|estimated.*|time ?zone")


def layout(table: Table) -> Layout:
    times = timed(table, "Table")
    taken = {*times.time, *times.end, *_stamped(table), *_clocks(table)}
    others = [place for place in range(len(table.header)) if place not in taken]
    if any(table.header):
        others = [place for place in others if table.header[place]]
    keys = _keys(table, others)
    others = [place for place in others if place not in keys.values()]
    columns = {place: _column(table, place, others, long=bool(keys)) for place in others}
    if all(column.skipped for column in columns.values()):
        columns = _as_a_last_resort(table, columns)
    if not keys:
        return replace(times, columns=columns)
    roles = tuple(keys)
    several = sum(not column.skipped for column in columns.values()) > 1
    return replace(
        times,
        columns=columns,
        keys=tuple(keys.values()),
        keyed=lambda column, cells: _keyed(column, dict(zip(roles, cells, strict=True)), several),
    )


def timed(table: Table, format: str) -> Layout:
    """A layout with the table's times, and no columns yet."""
    names, stamped, clocks = table.names, _stamped(table), _clocks(table)
    if not stamped:
        raise NoReadings(f"Row {table.lines_above + 1} and those after it hold no dates and times that can be read.")
    ends = [place for place in stamped + clocks if _END.search(names[place])]
    dates = [place for place in stamped if place not in ends] or stamped
    start = max(dates, key=lambda place: (bool(_START.search(names[place])), _precision(table, place)))
    time: tuple[int, ...] = (start,)
    if clocks and _precision(table, start) == 0:
        time = (start, min(clocks, key=lambda place: place in ends))
    end: tuple[int, ...] = tuple(place for place in ends if place not in time)[:2]
    if len(end) == 1 and end[0] in clocks:
        end = (start, *end) if len(time) == 2 else ()
    marks_end = not end and any(place in ends for place in time)
    zone = _zone(" ".join(table.header[place] for place in time))
    return Layout(format, time, {}, end, zone=zone, stamp="end" if marks_end else "start")


def _mostly(table: Table, place: int, fits: Callable[[str], object]) -> bool:
    cells = table.cells(place)[:50]
    return 2 * sum(bool(fits(cell)) for cell in cells) > len(cells)


def _stamped(table: Table) -> list[int]:
    """A column of large numbers holds times only if its title says so, or if no other column does."""
    titled = [bool(TIME_TITLE.search(name)) for name in table.names]
    found = [place for place, serials in enumerate(titled) if _mostly(table, place, partial(is_stamp, serials=serials))]
    found = found or [place for place in range(len(titled)) if any(map(is_stamp, table.cells(place)[:50]))]
    return [place for place in found if titled[place] or not is_value(table.cells(place)[0])] or found[:1]


def _clocks(table: Table) -> list[int]:
    return [place for place in range(len(table.header)) if _mostly(table, place, CLOCK.fullmatch)]


def _precision(table: Table, place: int) -> int:
    """0 for dates, 1 for local times and 2 for times that need no zone."""
    cells = table.cells(place)
    if re.search(r":.*(z|utc|[-+]\d\d:?\d\d)$|^\d{10}", cells[0], re.I) or _zone(table.header[place]):
        return 2
    return int(any(re.search(r":|^\d{5}[.,]", re.sub(r"[ T]00:00(:00)?$", "", cell)) for cell in cells))


def _zone(title: str) -> str | None:
    if found := re.search(r"[A-Za-z]+(/[\w+-]+( \w+(?=[ \w]*[)\]]))*)+", title):
        with suppress(Refusal):
            return zone_named(found[0].replace(" ", "_")).key
    if found := re.search(r"(?<![a-z])(?:utc|gmt)(?:([-+])0?(\d+)(?::00)?(?![:\d]))?(?![-+a-z])", title, re.I):
        # The sign in these zones' names is the reverse of the offset's.
        return f"Etc/GMT{'-' if found[1] == '+' else '+'}{found[2]}" if found[1] else "UTC"
    return None


def _is_text(table: Table, place: int) -> bool:
    return _mostly(table, place, lambda cell: not is_value(cell))


def _is_numbering(table: Table, place: int) -> bool:
    """Whole numbers that come round again at each time, or that are titled as identifiers."""
    cells = table.cells(place)
    repeats = all(map(str.isdigit, cells)) and 2 * len(set(cells)) <= len(cells)
    return repeats and (table.names[place].endswith(("id", "channel", "circuit")) or _times_repeat(table))


def _times_repeat(table: Table) -> bool:
    places = _stamped(table) + _clocks(table)
    return 4 * len({tuple(row[place] for place in places) for row in table.sample}) <= 3 * len(table.sample)


def _keys(table: Table, others: list[int]) -> dict[str, int]:
    """The columns that say whose row it is, by role. There are none if the titles name the appliances."""
    names = table.names
    roles = {"name": _NAME, "quantity": _QUANTITY, "room": _ROOM, "unit": _UNIT}
    nameless = {place for place in others if (each := described(table.header[place])).unnamed or each.sense}
    keys = {}
    for role, pattern in roles.items():
        found = [place for place in others if pattern.fullmatch(names[place]) and table.cells(place)]
        texts = [place for place in found if _is_text(table, place)]
        if found := texts or [place for place in found if nameless - {place} and _is_numbering(table, place)]:
            keys[role] = max(found, key=lambda place: "name" in names[place])
    texts = [place for place in others if _is_text(table, place) and place not in keys.values()]
    values = [described(table.header[place]) for place in others if place not in (*texts, *keys.values())]
    if not values or not all(each.unnamed or each.skipped or each.sense for each in values):
        return {role: keys[role] for role in keys if role == "unit" or len(set(table.cells(keys[role]))) > 1}
    for place in texts if not {"name", "room"} & set(keys) else []:
        cells = table.cells(place)
        tells_apart = len(set(cells)) > 1 and _times_repeat(table)
        if not _REMARKS.fullmatch(names[place]) and (tells_apart or guess_kind(cells[0]) is not Kind.OTHER):
            return keys | {"name": place}
    return keys


def _column(table: Table, place: int, others: list[int], *, long: bool) -> Column:
    if title := table.header[place]:
        column = described(title)
    else:
        name = table.stem if len(others) == 1 else f"{table.stem} {others.index(place) + 1}"
        column = Column(f"Column {place + 1}", name, unnamed=len(others) == 1)
        if len(others) == 1 and (sensor := described(table.stem)).sense:
            return replace(sensor, title=column.title)
    cells = table.cells(place)[:50]
    if column.sense or column.skipped:
        return column
    if title and not long and not column.unit and _is_presence(table, place):
        return replace(described(f"{title} occupied" if title.lower() not in _AT_HOME else "occupied"), title=title)
    # In a long table, the one column of values may mix numbers with states.
    if _mostly(table, place, lambda cell: number_in(cell) is None) and not (long and column.unnamed):
        return replace(column, skipped="it holds text")
    if not column.unit and (unit := next(filter(None, map(unit_in, cells)), None)):
        column = replace(column, unit=unit, number=Number.ENERGY if unit in ENERGY_UNITS else Number.POWER)
    if column.unnamed and title and (table.entry.among_others or guess_kind(table.stem) is not Kind.OTHER):
        column = replace(column, name=table.stem)
    generates = bool(re.fullmatch(r"(solar|pv)( (pv|panels?|power|production|generation))*", words_of(column.name)))
    return replace(column, number=column.number or Number.POWER, export=column.export or generates)


def _is_presence(table: Table, place: int) -> bool:
    """Yes and no, under a title such as `home`, or under rooms' names in a file that is named for occupancy."""
    cells = set(table.cells(place))
    if not cells or not all(is_value(cell) and number_in(cell) in (None, 0, 1) for cell in cells):
        return False
    title = table.header[place]
    return title.lower() in _AT_HOME or (bool(described(table.stem).sense) and guess_kind(title) is Kind.OTHER)


def _as_a_last_resort(table: Table, columns: dict[int, Column]) -> dict[int, Column]:
    """Reading a column of text names the first row at fault."""
    for place, column in columns.items():
        if column.skipped != NOT_ELECTRICITY:
            return columns | {place: replace(column, skipped=None)}
    titles = ", ".join(title for title in table.header[:8] if title)
    raise NoReadings(f"No column holds power, energy or occupancy{f'. The header has: {titles}' * bool(titles)}.")


def _keyed(column: Column, cells: dict[str, str], several: bool) -> Column:
    name, unit = cells.get("name", cells.get("room", "")), cells.get("unit", "")
    if column.sense:
        room = cells.get("room", name)
        room = "" if room.casefold() in ("home", "house", "all", "whole home") else room
        sensor = f"{name} {column.name}".strip() if room or "name" in cells else column.name
        return replace(column, title=f"{name} {column.title}".strip(), name=sensor, room=room or None)
    if unit and not unit_named(unit):
        return Column(f"{name or column.title} ({unit})", name, skipped=NOT_ELECTRICITY)
    if not name and set(cells) - {"unit", "quantity"}:
        return Column(f"{column.title} with no name", skipped="these rows name no appliance")
    own = described(" ".join(filter(None, (name, cells.get("quantity"))))) if name or "quantity" in cells else column
    if own.skipped or own.sense:
        return replace(own, room=cells.get("room") or own.room)
    unit_read = unit_named(unit) or own.unit or column.unit
    hinted = own.number if own.number and not several else column.number
    title = " ".join(filter(None, (own.title, column.title if several and own is not column else "", unit)))
    if own is not column and not column.unnamed:
        own = replace(own, name=f"{own.name} {column.name}", device=f"{own.device} {column.device}", kind=column.kind)
    return replace(
        own,
        title=title,
        name=name if name and "quantity" in cells else own.name,
        unit=unit_read,
        number=(Number.ENERGY if unit_read in ENERGY_UNITS else Number.POWER) if unit_read else hinted,
        room=cells.get("room") or None,
        export=own.export or column.export,
    )
