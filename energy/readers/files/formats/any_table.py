"""The plain file, and any other table: a column for each appliance, or a row for each with a column that names it."""

import re
from collections.abc import Collection
from dataclasses import replace

from energy.readers.files.account import NoReadings
from energy.readers.files.cells import ENERGY_UNITS, is_value, number_in, unit_in
from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.files.timing import is_daily, time_places, timed, times_repeat
from energy.readers.options import Number
from energy.readers.titles import NOT_ELECTRICITY, described, unit_named, words_of
from households.kinds import Kind, Sense, guess_kind

_NAME = re.compile(
    r"((appliance|device|entity|sensor|channel|circuit|plug|socket|outlet|meter|feed|series|ger[aä]e?t|apparaat) ?)"
    r"(name|id|number)?"
    r"|(friendly )?name|id|item|label"
)
_QUANTITY = re.compile(r"metric|measurement|quantity|variable|field|parameter|direction")
_ROOM = re.compile(r"room|area|location|zone")
_UNIT = re.compile(r"units?( of measure\w*)?|uom|einheit|eenheid|unit[eé]")
_REMARKS = re.compile(r"notes?|comments?|remarks?|status|state|quality|flags?|source|extra|estimated.*|time ?zone")


def layout(table: Table) -> Layout:
    times = timed(table, "Table")
    taken = {*times.time, *times.end, *time_places(table)}
    others = [place for place in range(len(table.header)) if place not in taken]
    if any(table.header):
        others = [place for place in others if table.header[place]]
    keys = _keys(table, others)
    others = [place for place in others if place not in keys.values()]
    columns = {place: _column(table, place, others, long=bool(keys)) for place in others}
    columns = {place: _among(column, table, columns.values()) for place, column in columns.items()}
    if all(column.skipped for column in columns.values()):
        columns = _as_a_last_resort(table, columns)
    daily = is_daily(table, times)
    columns = {place: _with_a_number(column, daily=daily) for place, column in columns.items()}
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


def unit_above(table: Table) -> str | None:
    """The unit that a line such as "Use in kWh" or "Unit,kWh" gives for the whole table."""
    above = "\n".join(" ".join(row) for row in table.above)
    units = set(map(unit_named, re.findall(r"\b(?:in|units?|uom|einheit):? +(\w+)", above, re.I))) - {None}
    return units.pop() if len(units) == 1 else None


def _is_text(table: Table, place: int) -> bool:
    return table.mostly(place, lambda cell: not is_value(cell))


def _is_numbering(table: Table, place: int) -> bool:
    """Whole numbers that come round again at each time, or that are titled as identifiers."""
    cells = table.cells(place)
    repeats = all(map(str.isdigit, cells)) and 2 * len(set(cells)) <= len(cells)
    return repeats and (table.names[place].endswith(("id", "number", "channel", "circuit")) or times_repeat(table))


def _keys(table: Table, others: list[int]) -> dict[str, int]:
    """The columns that say whose row it is, by role. There are none if the titles name the appliances."""
    roles = {"name": _NAME, "quantity": _QUANTITY, "room": _ROOM, "unit": _UNIT}
    nameless = {place for place in others if (each := described(table.header[place])).unnamed or each.sense}
    # Home Assistant names InfluxDB's measurements after their units.
    names = [
        "unit" if name == "measurement" and table.mostly(place, unit_named) else name
        for place, name in enumerate(table.names)
    ]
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
        tells_apart = len(set(cells)) > 1 and times_repeat(table)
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
    if title and not long and not column.unit and (presence := _presence(table, place)):
        return presence
    # In a long table, the one column of values may mix numbers with states.
    if table.mostly(place, lambda cell: number_in(cell) is None) and not (long and column.unnamed):
        return replace(column, skipped="it holds text")
    if not column.unit and (unit := next(filter(None, map(unit_in, cells)), None) or unit_above(table)):
        number = Number.ENERGY if unit in ENERGY_UNITS else Number.POWER
        if column.number in (None, number) or any(map(unit_in, cells)):
            column = replace(column, unit=unit, number=number)
    if column.unnamed and title and (table.entry.among_others or guess_kind(table.stem) is not Kind.OTHER):
        column = replace(column, name=table.stem)
    return column


def _among(column: Column, table: Table, columns: Collection[Column]) -> Column:
    """What the other columns say of this one."""
    words, unnamed = words_of(column.name), {each.number for each in columns if each.unnamed and each is not column}
    amperes = words in ("a", "i", "strom") and {"v", "voltage", "spannung"} & set(table.names)
    extreme = re.search(r"\b(min|max)$", words) and any(name.endswith(("mean", "avg")) for name in table.names)
    if amperes or extreme or (words == "demand" and Number.ENERGY in unnamed):  # a bill's demand is a peak
        return replace(column, skipped=NOT_ELECTRICITY)
    if words in ("total", "today", "period") and Number.POWER in unnamed and column.number is not Number.POWER:
        return replace(column, device="?", kind=None, number=Number.ENERGY, unnamed=True)  # a plug's own counters
    phased = any(each.part == "phase" and each.device == "mains" for each in columns)
    if phased and (column.unnamed or column.device.startswith("total")):
        column = replace(column, device="mains", kind=Kind.MAINS, unnamed=False)
    return column


def _with_a_number(column: Column, *, daily: bool) -> Column:
    """Bare numbers are watts, unless there is one for each date."""
    if column.number or not daily:
        return replace(column, number=column.number or Number.POWER)
    return replace(column, number=Number.ENERGY) if column.kind is Kind.MAINS else replace(column, doubtful=True)


def _presence(table: Table, place: int) -> Column | None:
    """Words such as "away"; or yes and no under a title such as `home`, or in a file that is named for occupancy."""
    title, cells = table.header[place], {cell.casefold() for cell in table.cells(place)}
    if not cells or not all(is_value(cell) and number_in(cell) in (None, 0, 1) for cell in cells):
        return None
    of_a_person, of_a_room = cells & {"home", "away", "not_home"}, cells & {"occupied", "unoccupied", "vacant"}
    if title.lower() in ("home", "present") or (title.lower() in ("status", "state") and (of_a_person or of_a_room)):
        return replace(described("occupied"), title=title)
    if of_a_person:
        return Column(title, title, number=Number.PRESENCE, sense=Sense.PERSON)
    if of_a_room or (described(table.stem).sense and guess_kind(title) is Kind.OTHER):
        return replace(described(f"{title} occupied"), title=title)
    return None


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
        doubtful=column.doubtful and not unit_read,
        number=(Number.ENERGY if unit_read in ENERGY_UNITS else Number.POWER) if unit_read else hinted,
        room=cells.get("room") or None,
        export=own.export or column.export,
        part=own.part or (f"{own.title} {column.title}" if unit else None),
    )
