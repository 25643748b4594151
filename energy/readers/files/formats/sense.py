"""Sense: a row for each device that ran in each hour or day, with the home's total among them."""

from energy.readers.files.cells import number_in
from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.options import Number
from households.kinds import Kind, guess_kind
from households.roles import Role


def layout(table: Table) -> Layout | None:
    names = [name.replace("date time", "datetime") for name in table.names]
    if not {"datetime", "device id", "name", "device type", "avg wattage", "kwh"} <= set(names):
        return None
    time, energy, *keys = map(names.index, ("datetime", "kwh", "name", "device type", "device id"))
    columns = {energy: Column("kWh")}
    return Layout("Sense", (time,), columns, keys=tuple(keys), keyed=_keyed, day_order="mdy", step_s=_step_s(table))


def _keyed(_: Column, cells: tuple[str, ...]) -> Column:
    name, sort = cells[0] or cells[2], cells[1]
    if name.casefold() == "total usage":
        return Column(
            name, "", "kWh", Number.ENERGY, certain=True, role=None, unnamed=True
        )  # the meter's, with no solar
    kind = next((kind for kind in map(guess_kind, (name, sort)) if kind not in (Kind.OTHER, Kind.MAINS)), Kind.OTHER)
    role = Role.SOLAR if name.casefold() == "solar production" else Role.APPLIANCE
    return Column(name, name, "kWh", Number.ENERGY, certain=True, role=role, kind=kind)


def _step_s(table: Table) -> int | None:
    """A device has no rows while it is off, so its gaps cannot give the interval. Energy over power does."""
    power, energy = table.names.index("avg wattage"), table.names.index("kwh")
    mark = "comma" if table.separator == ";" else "point"
    pairs = [(number_in(row[energy], mark) or 0, number_in(row[power], mark) or 0) for row in table.sample]
    kwh, watts = max(pairs, default=(0, 0))
    hours = kwh * 1000 / watts if watts else 0
    return next((step * 3600 for step in (1, 24) if 0.9 < hours / step < 1.1), None)
