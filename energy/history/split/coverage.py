"""Why some or all of a period has no estimates, and what would give them."""

from typing import NamedTuple

from django.db.models import Min

from energy.alerts import wording
from energy.history.meter.loads import FAST_S, meter_among
from energy.history.models import Day, SplitDay
from energy.series.spans import DAY_S
from households.models import Appliance, Household
from households.roles import Role

_WELL_COVERED = 0.9
_NEEDED = "a meter that reports at least once a minute, such as a Shelly EM, a P1 reader or an Emporia"


class Unsplit(NamedTuple):
    wholly: bool
    why: str
    help: str = ""
    page: str = ""  # the name of the route on which to act on `help`


def unsplit(household: Household, start: int, end: int) -> Unsplit | None:
    """None if nearly all that the meter read was split, or soon will be."""
    days, channels = (start // DAY_S, (end - 1) // DAY_S), list(Appliance.objects.filter(household=household))
    rows = Day.objects.filter(appliance__in=[each for each in channels if meter_among([each])], day__range=days)
    read = list(rows.values_list("day").annotate(Min("step_s"), Min("known_s")).order_by())
    connect = "Connect such a meter", "connect"
    if not read:
        return Unsplit(True, f"Telling appliances apart without plugs takes {_NEEDED}.", *connect)
    fast_s = {day: known_s for day, step_s, known_s in read if step_s <= FAST_S}
    if not fast_s:
        apart = wording.duration(min(step_s for _, step_s, _ in read))
        return Unsplit(
            True, f"The meter's readings are {apart} apart. Telling appliances apart takes {_NEEDED}.", *connect
        )

    split_s = dict(SplitDay.objects.filter(household=household, day__range=days).values_list("day", "known_s"))
    if sum(split_s.values()) < _WELL_COVERED * sum(fast_s.get(day, 0) for day in split_s):
        wholly = not any(split_s.values())
        if any(each.role == Role.BATTERY for each in channels):
            why = "What the home used is known only while its battery and panels also report at least once a minute."
            return Unsplit(wholly, why, "Connect your inverter", "connect")
        if wholly:
            return Unsplit(True, f"The readings are too far apart. Telling appliances apart takes {_NEEDED}.", *connect)
        why = "Solar panels hide use from the meter, so daylight hours are left unknown unless the panels report "
        return Unsplit(False, why + "at least once a minute too.", "Connect your inverter", "connect")
    if coarse := len(read) - len(fast_s):
        return Unsplit(False, f"On {coarse:,} day{'s' * (coarse > 1)} the meter's readings are over a minute apart.")
    return None
