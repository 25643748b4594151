"""The plain file, and any other table: a column for each appliance, or a row for each with a column that names it."""

import re
from dataclasses import replace
from functools import partial
from itertools import pairwise

from energy.readers.files.account import NoReadings
from energy.readers.files.cells import is_value, number_in, unit_in
from energy.readers.files.formats.long_table import is_identifier, keyed, keys_of
from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.files.timing import is_daily, time_places, timed
from energy.readers.meaning.claims import Claim, claimed, names_appliance
from energy.readers.meaning.curves import DAY_S
from energy.readers.meaning.evidence import OF_ENERGY, Evidence, Meaning
from energy.readers.meaning.rooms import is_room
from energy.readers.meaning.units import ENERGY_UNITS, less_unit, unit_named
from energy.readers.meaning.words import words_in
from energy.readers.options import Number
from households.kinds import Kind, Sense, guess_kind
from households.roles import Role

_TEXT = "it holds text"
_EAN_DIGITS = 17  # or one more


def layout(table: Table, unit: str | None = None) -> Layout:
    """`unit` is that of the columns that state none, where the format has a habit."""
    times = timed(table, "Table")
    taken = {*times.time, *times.end, *time_places(table)}
    others = [place for place in range(len(table.header)) if place not in taken]
    if any(table.header):
        others = [place for place in others if table.header[place]]
    billed = any(is_identifier(table, place, _EAN_DIGITS) or _tells_validity(table, place) for place in others)
    keys = keys_of(table, others)
    others = [place for place in others if place not in keys]
    long = bool({"name", "quantity", "room"} & set(keys.values()))
    columns = {place: _column(table, place, others, _unit_above(table) or unit, long=long) for place in others}
    if all(column.skipped for column in columns.values()):
        columns = _as_a_last_resort(table, columns)
    daily = is_daily(table, times)
    times = replace(times, columns=_set_aside(columns), by_date=daily, whole_house=billed)
    times = replace(times, lone_step_s=DAY_S if daily else None)
    if not keys:
        return times
    several = sum(not column.skipped for column in columns.values()) > 1
    return replace(times, keys=tuple(keys), keyed=partial(keyed, tuple(keys.values()), several))


def _tells_validity(table: Table, place: int) -> bool:
    """Whether a column says of each reading if it is measured or estimated, as only a utility's does."""
    return table.mostly(place, lambda cell: not is_value(cell) and words_in(cell).has("validity"))


def _unit_above(table: Table) -> str | None:
    """The unit that a line such as "Use in kWh" or "Unit,kWh" gives for the whole table."""
    lines = "\n".join(" ".join(row) for row in table.above)
    units = set(map(unit_named, re.findall(r"\b(?:in|units?|uom|einheit):? +(\w+)", lines, re.I)))
    # A cell with a number gives some total or rating, whose unit need not be the table's.
    units |= {
        less_unit(cell)[1] for row in table.above for cell in row if 1 < len(cell) < 80 and not re.search(r"\d", cell)
    }
    return (units - {None}).pop() if len(units - {None}) == 1 else None


def _column(table: Table, place: int, others: list[int], unit: str | None, *, long: bool) -> Column:
    title, cells = table.header[place], table.cells(place)[:50]
    column = Column(title, role=None) if title else _untitled(table, place, others)
    said, claim = claimed(Evidence(column.label or title))
    if person := re.fullmatch(r"person\.(.+)", title):
        return Column(title, person[1], number=Number.PRESENCE, sense=Sense.PERSON)
    if said.sense:
        return _sensor(table, column.title, said)
    if title and not long and not said.unit and (presence := _presence(table, place)):
        return presence
    if said.skipped:
        return replace(column, skipped=said.skipped, shown=said.name)
    # In a long table, the one column of values may mix numbers with states.
    if table.mostly(place, lambda cell: number_in(cell) is None) and not (long and said.unnamed):
        return replace(column, skipped=_TEXT)
    if is_identifier(table, place):
        return replace(column, skipped="it is a number that identifies something")
    in_cells = next(filter(None, map(unit_in, cells)), None)
    fits = unit and (not said.number or (unit in ENERGY_UNITS) == (said.number in OF_ENERGY))
    if found := said.unit or in_cells or (unit if fits else None):
        column = column.with_unit(found)
    elif said.number is Number.POWER or (not said.number and (said.role is Role.APPLIANCE or _falls(table, place))):
        column = replace(column, number=Number.POWER)  # as far as can be told yet
    if said.unnamed and title and table.entry.among_others and claim is Claim.UNNAMED and _is_a_name(table.stem):
        return replace(column, label=f"{table.stem} {title}", shown=table.stem, unnamed=True)
    if said.unnamed and title and (table.entry.among_others or guess_kind(table.stem) is not Kind.OTHER):
        return replace(column, shown=table.stem)
    return column


