"""What a new live channel is taken for."""

import json
import math
import random

import pytest

from energy.history.models import Feed
from energy.live import silence
from energy.live.writing import write
from energy.readers.live.batch import Batch
from energy.readers.live.messages import MessageReader
from households.models import Appliance
from tests.feeds import lines, report, send
from tests.homes import START, totals

KWH = "kWh,domain=sensor,entity_id={}"
READINGS = "/api/v1/households/home/readings/"


def hour(**watts):
    return [line for name, each in watts.items() for line in lines(name, START, (3600, each), step_s=60)]


def counter(name, *totals_kwh, step_s=600, start=START):
    return lines(name, start, *((step_s, total) for total in totals_kwh), step_s=step_s, shape=KWH)


def roles(household):
    return dict(Appliance.objects.filter(household=household).values_list("name", "role"))


def publish(household, *messages):
    """Each message once a minute for an hour."""
    batch, reader = Batch(1000 * (START + 3600)), MessageReader()
    for minute in range(60):
        for topic, body in messages:
            reader.read(batch, topic, json.dumps(body).encode(), 1000 * (START + 60 * minute))
    write(household, batch)


def test_solar_is_not_billed_and_what_is_no_reading_is_listed_with_why(household, writer, admin):
    send(writer, hour(grid_power=-2700, solar_power=3000, tv_power=100, house_consumption=300))
    send(writer, hour(solar_forecast_power_now=4000, grid_peak_power=9000, pixel_battery_power=3, tv_power_avg=90))
    send(writer, lines("hall", START, (1, 20), shape="°C,domain=sensor,entity_id={}"))
    assert roles(household) == {"grid": "grid", "solar": "solar", "tv": "appliance", "house": "home"}
    assert totals(household) == [0, 2700, 3000, 300]
    page = admin.get("/h/home/connect/").text.partition("Arrived and not used")[2]
    assert all(text in page for text in ("It is a forecast", "grid_peak_power", "pixel_battery_power", "hall"))


def test_entities_that_shorten_to_one_name_but_measure_different_things_stay_apart(household, writer):
    for _ in range(2):
        send(writer, hour(inverter_power=3000, inverter_load_power=300))
    assert totals(household)[2:] == [3000, 300]


def test_a_channel_that_is_stored_keeps_its_readings_and_its_role(household, writer):
    send(writer, lines("x", START, (1, 1)) + lines("y", START, (1, 1)))
    for old, name in (("x", "solar_forecast"), ("y", "solar")):
        Appliance.objects.filter(name=old).update(name=name, key=f"power:{name}")
    Feed.objects.update(measures="")
    send(writer, hour(solar_forecast_power=50, solar_power=70))
    rows = [(row["name"], row["energy_wh"]) for row in report(writer)["appliances"]]
    assert (rows, totals(household)[0]) == ([("solar", 70), ("solar_forecast", 50)], 120)


def test_a_script_can_state_a_role_a_phase_and_a_counter(household, writer):
    each = {"time": START, "step_s": 1800}
    readings = [
        {"appliance": "a", "role": "grid", "phase": 1, "power_w": [100, 100], **each},
        {"appliance": "b", "role": "grid", "phase": 2, "power_w": [200, 200], **each},
        {"appliance": "roof", "role": "solar", "counter_wh": [1e7, 1e7 + 1, 1e7 + 3], **each},
        {"appliance": "solar", "role": "appliance", "power_w": [5, 5], **each},
    ]
    assert writer.post(READINGS, readings, content_type="application/json").json()["stored"] == 9
    assert totals(household) == [300, 0, 3, 303]
    reply = writer.post(READINGS, [{"appliance": "a", "power_w": 1, "role": "sun"}], content_type="application/json")
    assert "role must be one of" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("readings", "step_s", "energy_wh"),
    [
        ((5.2, 0, 5.21), 5, 10),
        ((100, 0, 0.2), 600, 200),
        ((900, 850, 900.1), 600, 100),
        ((12345.678, 12345.678), 30 * 86_400, 0),
        ((12345.678, 12345.679), 600, 1),
    ],
)
def test_a_counter_is_followed_through_its_zeros_resets_and_dips(household, writer, readings, step_s, energy_wh):
    for line in counter("dishwasher_energy", *readings, step_s=step_s):
        send(writer, [line])
        (row,) = report(writer)["appliances"]
    assert (row["name"], totals(household)[0]) == ("dishwasher", energy_wh)


