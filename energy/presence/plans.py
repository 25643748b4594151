"""The away switch and the weekly schedule."""

from collections.abc import Iterable

from django.db import transaction

from energy.history.refresh import refresh_household
from energy.history.staleness import mark_presence
from energy.presence.models import Away, UsualAbsence
from households.models import Household
from households.refusal import Refusal

MOST_ABSENCES = 70


def away_since(household: Household) -> int | None:
    return household.aways.filter(end_s=Away.STILL).values_list("start_s", flat=True).first()


def set_away(household: Household, away: bool, now: int) -> None:
    with transaction.atomic():
        if not away:
            household.aways.filter(end_s=Away.STILL).update(end_s=now)
        elif away_since(household) is None:
            household.aways.create(start_s=now)
        mark_presence(household.pk, (now, Away.STILL))
    refresh_household(household)


@transaction.atomic
def change_schedule(household: Household, *, add: Iterable[UsualAbsence] = (), remove: Iterable[int] = ()) -> None:
    """It applies to all history, so the caller starts a refresh job."""
    household.usual_absences.filter(pk__in=remove).delete()
    UsualAbsence.objects.bulk_create(add)
    if household.usual_absences.count() > MOST_ABSENCES:
        raise Refusal(f"A schedule can have at most {MOST_ABSENCES} entries.")
    mark_presence(household.pk)
