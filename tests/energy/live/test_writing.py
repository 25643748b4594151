import gzip
import random
from base64 import b64encode
from itertools import pairwise

import pytest
from django.test import Client

from energy.history.refresh import refresh
from energy.live import watch
from energy.series.models import Segment, Stale
from households.models import Appliance, Household, Token
from tests.feeds import lines, report, send
from tests.homes import START, import_text, plain_file, work

TV = [(600, 1), (900, 100), (120, 400), (30, None), (1500, 100), (200, None), (300, 1)]
HOME = [(1000, 1), (2650, 0)]
READINGS = "/api/v1/households/home/readings/"


def limit(household):
    Appliance.objects.create(household=household, name="tv", kind="tv", active_max_w=200)


def comparable(body):
    return [[{k: v for k, v in row.items() if k != "id"} for row in body[part]] for part in ("appliances", "alerts")]


@pytest.fixture
def from_a_file(db):
    other = Household.objects.create(name="File", timezone="UTC")
    limit(other)
    import_text(other, plain_file(tv=TV, occupied=HOME))
    body = report(Client(headers={"Authorization": f"Bearer {Token.issue(other, 'read')[1]}"}), "file")
    assert {alert["kind"] for alert in body["alerts"]} == {"overload", "vacancy"}
    return comparable(body)


@pytest.mark.parametrize("shape", ["W,domain=sensor,entity_id={}_power", "power,appliance={}"])
@pytest.mark.parametrize("seed", range(3))
def test_late_repeated_and_shuffled_readings_end_as_a_file_of_them(household, writer, from_a_file, shape, seed):
    limit(household)
    chance = random.Random(seed)
    every = lines("tv", START, *TV, shape=shape) + lines("", START, *HOME, shape="occupancy")
    every += chance.sample(every, 500)
    if seed:
        chance.shuffle(every)
    cuts = [0, 1, 3, *sorted(chance.sample(range(4, len(every)), 12)), len(every)]
    for first, last in pairwise(cuts):
        send(writer, every[first:last])
        if chance.random() < 0.3:
            report(writer)
    assert comparable(report(writer)) == from_a_file


def test_a_json_batch_ends_as_a_file_of_it(household, writer, from_a_file):
    limit(household)
    power, home = ([value for seconds, value in rows for _ in range(seconds)] for rows in (TV, HOME))
    readings = [{"appliance": "TV", "time": START, "power_w": power}]
    readings += [{"time": 1000 * (START + index), "occupied": bool(value)} for index, value in enumerate(home)]
    reply = writer.post(READINGS, {"readings": readings}, content_type="application/json")
    assert reply.json() == {"stored": 7300, "set_aside": {}}
    assert comparable(report(writer)) == from_a_file


def test_the_later_of_two_readings_with_one_stamp_wins_before_and_after_compaction(household, writer):
    send(writer, lines("tv", START, (3600, 100)))
    send(writer, lines("tv", START, (1800, 0)))
    assert report(writer)["appliances"][0]["energy_wh"] == 50
    assert Segment.objects.count() == 1
    send(writer, lines("tv", START, (1800, 200)))
    assert report(writer)["appliances"][0]["energy_wh"] == 150


def test_history_sent_as_live_readings_is_labelled_without_anybody_asking(household, writer, clock):
    limit(household)
    send(writer, lines("tv", START, *TV))
    clock.now += 5
    watch.watch()
    work()
    assert not Stale.objects.exists()
    assert household.alerts.get().kind == "overload"


def test_a_steady_load_that_is_sent_once_is_no_gap(household, writer):
    for offset, watts in [(0, 0), (36_000, 1000), (36_180, 0), (40_000, 60), (40_000 + 5 * 3600, 0)]:
        send(writer, lines("lamp_power", START + offset, (1, watts)))
    (lamp,) = report(writer, **{"from": "2026-03-02", "to": "2026-03-05"})["appliances"]
    assert (lamp["name"], lamp["energy_wh"], lamp["coverage"]) == ("lamp", 350, 1)


def test_a_chatty_plug_that_dies_while_on_is_not_left_on(household, writer):
    chance, at = random.Random(0), START
    send(writer, lines("", START - 5, (1, 0), shape="binary_sensor.hall,domain=binary_sensor,entity_id=presence"))
    for index in range(60):
        send(writer, lines("tv", at := at + chance.randint(2, 6), (1, 100 + index / 100)))
    body = report(writer)
    assert body["appliances"][0]["energy_wh"] == pytest.approx((at - START + 300) / 36, rel=0.03)
    assert not body["alerts"]
    send(writer, lines("tv", at + 3 * 3600, (1, 0)))
    assert report(writer)["appliances"][0]["energy_wh"] == body["appliances"][0]["energy_wh"]


def test_a_plug_of_unknown_habit_is_believed_for_an_hour_and_its_earlier_rest_does_not_return(household, writer):
    send(writer, lines("tv", START, (1, 0)) + lines("tv", START + 3 * 86_400 + 77, (1, 100)))
    assert report(writer)["appliances"][0]["energy_wh"] == 100
    assert report(writer, **{"from": "2026-03-08", "to": "2026-03-09"})["appliances"][0]["coverage"] == 0


def test_a_plugs_voltage_shows_that_its_steady_load_goes_on(household, writer):
    send(writer, lines("lamp_power", START, (1, 60)))
    for minutes in (50, 95, 150, 200):
        send(writer, lines("lamp_voltage", START + 60 * minutes, (1, 230), shape="V,domain=sensor,entity_id={}"))
    assert report(writer, **{"from": "2026-03-02", "to": "2026-03-02T03:30"})["appliances"][0]["energy_wh"] == 210


