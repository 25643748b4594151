"""Whether a page should keep looking for new readings."""

from energy.series.models import Source, Stale
from households.models import Household


def changing(household: Household) -> bool:
    """A device sends it readings, or an import is still being labelled."""
    return (
        Source.objects.filter(household=household, live=True).exists()
        or Stale.objects.filter(appliance__household=household).exists()
    )


def labelling(household: Household) -> bool:
    """An import, a backlog or a changed setting is still being worked through."""
    return Stale.objects.filter(appliance__household=household).exclude(cause__in=Stale.QUICK).exists()
