"""Whether anybody was in a room or the home, from the household's sensors, its away switch and its schedule."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from energy.detection import presence
from energy.history.models import Feed, Use
from energy.series import store
from energy.series.spans import Spans
from energy.series.trace import Trace
from households.kinds import Sense
from households.models import Appliance, Household, Sensor


class Occupancy:
    """Remembers its answers, so make a new one after the readings may have changed."""

    def __init__(self, household: Household) -> None:
        self._household = household
        self._sensors = list(Sensor.objects.filter(household=household))
        self.sensor_ids = [sensor.pk for sensor in self._sensors]
        self._away = list(household.aways.values_list("start_s", "end_s"))
        self._schedule = [
            presence.WeeklyAbsence(*row) for row in household.usual_absences.values_list("weekday", "start", "end")
        ]
        self._returns = list(household.returns.values_list("at_s", flat=True)) if self._schedule else []
        self._literal = not (self._away or self._schedule) and all(s.sense == Sense.OCCUPIED for s in self._sensors)
        self._known: dict[tuple[int | None, int, int], Trace] = {}

    def trace(self, room_id: int | None, start: int, end: int) -> Trace:
        """1, 0 or NaN, for a room or with None the home."""
        if (room_id, start, end) not in self._known:
            sensors, activity = self._evidence(start, end)
            self._known[room_id, start, end] = presence.occupancy(
                *(sensors, _room(room_id), start, end, self._household.zone),
                away=self._away,
                schedule=self._schedule,
                returns=self._returns,
                activity=activity,
            )
        return self._known[room_id, start, end]

    def empty(self, appliance: Appliance, start: int, end: int) -> Spans:
        occupied = self.trace(appliance.room_id, start, end)
        return occupied.where(occupied.values == 0)

    def occupied(self, appliance: Appliance, start: int, end: int) -> Spans:
        occupied = self.trace(appliance.room_id, start, end)
        return occupied.where(occupied.values == 1)

    def without_guesses(self, room_id: int | None, start: int, end: int, *, lag_s: int) -> Trace:
        """Like `trace`, but only a resident's word or a live sensor that sees people can show that nobody is there.

        The schedule, stillness, uploaded files and a sensor that is now unavailable cannot. A sensor's latest
        reading counts for `lag_s` longer, as its next may be on its way.
        """
        sensors, activity = self._evidence(start, end)
        live = Feed.objects.filter(pk__in=self.sensor_ids, last_value__isnull=False).values_list("pk", flat=True)
        believed = [
            _held(sensor, lag_s) if pk in live and sensor.sense is not Sense.MOTION else _only_sightings(sensor)
            for pk, sensor in zip(self.sensor_ids, sensors, strict=True)
        ]
        zone = self._household.zone
        return presence.occupancy(believed, _room(room_id), start, end, zone, away=self._away, activity=activity)

    def scheduled(self, at: int) -> bool:
        """Whether the schedule has the home empty, and nobody has said that they are back."""
        zone = self._household.zone
        said = presence.occupancy([], None, at, at + 1, zone, schedule=self._schedule, returns=self._returns)
        return bool(said.values[0] == 0)

    def stuck(self, start: int, end: int) -> list[tuple[Sensor, Spans]]:
        """When each sensor cannot be believed, and so counts as unknown."""
        return list(zip(self._sensors, presence.stuck_spans(*self._evidence(start, end)), strict=True))

    def _evidence(self, start: int, end: int) -> tuple[list[presence.Sensor], presence.Activity]:
        uses = defaultdict(list)
        if not self._literal:
            start, end = start - presence.CONTEXT_S, end + presence.CONTEXT_S
            rows = Use.objects.filter(appliance__household=self._household, at_s__gte=start, at_s__lt=end)
            for room_id, at_s in rows.values_list("appliance__room_id", "at_s"):
                uses[_room(room_id)].append((at_s, at_s + 1))
        traces = store.traces(self.sensor_ids, start, end) if self._sensors else {}
        sensors = [presence.Sensor(s.name, Sense(s.sense), _covered(s), traces[s.pk]) for s in self._sensors]
        return sensors, {room: Spans.of(seconds) for room, seconds in uses.items()}


def _held(sensor: presence.Sensor, for_s: int) -> presence.Sensor:
    trace = sensor.trace
    if not len(known := np.flatnonzero(trace.known)):
        return sensor
    until = int(trace.edges[known[-1] + 1])
    latest = Trace.of([until, until + for_s], trace.values[known[-1:]])
    return replace(sensor, trace=trace.over(latest.between(trace.start, trace.end)))


def _only_sightings(sensor: presence.Sensor) -> presence.Sensor:
    trace = sensor.trace
    return replace(sensor, trace=Trace.of(trace.edges, np.where(trace.values > 0, trace.values, np.nan)))


def _room(room_id: int | None) -> str | None:
    return None if room_id is None else str(room_id)


def _covered(sensor: Sensor) -> str | None:
    """Give what a sensor speaks for. One whose room is not known has a room to itself, with no appliance in it."""
    return None if sensor.whole_home else _room(sensor.room_id) or f"around sensor {sensor.pk}"
