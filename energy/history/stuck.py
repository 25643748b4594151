"""Alerts for presence sensors that the use of appliances contradicts."""

import time

from django.db import transaction
from django.db.models import Q

from energy.alerts.models import Alert
from energy.alerts.reconcile import replace_alerts
from energy.history.models import Use
from energy.history.occupancy import Occupancy
from energy.series import store
from energy.series.models import Segment
from energy.series.spans import DAY_S, Spans
from households.kinds import Sense
from households.models import Household, Sensor

CAUSE = "contradicted"
_LIVE_MARGIN_S = 600


def check_live_sensors() -> None:
    now = int(time.time())
    sensors = Sensor.objects.exclude(sense=Sense.OCCUPIED)
    sensors = sensors.filter(segments__source__live=True, segments__until_s__gt=now - DAY_S)
    for household in Household.objects.filter(pk__in=sensors.values("household")):
        flag_stuck(household, now - DAY_S, now, live=True)


def flag_stuck(household: Household, start: int, end: int, *, live: bool = False) -> None:
    """One alert for each stretch. A live one is extended while it goes on; imported ones follow their readings."""
    for sensor, spans in Occupancy(household).stuck(start, end):
        with transaction.atomic():
            Sensor.objects.select_for_update().filter(pk=sensor.pk).exists()
            flagged, continued, wanted = Alert.objects.filter(channel=sensor, cause=CAUSE), [], []
            for first, last in spans[(spans.end > start) & (spans.start < end)]:
                last = min(last, end) if live else last
                alert = flagged.during(first - 1, last + 1).first()
                # What lies before the period was judged with more of its own evidence in view.
                if alert and first < start:
                    first = min(first, alert.start_s)
                fields = {"kind": Alert.Kind.SILENT, "cause": CAUSE, "start_s": first, "end_s": last}
                fields |= {"due_s": alert.due_s if alert else last, "duration_s": last - first}
                if live:
                    fields["live_until_s"] = last + _LIVE_MARGIN_S
                wanted.append(fields)
                if alert:
                    continued.append(alert.pk)
            imported = Q(live_until_s=None, start_s__lt=end, end_s__gt=start)
            replace_alerts(sensor, flagged.filter(Q(pk__in=continued) | (Q() if live else imported)), wanted)


def review_history(household: Household) -> None:
    """After an import or an undo: judge every day with a use, some motion or an earlier verdict."""
    uses = Use.objects.filter(appliance__household=household).values_list("at_s", flat=True)
    periods = [(at_s - DAY_S, at_s + DAY_S) for at_s in uses]
    periods += household.alerts.filter(cause=CAUSE).values_list("start_s", "end_s")
    sensors = Sensor.objects.filter(household=household).exclude(sense=Sense.OCCUPIED)
    motion = Segment.objects.filter(channel__in=sensors.filter(sense=Sense.MOTION)).values_list("first_ms", flat=True)
    periods += [(first_ms // 1000, first_ms // 1000 + DAY_S) for first_ms in motion]
    if sensors.exists():
        for window in store.windows(store.days_in(Spans.of(periods))):
            flag_stuck(household, *window)
