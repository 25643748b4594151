"""The away switch, absences with dates, and the weekly schedule.

`set_away` leaves labels and alerts current. The others may touch all history, so their caller starts the refresh.
"""

from collections.abc import Iterable
from datetime import time

from django.db import transaction
from django.db.models import QuerySet

from energy.history.models import Use
from energy.history.occupancy import Occupancy
from energy.history.refresh import catch_up, refresh_household
from energy.history.staleness import mark_presence
from energy.presence.models import Away, UsualAbsence
from households.models import Household
from households.refusal import Refusal

MOST_ABSENCES = 70
BACKWARDS = "An absence must end after it starts."


def away_since(household: Household, now: int) -> int | None:
    return _covering(household, now).order_by("start_s").values_list("start_s", flat=True).first()


def set_away(household: Household, away: bool, now: int) -> None:
    catch_up(household)
    with transaction.atomic():
        _queue_up(household)
        if away:
            _leave(household, now)
        else:
            _come_back(household, now)
        mark_presence(household.pk, (now, Away.STILL))
    refresh_household(household)


@transaction.atomic
def add_absence(household: Household, start_s: int, end_s: int) -> Away:
    """Record that the home was, or will be, empty. The same times twice make one row."""
    if start_s >= end_s:
        raise Refusal(BACKWARDS)
    _queue_up(household)
    mark_presence(household.pk, (start_s, end_s))
    times = {"start_s": start_s, "end_s": end_s}
    return household.aways.filter(**times).first() or household.aways.create(**times)


@transaction.atomic
def change_absence(absence: Away, start_s: int, end_s: int) -> None:
    if start_s >= end_s:
        raise Refusal(BACKWARDS)
    _queue_up(absence.household)
    others = absence.household.aways.exclude(pk=absence.pk)
    others.filter(start_s=start_s, end_s=end_s).delete()
    mark_presence(absence.household_id, (min(start_s, absence.start_s), max(end_s, absence.end_s)))
    Away.objects.filter(pk=absence.pk).update(start_s=start_s, end_s=end_s)


@transaction.atomic
def remove_absence(absence: Away) -> None:
    mark_presence(absence.household_id, (absence.start_s, absence.end_s))
    absence.delete()


@transaction.atomic
def add_to_schedule(household: Household, weekdays: Iterable[int], start: time, end: time) -> None:
    _queue_up(household)
    for weekday in weekdays:
        household.usual_absences.get_or_create(weekday=weekday, start=start, end=end)
    if household.usual_absences.count() > MOST_ABSENCES:
        raise Refusal(f"A schedule can have at most {MOST_ABSENCES} entries.")
    mark_presence(household.pk)


@transaction.atomic
def change_schedule_row(row: UsualAbsence, weekday: int, start: time, end: time) -> None:
    _queue_up(row.household)
    rows, hours = row.household.usual_absences, {"weekday": weekday, "start": start, "end": end}
    rows.filter(**hours).exclude(pk=row.pk).delete()
    rows.filter(pk=row.pk).update(**hours)
    mark_presence(row.household_id)


@transaction.atomic
def remove_schedule_row(row: UsualAbsence) -> None:
    row.delete()
    mark_presence(row.household_id)


def _leave(household: Household, now: int) -> None:
    switched = household.aways.filter(end_s=Away.STILL, start_s__lte=now).order_by("start_s").last()
    if switched:
        if not Use.objects.filter(appliance__household=household, at_s__range=(switched.start_s + 1, now)).exists():
            return
        # Somebody came home without saying so, and this is a new departure.
        Away.objects.filter(pk=switched.pk).update(end_s=now)
    household.aways.create(start_s=now)


def _come_back(household: Household, now: int) -> None:
    _covering(household, now).filter(start_s=now).delete()
    _covering(household, now).update(end_s=now)
    if Occupancy(household).scheduled(now):
        household.returns.create(at_s=now)


def _covering(household: Household, now: int) -> QuerySet[Away]:
    return household.aways.filter(start_s__lte=now, end_s__gt=now)


def _queue_up(household: Household) -> None:
    """Wait for other changes to this household, so that two at once cannot both add the same row."""
    Household.objects.select_for_update(no_key=True).get(pk=household.pk)
