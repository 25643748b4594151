"""Home Assistant's history download: a row for each change of any entity, with no unit."""

from energy.readers.files.layout import Column, Layout
from energy.readers.files.table import Table
from energy.readers.meaning.claims import claimed
from energy.readers.meaning.evidence import NOT_ELECTRICITY, Evidence
from energy.readers.options import Number
from energy.readers.timing import CHANGE_ONLY
from households.kinds import Sense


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
    said, _ = claimed(Evidence(name, of_a_hub=True))
    if said.sense and domain in ("binary_sensor", "input_boolean"):
        # "Occupancy" is a sensor's report here, not somebody's statement.
        sensed = said.sense is Sense.OCCUPIED and "occupancy" in name and domain == "binary_sensor"
        # The room is left out of the sensor's key, as live readings of it come with none.
        sense = Sense.PRESENCE if sensed else said.sense
        return Column(entity_id, name, number=Number.PRESENCE, sense=sense, device=entity_id, absence=said.absence)
    if said.sense or domain not in ("sensor", ""):
        return Column(entity_id, name, skipped=NOT_ELECTRICITY)
    return Column(entity_id, role=None, label=name)
