"""A utility's download of its meter's intervals: the Green Button CSV of PG&E and others, and its relations."""

import re
from dataclasses import replace
from functools import partial

from energy.readers.files.account import NoReadings
from energy.readers.files.cells import ENERGY_UNITS
from energy.readers.files.formats.any_table import unit_above
from energy.readers.files.layout import Column, Layout, meter
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number
from energy.readers.titles import NOT_ELECTRICITY, described, says_export, unit_named
from households.kinds import Kind, guess_kind

_OF_A_UTILITY = re.compile(r"account number|meter (serial )?number|esiid|mprn|mpan|cups|ean( code)?")
_SERVICE = re.compile(r"(^| )(electric|gas)( usage| billing| electric|$)", re.I)
_SCE = "energy consumption time period start"  # it states no unit
_VALUE = re.compile(
    r"(usage|consum(ption|o)|import|delivered|read value|volume|net|export|generation|received)( k?wh?)?"
)
_KEYS = {
    "service": ("type",),
    "flow": ("register", "read type", "consumption surplusgeneration"),
    "unit": ("units", "unit", "eenheid"),
    "meter": ("meter number", "esiid", "mprn", "cups"),
}


def layout(table: Table) -> Layout | None:
    names = table.names
    above = {row[0].lower(): row[1].lower() for row in table.above if len(row) > 1}
    services = " ".join(table.cells(names.index("type"))) if "type" in names else ""
    american = bool({_SCE, "esiid"} & set(names) or _SERVICE.search(services))
    if not (american or any(map(_OF_A_UTILITY.fullmatch, [*names, *above]))):
        return None
    if (resource := above.get("resource") or above.get("commodity")) in ("gas", "water"):
        raise NoReadings(f"This is a download of {resource}, not of electricity.")
    # Of columns with one title, the fullest has the finest step.
    places = sorted(range(len(names)), key=lambda place: len(table.cells(place)))
    values = {names[place]: place for place in places if _VALUE.fullmatch(names[place])}
    others = [described(title) for title, name in zip(table.header, names, strict=True) if name not in values]
    if any(each.sense or (not each.skipped and guess_kind(each.name) is not Kind.OTHER) for each in others):
        return None  # somebody has added their own columns
    keys = {role: place for role, titles in _KEYS.items() for place in places if names[place] in titles}
    unit = unit_above(table) or ("kWh" if american else None)
    columns = {place: _column(table.header[place], name, unit) for name, place in values.items()}
    if not columns or not ({"flow", "unit"} & set(keys) or all(column.unit for column in columns.values())):
        return None
    return replace(
        timed(table, "Utility CSV"),
        columns=dict(sorted(columns.items())),
        keys=tuple(keys.values()),
        keyed=partial(_keyed, tuple(keys)),
        day_order="mdy" if american else "dmy" if {"mprn", "cups", "ean code"} & set(names) else None,
        whole_house=True,
    )


def _column(title: str, name: str, unit: str | None) -> Column:
    column = meter(title, "kWh", Number.ENERGY, export=name.startswith(("export", "generation", "received")))
    return replace(column, unit=described(title).unit or unit, net=name.startswith("net"))


def _keyed(roles: tuple[str, ...], column: Column, key: tuple[str, ...]) -> Column:
    cells = dict(zip(roles, key, strict=True))
    service, flow = cells.get("service", ""), cells.get("flow", "")
    unit = unit_named(cells["unit"]) if "unit" in cells else described(flow).unit or column.unit
    title = " ".join(filter(None, (service, flow, column.title)))
    if not unit or re.search("gas|water", service, re.I):
        return Column(f"{title} ({cells.get('unit', 'no unit')})", skipped=NOT_ELECTRICITY)
    return replace(
        column,
        title=title,
        unit=unit,
        number=Number.COUNTER if "register" in flow.lower() else Number.ENERGY if unit in ENERGY_UNITS else Number.MEAN,
        export=column.export or says_export(flow) or "generation" in flow.lower(),
        part="tariff" if flow else column.title,
    )