@pytest.mark.parametrize("seed", range(2))
def test_a_counter_over_days_ends_the_same_in_any_order(household, writer, seed):
    chance, at, total, every = random.Random(seed), START, 50, []
    for _ in range(80):
        every += counter("freezer_energy", total, start=at)
        last, at, total = total, at + chance.choice([300, 1000, 4000, 20_000]), total + chance.randint(1, 99) / 1000
    chance.shuffle(every)
    for first in range(0, len(every), 10):
        send(writer, every[first : first + 12])
        body = report(writer)
    assert body["total"]["energy_wh"] == pytest.approx(1000 * (last - 50), abs=0.1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_device_with_power_and_several_counters_is_counted_once(household, writer, order):
    rising = [step / 10 for step in range(7)]
    sent = [hour(heater_power=600), counter("heater_energy", *rising), counter("heater_energy_today", *rising)]
    for batch in [*sent[::order], counter("heater_cheap_hours", *rising)]:
        send(writer, batch)
    assert (roles(household), totals(household)[0]) == ({"heater": "appliance", "heater_cheap_hours": None}, 600)


def test_a_shelly_3ems_phases_add_up_and_a_second_meter_waits_for_a_choice(household):
    phases = [(f"shellies/shellyem3-0A/emeter/{n}/power", watts) for n, watts in enumerate((1000, 200, 300))]
    publish(household, *phases, ("shellies/shellyem3-0A/relay/0", "off"))
    publish(household, ("shellypro3em-0b/status/em:0", {"total_act_power": 4000}))
    assert (totals(household)[0], roles(household)["shellypro3em-0b"]) == (1500, None)


def test_two_plugs_with_solar_add_up(household):
    publish(household, ("zigbee2mqtt/Solar east", {"power": 300}), ("zigbee2mqtt/Solar west", {"power": 100}))
    assert totals(household)[2] == 400


def test_an_inverter_that_sleeps_at_night_is_not_silent(household, writer, clock):
    send(writer, [*lines("solar", clock.now - 60, (60, 4)), *lines("tv", clock.now - 60, (60, 4))])
    clock.now += 3600
    silence.check()
    assert [alert.channel.name for alert in household.alerts.all()] == ["tv"]


def test_a_hubs_price_sensor_is_offered_for_the_tariff_and_is_no_channel(household, writer):
    send(writer, lines("nordpool", START, (1, 0.31), shape="EUR/kWh,domain=sensor,entity_id={}"))
    assert list(household.price_sensors.values_list("entity", "last_value")) == [("nordpool", 0.31)]
    assert roles(household) == {}


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("role", ["solar", "appliance"])
def test_a_plug_that_turns_out_to_follow_the_sun_is_not_counted_until_it_is_chosen(
    household, writer, admin, role, at_once
):
    chance = random.Random(0)
    sun = [round(max(0, math.sin((n / 4 % 24 - 6) * math.pi / 12)) * chance.uniform(400, 600)) for n in range(4 * 96)]
    steps, sun_wh = [(900, watts) for watts in sun], sum(sun) / 4
    for name in ("shellyplug_s_0a_power", "pool_pump_power"):
        every = lines(name, START, *steps, step_s=900)
        for batch in [every] if at_once else [every[:1], every[1:]]:
            send(writer, batch)
    assert totals(household)[0] == pytest.approx(sun_wh)
    assert roles(household) == {"shellyplug_s_0a": None, "pool_pump": "appliance"}

    admin.post(f"/h/home/devices/{Appliance.objects.get(role=None).pk}/", {"role": role})
    expected = [sun_wh, sun_wh] if role == "solar" else [2 * sun_wh, None]
    assert (totals(household)[::2], roles(household)["shellyplug_s_0a"]) == (pytest.approx(expected), role)


def test_a_three_phase_meter_that_reads_less_than_a_plug_is_not_the_whole_home(household):
    batch, reader = Batch(1000 * (START + 5 * 3600)), MessageReader()
    sent = {"shellypro3em-0b/status/em:0": {"total_act_power": 12}, "zigbee2mqtt/freezer": {"power": 100}}
    for minute in range(300):
        for topic, body in sent.items():
            reader.read(batch, topic, json.dumps(body).encode(), 1000 * (START + 60 * minute))
    write(household, batch)
    assert totals(household)[0] == pytest.approx(5 * 112, rel=0.01)
