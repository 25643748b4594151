"""Eve Energy: Wh for about ten minutes, newest first, under the accessory's name and room."""

from dataclasses import replace

from energy.readers.formats.any_table import timed
from energy.readers.layout import Column, Layout
from energy.readers.options import Number
from energy.readers.table import Table


def layout(table: Table) -> Layout | None:
    # The labels follow the phone's language, so only their shape is relied on.
    facts = [cell.partition(":")[2].strip() for row in table.above for cell in row if ":" in cell]
    energy = [place for place, name in enumerate(table.names) if name.endswith(" wh")]
    if len(facts) != 3 or len(energy) != 1 or sum(map(bool, table.names)) != 2 or not _is_eve(table, facts[0]):
        return None
    column = Column(table.header[energy[0]], facts[0], "Wh", Number.ENERGY, certain=True, room=facts[1] or None)
    return replace(timed(table, "Eve Energy"), columns={energy[0]: column})


def _is_eve(table: Table, accessory: str) -> bool:
    named_after_it = table.stem.replace("_", " ").casefold().startswith(accessory.casefold())
    return bool(accessory) and (named_after_it or "total consumption wh" in table.names)
