import json
import time

import pytest

from energy.history.watching import watched
from energy.live.writing import write
from energy.readers.live.batch import Batch
from energy.readers.live.messages import MessageReader
from energy.readers.meaning.rooms import speaks_for_home
from households.kinds import Sense
from households.models import Appliance, Room, Sensor
from tests.feeds import lines, send
from tests.homes import import_text, plain_file, work

HOUR = 3600
ENTITY = "binary_sensor.bedroom_occupancy"


def by_lines(household, writer, start):
    send(writer, lines("bedroom_occupancy", start, (60, 1), (60, 0), shape=ENTITY + ",entity_id={}", step_s=60))


def by_plain_lines(household, writer, start):
    send(writer, lines("bedroom", start, (60, 1), (60, 0), shape="occupancy,sensor={}", step_s=60))


def by_rest(household, writer, start):
    reading = {"sensor": ENTITY, "sense": "presence", "time": start, "step_s": 60, "occupied": [True, False]}
    assert writer.post("/api/v1/households/home/readings/", {"readings": [reading]}, "application/json").json()


def by_mqtt(household, writer, start):
    for at_s, seen in ((start, True), (start + 60, False)):
        batch, body = Batch(int(time.time() * 1000)), json.dumps({"presence": seen}).encode()
        MessageReader().read(batch, "zigbee2mqtt/Bedroom sensor", body, at_s * 1000)
        write(household, batch)


def by_history(household, writer, start):
    _, *rows = plain_file(start, HOUR, state=[(HOUR, "on"), (2 * HOUR, "off")]).splitlines()
    import_text(household, "last_changed,state,entity_id\n" + "".join(f"{row},{ENTITY}\n" for row in rows))


def by_named_file(household, writer, start):
    import_text(household, plain_file(start, 60, occupied=[(60, 1), (2 * HOUR, 0)]), "bedroom_occupancy.csv")


def left_on(household):
    work()
    return sorted(household.alerts.filter(kind="vacancy").values_list("channel__name", flat=True))


def cook_and_watch(household, start):
    Appliance.objects.create(household=household, name="tv", kind="tv", room=Room.named(household, "Bedroom"))
    import_text(household, plain_file(start, 10, oven=[(2 * HOUR, 2000)], tv=[(2 * HOUR, 100)]), "power.csv")


@pytest.mark.parametrize("route", [by_lines, by_plain_lines, by_rest, by_mqtt, by_history, by_named_file])
def test_an_empty_bedroom_is_not_an_empty_home(household, writer, route):
    start = int(time.time()) - 3 * HOUR
    route(household, writer, start)
    cook_and_watch(household, start)
    assert left_on(household) == ["tv"]
    watch = watched(household, start, start + 2 * HOUR)
    assert "being left on with nobody there (tv)" in [each.lower() for each in watch.checked]
    assert "being left on with nobody there: oven" in [gap.what.lower() for gap in watch.gaps]


@pytest.mark.parametrize(
    ("name", "sense", "whole_home"),
    [
        ("house_presence", "presence", True),
        ("anyone_home", "presence", True),
        ("alarm", "occupied", True),
        ("home_office_occupancy", "presence", False),
        ("snug_occupancy", "occupied", False),
        ("Presence sensor", "presence", False),
        ("presence", "presence", True),
        ("motion", "motion", False),
        ("0x00158d0001", "motion", False),
    ],
)
def test_only_a_name_that_is_about_the_home_speaks_for_it(name, sense, whole_home):
    assert speaks_for_home(name, Sense(sense)) == whole_home


def test_a_sensor_that_spoke_for_the_home_does_so_until_an_admin_chooses(household, writer, admin):
    start = int(time.time()) - 3 * HOUR
    key = Sensor.key_for("bedroom_occupancy", None)
    sensor = Sensor.objects.create(household=household, name="bedroom_occupancy", key=key, sense="presence")
    by_lines(household, writer, start)
    cook_and_watch(household, start)
    assert left_on(household) == ["oven", "tv"]
    assert "If it sees only one room" in admin.get("/h/home/presence/").text

    def choose(**fields):
        data = {f"sensor-{sensor.pk}-{name}": value for name, value in {"sense": "presence", **fields}.items()}
        admin.post(f"/h/home/presence/sensors/{sensor.pk}/", data)
        return left_on(household)

    assert choose(room="unnamed") == []
    assert "cannot tell when the home is empty" in admin.get("/h/home/").text
    assert choose(room="") == ["oven", "tv"]
    assert choose(new_room="bedroom") == ["tv"]
    household.rooms.all().delete()
    assert not Sensor.objects.get().whole_home
