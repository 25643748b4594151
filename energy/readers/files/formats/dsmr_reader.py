"""DSMR-reader's export: kWh used and returned in each hour or day, for two tariffs."""

import re
from dataclasses import replace

from energy.readers.files.layout import Layout, meter
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number
from households.roles import Flow

_TITLE = re.compile(
    r"(?:electricity|elektriciteit) [12]( returned| teruglevering)?(( dutch users)? \w+ tariff| \w+tarief)?"
)


def layout(table: Table) -> Layout | None:
    columns = {
        place: meter(table.header[place], "kWh", Number.ENERGY, export=bool(found[1]), part="tariff")
        for place, name in enumerate(table.names)
        if (found := _TITLE.fullmatch(name))
    }
    if not any(column.flow is Flow.FEEDS for column in columns.values()):
        return None
    return replace(timed(table, "DSMR-reader"), columns=columns, whole_house=True)
