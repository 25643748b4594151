"""Eve Energy: Wh for about ten minutes, newest first, under the accessory's name and room."""

from dataclasses import replace

from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.options import Number


def layout(table: Table) -> Layout | None:
    parted = (cell.partition(": ") for row in table.above for cell in row)
    labelled = {label.casefold(): fact for label, _, fact in parted if fact}
    # In another language the labels differ, and only their order tells the accessory, room and home.
    facts = [labelled[label] for label in ("accessory", "room", "home") if label in labelled] or list(labelled.values())
    energy = [place for place, name in enumerate(table.names) if name.endswith(" wh")]
    if len(facts) != 3 or len(energy) != 1:
        return None
    accessory, room, _ = facts
    named_after_it = accessory.casefold() in table.stem.replace("_", " ").casefold()
    if not named_after_it and not {"total consumption wh", "gesamtverbrauch wh"} & set(table.names):
        return None
    column = Column(table.header[energy[0]], accessory, "Wh", Number.ENERGY, certain=True, room=room)
    return replace(timed(table, "Eve Energy"), columns={energy[0]: column})