def test_a_held_value_follows_the_clock_and_never_passes_it(household, writer, clock):
    send(writer, lines("lamp", clock.now, (1, 3600)))
    assert report(writer)["appliances"][0]["energy_wh"] == 1
    clock.now += 100
    assert report(writer)["appliances"][0]["energy_wh"] == 101


def test_an_entity_joins_the_appliance_that_already_goes_by_its_id(household, writer):
    appliance = Appliance.objects.create(household=household, name="kettle_power")
    send(writer, lines("kettle_power", START, (36, 100)))
    refresh([appliance.pk])
    assert [(row["name"], row["energy_wh"]) for row in report(writer)["appliances"]] == [("kettle_power", 1)]


@pytest.mark.parametrize("route", ["/influx/write", "/influx/api/v2/write"])
def test_only_a_write_token_writes_in_any_of_its_forms(household, reader, resident, route):
    secret, line = Token.issue(household, "write")[1], f"W,entity_id=tv value=1 {START}000000000"

    def status(client, query="", body=line, **headers):
        return client.post(route + query, body, content_type="application/octet-stream", headers=headers).status_code

    assert [status(Client()), status(resident), status(Client(), "?p=ww_no"), status(reader)] == [401, 401, 401, 403]
    assert not Segment.objects.exists()
    basic = f"Basic {b64encode(f'anyone:{secret}'.encode()).decode()}"
    assert {status(Client(), Authorization=form) for form in (basic, f"Token {secret}", f"Bearer {secret}")} == {204}
    assert {status(Client(), f"?u=anyone&p={secret}", body) for body in (line, "\n", b"")} == {204}
    assert status(Client(), f"?p={secret}", gzip.compress(line.encode()), **{"Content-Encoding": "gzip"}) == 204
    assert Segment.objects.count() == 5


def test_a_bad_line_does_not_lose_the_batch_and_a_batch_of_them_is_refused(household, writer):
    reply = send(writer, ["nonsense", *lines("tv", START, (36, 100), (1, 8e9)), *lines("tv", 5, (1, 100))])
    assert "1 unreadable, 1 timed before 2001 or in the future, 1 beyond 100 kW" in reply["X-Wattward-Warning"]
    assert report(writer)["appliances"][0]["energy_wh"] == 1
    assert writer.post("/influx/write", "nonsense", content_type="text/plain").status_code == 400
    assert writer.post("/influx/write?precision=weeks", "", content_type="text/plain").status_code == 400


@pytest.mark.parametrize("route", ["/influx/write", READINGS])
def test_a_body_past_the_limit_or_not_gzip_is_refused(household, writer, route):
    zipped = {"content_type": "application/json", "headers": {"Content-Encoding": "gzip"}}
    assert writer.post(route, gzip.compress(b" " * 2**25 + b" ", 1), **zipped).status_code == 413
    assert writer.post(route, b"plain", **zipped).status_code == 400


def test_the_json_route_names_the_entry_at_fault_and_stores_nothing(household, writer, reader, resident, stranger):
    readings = [{"appliance": "tv", "power_w": 1}, {"occupied": "yes"}]
    reply = writer.post(READINGS, {"readings": readings}, content_type="application/json")
    assert reply.status_code == 400
    assert reply.json()["detail"].startswith("Reading 2:")
    others = (Client(), reader, resident, stranger)
    replies = [client.post(READINGS, readings[:1], content_type="application/json") for client in others]
    assert [reply.status_code for reply in replies] == [401, 403, 403, 404]
    assert not household.channels.exists()


@pytest.mark.parametrize(
    ("sent", "limit"),
    [
        ([f"power,appliance=plug{index} value=1 {START}" for index in range(251)], "250 appliances"),
        ([f"°C,entity_id=room{index} value=1 {START}" for index in range(5001)], "5,000 different series"),
        ([f"power,appliance=p{n % 3} value=1 {START - n // 3 * 86_400}" for n in range(20_001)], "20,000 days"),
    ],
)
def test_a_batch_past_a_limit_is_refused_whole(household, writer, sent, limit):
    reply = writer.post("/influx/write?precision=s", "\n".join(sent), content_type="text/plain")
    assert (reply.status_code, household.channels.count()) == (400, 0)
    assert limit in reply.json()["error"]


def test_a_plug_that_chatters_while_warming_up_and_then_holds_steady_is_no_gap(household, writer):
    send(writer, lines("heater", START, *[(1, 970 + index) for index in range(31)]))
    send(writer, lines("heater", START + 1830, (1, 0)))
    assert report(writer)["appliances"][0]["energy_wh"] == pytest.approx(508.2, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_changes_over_several_days_end_the_same_in_any_order(household, writer, seed):
    chance, at, every = random.Random(seed), START, []
    for index in range(60):
        at += chance.choice([7, 300, 4000, 30_000, 100_000])
        every += lines("tv", at, (1, chance.choice([0, 100]) + index / 10))
        every += lines("", at + 5, (1, index % 2), shape="occupancy") * (index % 3 == 0)
    other = Household.objects.create(name="Other", timezone="UTC")
    at_once = Client(headers={"Authorization": f"Bearer {Token.issue(other, 'write')[1]}"})
    send(at_once, every)
    if seed:
        chance.shuffle(every)
    for first in range(0, len(every), 8):
        send(writer, every[first : first + 8])
        if chance.random() < 0.3:
            report(writer)
    period = {"from": "2026-03-01", "to": "2026-05-01"}
    assert comparable(report(writer, **period)) == comparable(report(at_once, "other", **period))
