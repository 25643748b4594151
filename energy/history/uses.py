"""Keeping the record of uses equal to the labels, so that presence can be checked against it cheaply."""

from django.db import transaction

from energy.detection.presence import HAND_STARTED, activity_of
from energy.history import days
from energy.history.models import Use
from energy.history.staleness import mark_presence
from households.kinds import Sense
from households.models import Appliance, Household, Sensor


def interpreted(household: Household) -> bool:
    """Whether any of its presence is a guess that a use could overrule."""
    raw = Sensor.objects.filter(household=household).exclude(sense=Sense.OCCUPIED)
    return raw.exists() or household.aways.exists() or household.usual_absences.exists()


@transaction.atomic(savepoint=False)
def record_uses(appliance: Appliance, start: int, end: int, cause: str) -> bool:
    """From the stored labels of whole days. True if that made the household's labels stale."""
    stored = appliance.uses.filter(at_s__gte=start, at_s__lt=end)
    before, now = set(stored.values_list("at_s", flat=True)), set()
    if appliance.judged_as in HAND_STARTED:
        # A use that straddles midnight is judged on its whole length.
        at = activity_of(days.outline(appliance.pk, start - 1, end + 1), appliance.judged_as).start
        now = set(at[(at >= start) & (at < end)].tolist())
    if before == now:
        return False
    stored.filter(at_s__in=before - now).delete()
    Use.objects.bulk_create(Use(appliance=appliance, at_s=at_s) for at_s in now - before)
    if not interpreted(appliance.household):
        return False
    mark_presence(appliance.household_id, (min(before ^ now), max(before ^ now) + 1), cause)
    return True
