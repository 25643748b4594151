"""Home Assistant's history download: a row for each change of any entity, with no unit."""

import re
from dataclasses import replace

from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.options import Number
from energy.readers.timing import CHANGE_ONLY
from energy.readers.titles import NOT_ELECTRICITY, described, less_quantity
from households.kinds import Kind, Sense, guess_kind

_ABOUT_POWER = re.compile(r"_(count|outage|mode|state|threshold|level|remaining|duration|time|cpu|[rt]x)(_|$)")


def layout(table: Table) -> Layout | None:
    names = table.names
    time = next((names.index(name) for name in ("last changed", "last updated") if name in names), None)
    if time is None or not {"entity id", "state"} <= set(names):
        return None
    return Layout(
        "Home Assistant history",
        (time,),
        {names.index("state"): Column("state")},
        keys=(names.index("entity id"),),
        keyed=lambda _, cells: entity(cells[0]),
        timing=CHANGE_ONLY,
    )


def entity(entity_id: str) -> Column:
    domain, _, name = entity_id.lower().rpartition(".")
    if domain in ("person", "device_tracker") or entity_id == "zone.home":
        return Column(entity_id, name, number=Number.PRESENCE, sense=Sense.PERSON, device=entity_id)
    column = replace(described(name), title=entity_id)
    if column.sense and domain in ("binary_sensor", "input_boolean"):
        # "Occupancy" is a sensor's report here, not somebody's statement.
        sensed = column.sense is Sense.OCCUPIED and "occupancy" in name and domain == "binary_sensor"
        # An entity's name is no sure guide to its room, and live readings of it come with none.
        return replace(column, name=name, sense=Sense.PRESENCE if sensed else column.sense, room=None, device=entity_id)
    if column.sense or column.skipped or _ABOUT_POWER.search(name) or domain not in ("sensor", ""):
        return Column(entity_id, name, skipped=NOT_ELECTRICITY)
    if column.number is None and re.search(r"(today|daily|month|total).*_(consumption|usage)$", name):
        column = replace(column, number=Number.ENERGY)
    elif column.number is None:
        plain = guess_kind(name) is not Kind.OTHER and guess_kind(name.rpartition("_")[2]) is not Kind.OTHER
        column = replace(column, doubtful=not (plain or column.kind or name.endswith("machine")))
    return replace(column, name=less_quantity(column.name))
