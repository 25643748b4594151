"""The period that a page, a report or an export covers."""

from django.db.models import Max, Min

from energy.history.models import Day
from households.models import Appliance, Household
from households.refusal import Refusal
from households.times import parse_second


def recorded(owner: Household | Appliance) -> tuple[int, int] | None:
    """From the first known second of power to the end of the last."""
    channels = [owner] if isinstance(owner, Appliance) else Appliance.objects.filter(household=owner)
    found = Day.objects.filter(appliance__in=channels).aggregate(start=Min("first_s"), end=Max("end_s"))
    return None if found["start"] is None else (found["start"], found["end"])


def period(owner: Household | Appliance, start: str | None, end: str | None) -> tuple[int, int] | None:
    """A bound that is not given comes from the readings. None if that leaves no period."""
    zone = (owner.household if isinstance(owner, Appliance) else owner).zone
    first, last = (parse_second(text, zone) if text else None for text in (start, end))
    if first is not None and last is not None:
        if first >= last:
            raise Refusal("The period must end after it starts.")
        return first, last
    if (known := recorded(owner)) is None:
        return None
    first, last = known[0] if first is None else first, known[1] if last is None else last
    return (first, last) if first < last else None
