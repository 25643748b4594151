import time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from energy.history.refresh import catch_up
from energy.money.models import Billing
from households.models import Appliance
from tests.energy.live.conftest import clock  # noqa: F401
from tests.feeds import lines, report, send
from tests.homes import import_text, plain_file

pytestmark = pytest.mark.usefixtures("clock")
API = "/api/v1/households/home"


@pytest.fixture(autouse=True)
def tariff(household):
    Billing.objects.create(household=household, currency="EUR")
    household.tariffs.create(starts_on="2000-01-01", price_per_kwh="0.30", standing_per_day="1")


@pytest.fixture
def stream(writer):
    def stream(name, *watts, ago_s=0, **described):
        """Ten minutes of each value, every 10 s."""
        values = [each for each in watts for _ in range(60)]
        first = int(time.time()) - ago_s - 10 * (len(values) - 1)
        entry = {"appliance": name, "time": first, "step_s": 10, "power_w": values, "role": "appliance", **described}
        assert writer.post(f"{API}/readings/", {"readings": [entry]}, "application/json").status_code == 200

    return stream


def now(client, *fields):
    body = client.get(f"{API}/now/").json()
    body["loads"] = {each["name"]: (each["power_w"], each["on"]) for each in body["appliances"]}
    return tuple(body[field] for field in fields)


def test_without_live_readings_nothing_is_known_and_the_overview_has_no_now(household, reader, admin):
    assert now(reader, "power_w", "cost_per_hour", "today_wh", "loads") == (None, None, None, {})
    import_text(household, plain_file(int(time.time()) - 3600, 60, tv=[(3600, 100)]))
    assert now(reader, "power_w", "today_wh", "loads") == (None, 100, {"tv": (None, None)})
    assert 'id="now"' not in admin.get("/h/home/").text


def test_a_meter_is_not_added_to_its_plugs_and_asking_writes_nothing(stream, reader, admin):
    stream("meter", 400, 2000, role="grid")
    stream("tv", 100)
    stream("lamp", 40, 0)
    with CaptureQueriesContext(connection) as queries:
        assert now(reader, "power_w", "cost_per_hour", "metered") == (2000, 0.6, True)
        assert now(reader, "loads") == ({"tv": (100, True), "lamp": (0, False)},)
        page = admin.get("/h/home/", headers={"Live-Region": "latest"}).text
    assert [
        each["sql"] for each in queries if not each["sql"].startswith("SELECT") and "token" not in each["sql"]
    ] == []
    assert all(text in page for text in ("2,000 W", "€0.60", "395 Wh", "3% coverage", ">tv</a> 100 W"))
    assert ">lamp<" not in page


def test_a_plug_inside_a_circuit_counts_once_and_stands_in_when_the_circuit_is_silent(stream, reader, clock):  # noqa: F811
    stream("kitchen", 500)
    stream("kettle", 300, part_of="kitchen")
    stream("tv", 100)
    assert now(reader, "power_w", "metered") == (600, False)
    clock.now += 600
    stream("kettle", 300)
    assert now(reader, "power_w", "loads") == (
        300,
        {"kitchen": (None, None), "kettle": (300, True), "tv": (None, None)},
    )


def test_an_unavailable_device_is_unknown_at_once(writer, reader, admin):
    send(writer, lines("tv_power", int(time.time()) - 600, (590, 100), step_s=10))
    assert now(reader, "power_w") == (100,)
    [name] = now(reader, "loads")[0]
    writer.post(f"{API}/readings/", {"readings": [{"appliance": name, "power_w": None}]}, "application/json")
    assert now(reader, "power_w", "cost_per_hour", "loads") == (None, None, {name: (None, None)})
    assert "Not reporting: " in admin.get("/h/home/").text


def test_a_silent_meter_or_phase_is_not_passed_off_as_a_small_load(stream, reader, clock):  # noqa: F811
    for phase, watts in enumerate((500, 300, -200), 1):
        stream(f"L{phase}", watts, role="grid", phase=phase)
    assert now(reader, "power_w", "drawn_w") == (600, 600)
    clock.now += 600
    stream("L1", 500, role="grid", phase=1)
    stream("tv", 100)
    assert now(reader, "power_w", "cost_per_hour") == (None, None)


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        ({"grid": 500, "solar": 1000}, (1500, 500, 0.15)),
        ({"grid": -800, "solar": 3000, "battery": 1500}, (700, 0, 0)),
        ({"grid": 0, "battery": -400}, (400, 0, 0)),
        ({"home": 900, "solar": 400}, (900, 500, 0.15)),
        ({"grid": -800}, (None, 0, 0)),
    ],
)
def test_the_home_uses_its_own_power_too_and_pays_only_for_the_grids(stream, reader, admin, channels, expected):
    for role, watts in channels.items():
        stream(role, watts, role=role)
    assert now(reader, "power_w", "drawn_w", "cost_per_hour") == expected
    assert 'id="now"' in admin.get("/h/home/").text  # which also settles each channel's sign
    assert now(reader, "power_w", "drawn_w", "cost_per_hour") == expected
    assert now(reader, "today_wh")[0] == (expected[0] and pytest.approx(expected[0] / 6, rel=0.02))


@pytest.mark.parametrize(("last_w", "used_w"), [(20, 500), (2000, None)])
def test_an_inverter_that_stops_at_dusk_gives_nothing_but_one_that_stops_in_sunshine_is_unknown(
    stream, reader, last_w, used_w
):
    stream("solar", 2000, last_w, role="solar", ago_s=7200)
    stream("meter", 500, role="grid")
    assert now(reader, "power_w", "drawn_w") == (used_w, 500)


def test_between_standby_and_on_an_appliance_stays_as_it_was(household, stream, reader):
    for name, before_w in (("washer", 500), ("dryer", 0)):
        Appliance.objects.create(household=household, name=name, standby_max_w=5, active_min_w=50)
        stream(name, before_w, *[20] * 6)
    catch_up(household)
    assert now(reader, "loads") == ({"washer": (20, True), "dryer": (20, False)},)


def test_today_starts_at_the_households_midnight_and_agrees_with_the_report(household, stream, reader, clock):  # noqa: F811
    household.timezone = "Pacific/Tongatapu"  # where it is one in the morning
    household.save()
    stream("meter", *[600] * 12, role="grid")
    catch_up(household)
    clock.now += 1200
    stream("meter", 1200, 1200, role="grid")
    [today_wh] = now(reader, "today_wh")
    assert today_wh == pytest.approx(600 + 400, abs=5)
    midnight = time.strftime("%Y-%m-%dT11:00Z", time.gmtime(time.time()))
    assert report(reader, **{"from": midnight})["total"]["energy_wh"] == pytest.approx(today_wh, abs=0.5)


def test_a_counter_gives_the_power_between_its_last_two_readings(writer, reader):
    totals = [1000, 1010, 1020, 1050]
    entry = {"appliance": "meter", "role": "grid", "time": int(time.time()) - 200, "step_s": 60, "counter_wh": totals}
    writer.post(f"{API}/readings/", {"readings": [entry]}, "application/json")
    assert now(reader, "power_w", "today_wh") == (1800, 50)
