"""A table whose rows are of several things: finds the columns that tell them apart, and describes each thing."""

import re
from dataclasses import replace

from energy.readers.files.arrays import distinct
from energy.readers.files.cells import is_missing, is_value
from energy.readers.files.layout import Column
from energy.readers.files.table import SAMPLE_ROWS, Table
from energy.readers.files.timing import time_places, times_repeat
from energy.readers.meaning.claims import claimed, names_appliance
from energy.readers.meaning.evidence import NOT_ELECTRICITY, Evidence
from energy.readers.meaning.units import less_unit, unit_named
from energy.readers.meaning.words import Words, words_in
from households.kinds import Kind, guess_kind

_SUPPLIES = ("import", "export", "net", "grid", "generation", "solar", "battery", "discharge", "delivered")
_SORTS = (*_SUPPLIES, "use", "electricity", "gas", "water", "inactive")
_MOST_SORTS = 20


def is_identifier(table: Table, place: int, digits: int = 11) -> bool:
    """Whether a column holds long numbers that come again and again, as a meter's or a product's do."""
    cells = table.cells(place)
    is_long = re.compile(rf"""['=" ]*\d{{{digits},}}"?""").fullmatch
    return bool(cells) and all(map(is_long, cells)) and len(set(cells)) <= max(len(cells) // 4, 1)


def keys_of(table: Table, others: list[int]) -> dict[int, str]:
    """The columns that say whose row it is, each as "name", "quantity", "room", "unit", "sort" or "meter"."""
    titles = {place: words_in(table.header[place]) for place in others if table.cells(place)}
    texts = [place for place in titles if table.mostly(place, lambda cell: not is_value(cell))]
    keys: dict[int, str] = {}
    meters = [
        place for place in titles if titles[place].has("meter_id") and table.mostly(place, re.compile(r"\d").search)
    ]
    if meters := meters or [place for place in titles if is_identifier(table, place, 17)]:
        keys[meters[0]] = "meter"
    units = [place for place in texts if table.mostly(place, unit_named) or titles[place].is_one("row_unit")]
    if units:
        keys[max(units, key=lambda place: sum(bool(unit_named(cell)) for cell in table.cells(place)))] = "unit"
    said = {place: claimed(Evidence(table.header[place]))[0] for place in others}
    nameless = {place for place in others if said[place].unnamed or said[place].sense}
    for key in ("name", "quantity", "room"):
        found = [
            place for place in titles if place not in keys and titles[place] and not titles[place].without(f"row_{key}")
        ]
        numbered = [place for place in found if nameless - {place} and _is_numbering(table, place)]
        if found := [place for place in found if place in texts] or numbered:
            keys[max(found, key=lambda place: "name" in table.names[place])] = key
    texts = [place for place in texts if place not in keys and place not in units]
    keys |= {place: "sort" for place in texts if _tells_sorts(table, place)}
    values = [said[place] for place in others if place not in (*texts, *keys, *units)]
    if not values or not all(each.unnamed or each.skipped or each.sense for each in values):
        constant = [place for place in keys if len(set(table.cells(place))) == 1]
        keys = {place: key for place, key in keys.items() if key in ("unit", "sort", "meter") or place not in constant}
        if any(names_appliance(words_in(each.title)) for each in values):
            return keys
    if not {"name", "room"} & set(keys.values()):
        for place in (place for place in texts if place not in keys and not titles[place].has("row_remark")):
            cells = table.cells(place)
            if _tells_apart(table, place, list(keys)) or (nameless and guess_kind(cells[0]) is not Kind.OTHER):
                return keys | {place: "name"}
        # Codes such as 1 and 2, or "in" and "out", look like values.
        codes = [place for place in titles if place not in (*texts, *keys, *nameless) and not said[place].unit]
        for place in codes if any(said[place].unnamed for place in nameless) else []:
            if len(set(table.cells(place))) <= 2 and _tells_apart(table, place, list(keys), wholly=True):
                return keys | {place: "name"}
    return keys


def keyed(keys: tuple[str, ...], several: bool, column: Column, row: tuple[str, ...]) -> Column:
    """A column's values in the rows that have these cells. `several` says that the table has other values."""
    cells = {key: " ".join(cell for each, cell in zip(keys, row, strict=True) if each == key) for key in keys}
    name, unit = cells.get("name", cells.get("room", "")), cells.get("unit", "")
    if column.sense:
        room = cells.get("room", name)
        room = "" if room.casefold() in ("home", "house", "all", "whole home") else room
        sensor = f"{name} {column.name}".strip() if room or "name" in cells else column.name
        return replace(column, title=f"{name} {column.title}".strip(), name=sensor, room=room or None)
    if not name and {"name", "room"} & set(cells):
        return Column(f"{column.title} with no name", skipped="these rows name no appliance")
    whose = " ".join(filter(None, (name, cells.get("quantity"), cells.get("sort"))))
    own, unit = column.label or column.title, "" if is_missing(unit) else unit
    title = " ".join(filter(None, (whose, column.title if several or not name else "", unit)))
    if unit and not unit_named(unit) and not less_unit(own)[1]:
        return Column(title, name, skipped=NOT_ELECTRICITY)
    said = claimed(Evidence(whose, "W" * bool(unit)))[0]
    if whose and said.sense:
        return Column(title, said.name, None, said.number, sense=said.sense, room=cells.get("room") or said.room)
    if words_in(whose).has(*_SUPPLIES) and words_in(own).has("use"):
        own = str(words_in(less_unit(own)[0]).without("use"))  # "Consumption" heads the rows of export too
    shown = less_unit(name)[0]
    if shown and not claimed(Evidence(column.label or column.title))[0].unnamed:
        shown = f"{shown} {less_unit(column.title)[0]}"
    column = replace(column, title=title, label=f"{whose} {own}".strip(), shown=shown or column.shown)
    column = replace(column, room=cells.get("room") or None, meter_id=cells.get("meter", "").strip("'=\""))
    if found := (not less_unit(own)[1] and unit_named(unit)) or less_unit(whose)[1]:
        return column.with_unit(found)
    return column if column.unit or names_appliance(words_in(name)) else replace(column, number=None)


def _is_numbering(table: Table, place: int) -> bool:
    """Whole numbers that come round again at each time, or that are titled as identifiers."""
    cells = table.cells(place)
    repeats = all(map(str.isdigit, cells)) and 2 * len(set(cells)) <= len(cells)
    return repeats and (table.names[place].endswith(("id", "number", "channel", "circuit")) or times_repeat(table))


def _tells_sorts(table: Table, place: int) -> bool:
    """Whether every cell says what its row is of, such as gas or export. Later rows may be of another sort."""
    cells = set(table.cells(place))
    if len(cells) > _MOST_SORTS or len(table.cells(place)) < 0.9 * len(table.sample):
        return False
    sorts = [words_in(less_unit(cell)[0]) for cell in cells]
    if any(map(names_appliance, sorts)):
        return False
    if times_repeat(table) and len(cells) > 1:
        return any(words.has(*_SORTS) for words in sorts) or all(words.has("register", "tariff") for words in sorts)
    return all(map(_is_a_sort, sorts))


def _is_a_sort(words: Words) -> bool:
    return words.has(*_SORTS) and sum(not term.concepts for term in words.terms) <= 1


def _tells_apart(table: Table, place: int, keys: list[int], *, wholly: bool = False) -> bool:
    """Whether a column tells apart rows that their times and the other keys do not."""
    places = [*time_places(table), *keys, place]
    rows = [tuple(row[at] for at in places) for row in table.sample]
    if len(set(table.cells(place))) <= 2 and len(rows) >= SAMPLE_ROWS:
        # One thing's rows may all come before the next's.
        cells = next(table.blocks({})).cells
        if 2 < len(distinct(cells[place])[0]) <= _MOST_SORTS:
            rows = list(zip(*(cells[at].to_pylist() for at in places), strict=True))
    distinct_rows = len(set(rows))
    return 4 * len({row[:-1] for row in rows}) <= 3 * distinct_rows and (not wholly or distinct_rows > 0.95 * len(rows))
