"""Eve Energy: Wh for about ten minutes, newest first, under the accessory's name and room."""

from dataclasses import replace

from energy.readers.formats.any_table import timed
from energy.readers.layout import Column, Layout
from energy.readers.options import Number
from energy.readers.table import Table


def layout(table: Table) -> Layout | None:
    # The labels of the accessory, room and home follow the phone's language, so only their order is relied on.
    facts = [cell.partition(": ")[2] for row in table.above for cell in row if ": " in cell][-3:]
    energy = [place for place, name in enumerate(table.names) if name.endswith(" wh")]
    if len(facts) != 3 or len(energy) != 1:
        return None
    accessory, room, _ = facts
    named_after_it = table.stem.replace("_", " ").casefold().startswith(accessory.casefold())
    if not named_after_it and "total consumption wh" not in table.names:
        return None
    column = Column(table.header[energy[0]], accessory, "Wh", Number.ENERGY, certain=True, room=room)
    return replace(timed(table, "Eve Energy"), columns={energy[0]: column})
