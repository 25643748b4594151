"""The channels of a household's estimates, and which of them are shown."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from energy.history.models import Day
from households.kinds import Kind
from households.models import Appliance, Household

_State = Appliance.Estimate

HOT = (Kind.OVEN, Kind.HEATER, Kind.IRON, Kind.DRYER, Kind.WATER_HEATER)  # a load named as one of these is watched


class Estimate(NamedTuple):
    """An estimate's key, by which decisions about it outlive rebuilding, and what its channel starts as."""

    key: str
    name: str
    kind: Kind


def lock(household: Household) -> None:
    """Makes other writers of its estimates wait for the end of this transaction."""
    Household.objects.select_for_update(no_key=True).get(pk=household.pk)


def add_estimate(household: Household, estimate: Estimate) -> Appliance:
    """Gives its channel, which is made if there is none."""
    described = {"name": estimate.name, "kind": estimate.kind.value, "kind_guessed": False, "needs_presence": False}
    return Appliance.estimates.get_or_create(
        household=household, key=Appliance.estimate_key(estimate.key), defaults=described | {"estimate": _State.UNSEEN}
    )[0]


def shown_estimates(household: Household | int) -> QuerySet[Appliance]:
    return Appliance.estimates.filter(household=household, estimate=_State.SHOWN).select_related("household")


def show_what_is_found(household: Household) -> None:
    """A channel is kept while there is no sign of it, so that its id and what residents decided stay."""
    estimates = Appliance.estimates.filter(household=household)
    found = Exists(Day.objects.filter(appliance=OuterRef("pk")))
    estimates.filter(found, estimate=_State.UNSEEN).update(estimate=_State.SHOWN)
    estimates.filter(~found, estimate=_State.SHOWN).update(estimate=_State.UNSEEN)
