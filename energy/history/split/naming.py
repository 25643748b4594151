"""A resident's name for a large load."""

from django.db import transaction

from energy.history.models import LargeLoad
from energy.history.split.channels import lock
from energy.history.split.marks import mark_split
from households.kinds import Kind
from households.models import Appliance
from households.names import key_of, tidy
from households.refusal import Refusal

KINDS = (
    *(Kind.OTHER, Kind.OVEN, Kind.DRYER, Kind.WATER_HEATER, Kind.HEATER, Kind.AIR_CONDITIONER, Kind.IRON),
    *(Kind.CAR_CHARGER, Kind.HEAT_PUMP, Kind.PUMP),
)


@transaction.atomic
def name_load(channel: Appliance, name: str, kind: Kind) -> None:
    if not LargeLoad.objects.filter(pk=channel.pk).exists():
        raise Refusal(f"Only an unnamed load can be given a name, and {channel} is not one.")
    if kind not in KINDS:
        raise Refusal(f"A load's kind is one of: {', '.join(KINDS)}.")
    lock(channel.household)
    others = Appliance.with_estimates.filter(household=channel.household).exclude(pk=channel.pk)
    if key_of(name) in (key_of(each) for each in others.values_list("name", flat=True)):
        raise Refusal(f"Something else is called {tidy(name)} already. Choose another name.")
    _describe(channel, name, kind, named=True)


@transaction.atomic
def forget_name(channel: Appliance) -> None:
    lock(channel.household)
    _describe(channel, LargeLoad.objects.get(pk=channel.pk).description, Kind.OTHER, named=False)


def _describe(channel: Appliance, name: str, kind: Kind, *, named: bool) -> None:
    channel.name, channel.kind = name, kind.value
    channel.save(update_fields=["name", "kind"])
    LargeLoad.objects.filter(pk=channel.pk).update(named=named)
    mark_split(channel.household_id)  # its kind decides what alerts it has
