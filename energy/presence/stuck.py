"""Alerts for presence sensors that the use of appliances contradicts."""

import time

from django.db import transaction

from energy.alerts.models import Alert
from energy.history.occupancy import Occupancy
from energy.series.spans import DAY_S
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
    """One alert for each stretch, extended while it goes on."""
    for sensor, spans in Occupancy(household).stuck(start, end):
        for first, last in spans[(spans.end > start) & (spans.start < end)]:
            last = min(last, end) if live else last
            with transaction.atomic():
                Sensor.objects.select_for_update().filter(pk=sensor.pk).exists()
                alert = Alert.objects.filter(channel=sensor, cause=CAUSE).during(first - 1, last + 1).first() or Alert(
                    household=household, channel=sensor, kind=Alert.Kind.SILENT, cause=CAUSE, start_s=first, due_s=last
                )
                alert.end_s, alert.duration_s = last, last - alert.start_s
                if live:
                    alert.live_until_s = last + _LIVE_MARGIN_S
                alert.save(update_fields=["end_s", "duration_s", "live_until_s"] if alert.pk else None)