def _untitled(table: Table, place: int, others: list[int]) -> Column:
    title = f"Column {place + 1}"
    if len(others) > 1:
        number = others.index(place) + 1
        return Column(title, role=None, label=f"untitled {number}", shown=f"{table.stem} {number}")
    is_sensor = claimed(Evidence(table.stem))[0].sense
    named = is_sensor or (table.entry.among_others and _is_a_name(table.stem))
    return Column(title, role=None, label=table.stem if named else "value", shown=table.stem, unnamed=True)


def _is_a_name(stem: str) -> bool:
    words = words_in(stem)
    return (
        bool(words.without("number")) and not claimed(Evidence(stem, "W"))[0].skipped and "export" not in stem.lower()
    )


def _sensor(table: Table, title: str, said: Meaning) -> Column:
    """Name a column that gives no room after its file's, as in `bedroom_occupancy.csv`."""
    of_file = claimed(Evidence(table.stem))[0].room or ""
    name = f"{of_file} {said.name}" if is_room(of_file) and not said.room else said.name
    return Column(title, name, None, Number.PRESENCE, sense=said.sense, room=said.room, absence=said.absence)


def _falls(table: Table, place: int) -> bool:
    """Whether the first rows go both up and down, as no counter's do."""
    values = [value for cell in table.cells(place) if (value := number_in(cell)) is not None]
    steps = [after - before for before, after in pairwise(values) if after != before]
    return 15 * min(sum(step < 0 for step in steps), sum(step > 0 for step in steps)) > len(steps)


def _set_aside(columns: dict[int, Column]) -> dict[int, Column]:
    """Beside a meter's or a plug's own readings, a column that says nothing of itself must not refuse the file."""
    said = {place: claimed(Evidence(each.label or each.title)) for place, each in columns.items() if not each.skipped}
    silent = [place for place, (meaning, claim) in said.items() if claim is Claim.UNKNOWN and not meaning.unit]
    if not any(
        meaning.unit and meaning.role is not Role.APPLIANCE and claim is not Claim.UNKNOWN
        for meaning, claim in said.values()
    ):
        return columns
    return columns | {place: replace(columns[place], aside=True) for place in silent}


def _presence(table: Table, place: int) -> Column | None:
    """Words such as "away"; or yes and no under a title such as `home`, or in a file that is named for occupancy."""
    title, cells = table.header[place], {cell.casefold() for cell in table.cells(place)}
    if not cells or not all(is_value(cell) and number_in(cell) in (None, 0, 1) for cell in cells):
        return None
    of_a_person, of_a_room = cells & {"home", "away", "not_home"}, cells & {"occupied", "unoccupied", "vacant"}
    if title.lower() in ("home", "present") or (title.lower() in ("status", "state") and (of_a_person or of_a_room)):
        return _sensor(table, title, claimed(Evidence("occupied"))[0])
    if of_a_person:
        return Column(title, title, number=Number.PRESENCE, sense=Sense.PERSON)
    if of_a_room or (claimed(Evidence(table.stem))[0].sense and not names_appliance(words_in(title))):
        return _sensor(table, title, claimed(Evidence(f"{title} occupied"))[0])
    return None


def _as_a_last_resort(table: Table, columns: dict[int, Column]) -> dict[int, Column]:
    """Reading a column of text names the first row at fault."""
    for place, column in columns.items():
        if column.skipped == _TEXT:
            return columns | {place: replace(column, skipped=None)}
    titles = ", ".join(title for title in table.header[:8] if title)
    raise NoReadings(f"No column holds power, energy or occupancy{f'. The header has: {titles}' * bool(titles)}.")
