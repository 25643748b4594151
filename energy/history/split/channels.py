"""Which of a household's estimates are shown."""

from django.db.models import Exists, OuterRef, QuerySet

from energy.history.models import Day
from households.models import Appliance, Household

_State = Appliance.Estimate


def shown_estimates(household: Household | int) -> QuerySet[Appliance]:
    return Appliance.estimates.filter(household=household, estimate=_State.SHOWN).select_related("household")


def show_what_is_found(household: Household) -> None:
    """A channel is kept while there is no sign of it, so that its id and what residents decided stay."""
    estimates = Appliance.estimates.filter(household=household)
    found = Exists(Day.objects.filter(appliance=OuterRef("pk")))
    estimates.filter(found, estimate=_State.UNSEEN).update(estimate=_State.SHOWN)
    estimates.filter(~found, estimate=_State.SHOWN).update(estimate=_State.UNSEEN)
