"""A utility's download of its meter's intervals: the Green Button CSV of PG&E and others, and its relations.

Its columns are read as any table's. Only its order of day and month, and a unit that goes unstated, are its own.
"""

import re
from dataclasses import replace

from energy.readers.files.formats import any_table
from energy.readers.files.layout import Layout
from energy.readers.files.table import Table

_OF_A_UTILITY = re.compile(r"account number|meter (serial )?number|esiid|mprn|mpan|nmi|cups|ean( code)?")
_SERVICE = re.compile(r"(^| )(electric|gas)( usage| billing| electric|$)", re.I)
_SCE = "energy consumption time period start"  # it states no unit


def layout(table: Table) -> Layout | None:
    names = table.names
    above = [row[0].lower() for row in table.above if len(row) > 1]
    services = " ".join(table.cells(names.index("type"))) if "type" in names else ""
    american = bool({_SCE, "esiid"} & set(names) or _SERVICE.search(services))
    if not (american or any(map(_OF_A_UTILITY.fullmatch, [*names, *above]))):
        return None
    return replace(
        any_table.layout(table, "kWh" if american else None),
        format="Utility CSV",
        day_order="mdy" if american else "dmy" if {"mprn", "nmi", "cups", "ean code"} & set(names) else None,
        whole_house=True,
    )
