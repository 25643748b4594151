"""Shelly Pro EM and 3EM: Wh for each minute, though the titles say "total"."""

import re

from energy.readers.files.cells import number_in
from energy.readers.files.layout import Layout, meter
from energy.readers.files.table import Table
from energy.readers.options import Number

# For a download with no header, by its width: where the energies are, and the first phase's mean voltage.
_ENERGIES = {
    15: {1: "total act energy", 2: "total act ret energy"},
    52: {
        1 + 16 * phase + place: f"{letter} total act {name}"
        for phase, letter in enumerate("abc")
        for place, name in ((0, "energy"), (2, "ret energy"))
    },
}
_VOLTAGE = {15: 11, 52: 13}


def layout(table: Table) -> Layout | None:
    names, width = dict(enumerate(table.names)), len(table.header)
    if not any(table.header) and width in _ENERGIES:
        volts = [number_in(cell) or 0 for cell in table.cells(_VOLTAGE[width])]
        if volts and all(90 < each < 270 for each in volts) and table.sample[0][0].isdigit():
            names = {0: "timestamp", **_ENERGIES[width]}
    columns = {
        place: meter(table.header[place] or name, "Wh", Number.ENERGY, export=bool(found[2]), part="phase")
        for place, name in names.items()
        if (found := re.fullmatch(r"([abc] )?total act (ret )?energy", name))
    }
    time = tuple(place for place, name in names.items() if name == "timestamp")
    if not (columns and time):
        return None
    return Layout("Shelly EM, second generation", time[:1], columns, step_s=60, clamp=True)
