"""Whether anybody was in a room or the home, from the household's stored sensors."""

from energy.detection import presence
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
        self._known: dict[tuple[int | None, int, int], Trace] = {}

    def trace(self, room_id: int | None, start: int, end: int) -> Trace:
        """1, 0 or NaN, for a room or with None the home."""
        if (room_id, start, end) not in self._known:
            ids = [sensor.pk for sensor in self._sensors]
            traces = store.traces(ids, start - presence.CONTEXT_S, end + presence.CONTEXT_S)
            sensors = [
                presence.Sensor(sensor.name, Sense(sensor.sense), _room(sensor.room_id), traces[sensor.pk])
                for sensor in self._sensors
            ]
            zone = self._household.zone
            self._known[room_id, start, end] = presence.occupancy(sensors, _room(room_id), start, end, zone)
        return self._known[room_id, start, end]

    def empty(self, appliance: Appliance, start: int, end: int) -> Spans:
        occupied = self.trace(appliance.room_id, start, end)
        return occupied.where(occupied.values == 0)


def _room(room_id: int | None) -> str | None:
    return None if room_id is None else str(room_id)
