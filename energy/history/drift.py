"""Alerts for an appliance that uses lastingly more for the same job, from its stored days."""

import numpy as np
from django.db import connection
from django.db.models import Count, Max

from energy.alerts.models import Alert
from energy.alerts.reconcile import Fields, replace_alerts
from energy.detection.drift import measures
from energy.detection.drift.measures import Job, Measures, jobs_of
from energy.detection.drift.rises import FEWEST_DAYS, LOOK_BACK_DAYS, Rise, find_rises, may_have_risen
from energy.history import days
from energy.series import store
from energy.series.spans import DAY_S
from households.models import Appliance
from households.roles import Role

_LIVE_FOR_S = 3 * DAY_S  # it is judged once a day, and outlives a day or two without readings
_FRIDGES_LOCK = 1
_REJUDGED_DAYS = 14  # before a change, as a day whose readings stop early is judged only once later ones come


def update_drifts(appliance: Appliance, changed_day: int) -> None:
    """Judge the days that are over, after those from this one on were stored. Call it in their transaction.

    A home's fridges and freezers are judged together, as each shows the others what the season does.
    """
    group = _with_other_fridges(appliance)
    for each in group:
        stored = Alert.objects.filter(channel_id=each.pk, cause__in=list(Job))
        known = each.days.aggregate(days=Count("pk"), end_s=Max("end_s", default=0))
        jobs = jobs_of(each.judged_as) if known["days"] >= FEWEST_DAYS else ()
        kind, first_day, last_day = each.judged_as, changed_day - _REJUDGED_DAYS, known["end_s"] // DAY_S - 1
        since = first_day - LOOK_BACK_DAYS
        if (
            not jobs
            or stored.filter(end_s__gt=since * DAY_S).exists()
            or any(may_have_risen(_measures(each, job, since), kind, first_day, last_day) for job in jobs)
        ):
            others = [_measures(other, Job.COOLING) for other in group if other is not each]
            found = (rise for job in jobs for rise in find_rises(_measures(each, job), kind, last_day, others))
            replace_alerts(each, stored, [_fields(each, rise) for rise in found])


def _with_other_fridges(appliance: Appliance) -> list[Appliance]:
    if Job.COOLING not in jobs_of(appliance.judged_as):
        return [appliance]
    if connection.vendor == "postgresql":
        # Two that are refreshed at once take turns, as on SQLite, so that the second sees the first's days. An import
        # locks the household's row before the rows that a refresh holds by now, so that lock could deadlock.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_FRIDGES_LOCK, appliance.household_id % 2**31])
    others = Appliance.objects.filter(household=appliance.household_id, role=Role.APPLIANCE).exclude(pk=appliance.pk)
    return [appliance, *(each for each in others if Job.COOLING in jobs_of(each.judged_as))]


def _measures(appliance: Appliance, job: Job, since_day: int = 0) -> Measures:
    rows = appliance.days.filter(day__gte=since_day).order_by("day")
    if not (known := list(rows.values_list("day", flat=True))):
        return Measures(job, np.zeros(0, np.int64), np.zeros(0), np.zeros(0))
    if job is Job.STANDBY:
        quarters = days.cells_of(list(map(bytes, rows.values_list("quarter_hourly", flat=True))), days.QUARTER_S)
        return measures.standby(np.array(known), quarters.reshape(len(known), -1))
    outline = days.outline(appliance.pk, known[0] * DAY_S, (known[-1] + 1) * DAY_S)
    return measures.cooling(outline) if job is Job.COOLING else measures.programmes(outline, appliance.judged_as)


def _fields(appliance: Appliance, rise: Rise) -> Fields:
    start_s, end_s = rise.first_day * DAY_S, (rise.last_day + 1) * DAY_S
    judged_s = end_s if rise.over_day is None else (rise.over_day + 1) * DAY_S
    live = store.affecting([appliance.pk], judged_s - DAY_S, judged_s + DAY_S).filter(source__live=True).exists()
    live_until_s = end_s + _LIVE_FOR_S if rise.over_day is None else judged_s
    return {
        "kind": Alert.Kind.DRIFT,
        "cause": rise.job.value,
        "start_s": start_s,
        "end_s": end_s,
        "due_s": (rise.found_day + 1) * DAY_S,
        "live_until_s": live_until_s if live else None,
        "paused": rise.over_day is not None,
        "duration_s": end_s - start_s,
        "energy_wh": round(rise.excess_wh, 3),
        "limit": round(rise.usual, 2),
        "level": round(rise.level, 2),
    }
