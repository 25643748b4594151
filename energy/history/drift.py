"""Alerts for an appliance that uses lastingly more for the same job, from its stored days."""

from collections.abc import Mapping

import numpy as np

from energy.alerts.models import Alert
from energy.alerts.reconcile import Fields, replace_alerts
from energy.detection.drift import measures
from energy.detection.drift.measures import Job, Measures, jobs_of
from energy.detection.drift.rises import FEWEST_DAYS, Rise, find_rises
from energy.history import days
from energy.history.models import Day
from energy.series import store
from energy.series.spans import DAY_S
from households.models import Appliance

_LIVE_FOR_S = 3 * DAY_S  # it is judged once a day, and outlives a day or two without readings


def find_drifts(appliance: Appliance, unsaved: Mapping[int, Day | None]) -> list[Fields]:
    """Judge every day that is over. `unsaved` has the rows that are about to replace stored ones."""
    ends = dict(appliance.days.values_list("day", "end_s"))
    ends |= {day: row.end_s if row else 0 for day, row in unsaved.items()}
    known = sorted(day for day, end_s in ends.items() if end_s)
    if len(known) < FEWEST_DAYS:
        return []
    last_day, kind = ends[known[-1]] // DAY_S - 1, appliance.judged_as
    found = (find_rises(_measures(appliance, job, known, unsaved), kind, last_day) for job in jobs_of(kind))
    return [_fields(appliance, rise) for rises in found for rise in rises]


def store_drifts(appliance: Appliance, drifts: list[Fields]) -> None:
    replace_alerts(appliance, Alert.objects.filter(channel_id=appliance.pk, cause__in=list(Job)), drifts)


def _measures(appliance: Appliance, job: Job, known: list[int], unsaved: Mapping[int, Day | None]) -> Measures:
    if job is Job.STANDBY:
        packed = dict(appliance.days.values_list("day", "quarter_hourly"))
        packed |= {day: row.quarter_hourly for day, row in unsaved.items() if row}
        kept = [day for day in known if day in packed]
        quarters = days.cells_of([bytes(packed[day]) for day in kept], days.QUARTER_S)
        return measures.standby(np.array(kept), quarters.reshape(len(kept), -1))
    outline = days.outline(appliance.pk, known[0] * DAY_S, (known[-1] + 1) * DAY_S, unsaved)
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
