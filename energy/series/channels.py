"""Which appliance or sensor a reader's `Origin` means."""

from energy.readers.readings import Origin
from households.kinds import guess_kind
from households.models import Appliance, Household, Room, Sensor
from households.names import tidy
from households.refusal import Refusal

MOST_CHANNELS = 1000


def channel_for(household: Household, origin: Origin) -> tuple[Appliance | Sensor, bool]:
    """The channel, and whether it had to be created."""
    model: type[Appliance] | type[Sensor]
    if origin.sense:
        model, key, fields = Sensor, Sensor.key_for(origin.name, origin.room), {"sense": origin.sense.value}
        found: Appliance | Sensor | None = Sensor.objects.filter(household=household, key=key).first()
    else:
        model, key = Appliance, Appliance.key_for(origin.name)
        fields = {"kind": (origin.kind or guess_kind(origin.name)).value}
        found = Appliance.named(household, origin.name)
    if found:
        return found, False
    if household.channels.count() >= MOST_CHANNELS:
        raise Refusal(f"A household can have at most {MOST_CHANNELS:,} appliances and sensors.")
    room = Room.named(household, origin.room) if origin.room else None
    defaults = {"name": tidy(origin.name), "room": room, **fields}
    return model.objects.get_or_create(household=household, key=key, defaults=defaults)
