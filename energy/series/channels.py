"""Which appliance or sensor a reader's `Origin` means."""

from typing import Any

from energy.readers.meaning.decision import propose
from energy.readers.meaning.evidence import Evidence
from energy.readers.meaning.rooms import is_room, place_in, speaks_for_home
from energy.readers.readings import Origin
from households.kinds import Kind, guess_kind
from households.models import Appliance, Household, Room, Sensor
from households.names import LONGEST_NAME, tidy
from households.refusal import Refusal
from households.roles import Placement, Role, only_feeds

MOST_CHANNELS = 1000


def channel_for(household: Household, origin: Origin) -> tuple[Appliance | Sensor, bool]:
    """The channel that stores these readings, and whether it had to be created. A stored role is never changed."""
    if found := find_channel(household, origin):
        if isinstance(found, Appliance) and origin.inverted and origin.role == found.role:
            Appliance.with_merged.filter(pk=found.pk, feed=None).update(inverted=True)
        return found, False
    if household.channels.count() >= MOST_CHANNELS:
        raise Refusal(f"A household can have at most {MOST_CHANNELS:,} appliances and sensors.")
    room = Room.named(household, origin.room) if origin.room else None
    if origin.sense:
        one_room = bool(room) or not speaks_for_home(origin.name, origin.sense)
        room = room or (_room_in_name(household, origin.name) if one_room else None)
        defaults = {"name": tidy(origin.name), "room": room, "one_room": one_room, "sense": origin.sense.value}
        return Sensor.objects.get_or_create(
            household=household, key=Sensor.key_for(origin.name, origin.room), defaults=defaults
        )
    circuit = None
    if origin.part_of and Appliance.key_for(origin.part_of) != Appliance.key_for(origin.name):
        # Its readings may come later in the file than those of the plugs on it.
        circuit = channel_for(household, Origin(origin.part_of, role=origin.role))[0]
    return Appliance.with_merged.get_or_create(
        household=household,
        key=Appliance.key_for(origin.name),
        defaults=_described(origin) | {"room": room, "part_of_id": circuit and (circuit.merged_into_id or circuit.pk)},
    )


def find_channel(household: Household, origin: Origin) -> Appliance | Sensor | None:
    if origin.sense:
        return Sensor.objects.filter(household=household, key=Sensor.key_for(origin.name, origin.room)).first()
    return Appliance.receiving(household, origin.name)


def origin_named(name: str) -> Origin:
    """What a name alone says of a channel: whether it only feeds, and its phase, as "mains L2" does."""
    (meaning,) = propose([Evidence(name, "W", live=True)])
    if only_feeds(meaning.role, meaning.flow):
        return Origin(name, role=meaning.role, flow=meaning.flow, phase=meaning.phase)
    return Origin(name, phase=meaning.phase)


def new_appliance(origin: Origin) -> Appliance:
    """Unsaved, and with no room or circuit."""
    return Appliance(**_described(origin))


def _room_in_name(household: Household, name: str) -> Room | None:
    place = place_in(name)[:LONGEST_NAME]
    known = (room for room in household.rooms.all() if place and place_in(room.name) == place)
    return next(known, None) or (Room.named(household, place) if is_room(place) else None)


def _described(origin: Origin) -> dict[str, Any]:
    kind, role = origin.kind or guess_kind(origin.name), origin.role
    if role is Role.GRID or (role is Role.APPLIANCE and kind is Kind.MAINS):
        kind, role = Kind.MAINS, Role.GRID
    elif kind is Kind.MAINS:
        kind = Kind.OTHER
    return {
        "name": tidy(origin.name),
        "kind": kind.value,
        "role": role and role.value,
        "placement": (Placement.CHOSEN if origin.supply else Placement.GUESSED).value,
        "flow": origin.flow.value,
        **{name: getattr(origin, name) for name in ("phase", "register", "supply", "inverted")},
    }
