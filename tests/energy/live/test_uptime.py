"""Wattward's own downtime is unknown time."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from energy.history.live import feeds
from energy.live import uptime, watch
from energy.readers.live.cadence import DEFAULT_HOLD_S
from energy.series import store
from households.models import Channel
from tests.feeds import lines, report, send

VOLTS = "V,domain=sensor,entity_id={}"


@pytest.fixture
def web(household, clock):
    class Web:
        def runs(self, seconds, every_s=30):
            for _ in range(seconds // every_s):
                clock.now += every_s
                uptime.receiving_http()

        def is_down(self, seconds, *, crashed=False):
            if not crashed:
                uptime.receiving_http(last=True)
            clock.now += seconds
            uptime.receiving_http(first=True)

    uptime.receiving_http(first=True)
    return Web()


def known_s(name, start, end):
    trace = store.trace(Channel.objects.get(name=name).pk, start, end)
    return [(first - start, last - start) for first, last in trace.where(trace.known)]


@pytest.mark.parametrize("down_s", [20, 8 * 3600])
def test_a_working_plug_is_unknown_from_the_downtime_until_it_speaks(web, writer, clock, down_s):
    start = clock.now
    send(writer, lines("kettle", start, (1, 2000)))
    web.runs(60)
    web.is_down(down_s)
    web.runs(1800)
    watch.watch()
    assert report(writer)["appliances"][0]["energy_wh"] == 35
    send(writer, lines("kettle", clock.now, (1, 0)))
    body = report(writer)
    assert (body["appliances"][0]["energy_wh"], body["alerts"]) == (35, [])
    assert known_s("kettle", start, clock.now) == [(0, 63)]


def test_a_quiet_site_seldom_writes_and_a_crash_makes_at_most_two_more_minutes_unknown(web, writer, clock):
    start = clock.now
    send(writer, lines("tv", start, (1, 0)))
    web.runs(900, every_s=10)
    with CaptureQueriesContext(connection) as queries:
        web.runs(600, every_s=10)
    assert sum(query["sql"].startswith("UPDATE") for query in queries) == (5 if connection.vendor == "sqlite" else 60)
    web.is_down(7200, crashed=True)
    ((first, last),) = known_s("tv", start, clock.now)
    assert (first, 1500 - 120 <= last <= 1503) == (0, True)


def test_a_crash_cuts_a_value_that_came_after_the_last_renewal(web, writer, clock):
    clock.now += 20
    send(writer, lines("kettle", clock.now, (1, 3600)))
    clock.now += 3000
    assert report(writer)["appliances"][0]["energy_wh"] == 1


def test_a_report_made_while_the_site_is_down_holds_no_value(web, writer, clock):
    send(writer, lines("kettle", clock.now, (1, 2000)))
    web.runs(60)
    clock.now += 3000
    assert report(writer)["appliances"][0]["energy_wh"] == 35


def test_rest_and_presence_go_on_after_a_restart_but_not_after_hours(web, writer, clock):
    start = clock.now
    send(writer, lines("tv", start, (1, 0)) + lines("", start, (1, 0), shape="occupancy"))
    web.runs(60)
    web.is_down(40)
    web.runs(60)
    web.is_down(7200)
    web.runs(60)
    web.is_down(40)
    web.runs(60)
    assert known_s("tv", start, clock.now) == known_s("occupied", start, clock.now) == [(0, 63), (100, 163)]


@pytest.mark.parametrize(("off_after_s", "energy_wh"), [(3600, 1000), (7200, 17.5)])
def test_readings_delivered_later_fill_the_downtime_unless_only_its_end_was_kept(
    web, writer, clock, off_after_s, energy_wh
):
    start = clock.now
    send(writer, lines("heater", start, (1, 1000)))
    web.runs(60)
    web.is_down(7200)
    send(writer, lines("heater", start + off_after_s, (1, 0)))
    assert report(writer)["appliances"][0]["energy_wh"] == energy_wh


def test_a_new_senders_history_is_not_cut_at_earlier_downtime(web, writer, clock):
    start = clock.now
    web.runs(60)
    web.is_down(40)
    web.runs(3600)
    send(writer, lines("heater", start, (1, 1000)) + lines("heater", start + 3600, (1, 0)))
    assert report(writer)["appliances"][0]["energy_wh"] == 1000


def test_a_plugs_voltage_does_not_bring_back_its_power_from_before_the_downtime(web, writer, clock):
    send(writer, lines("kettle_power", clock.now, (1, 2000)))
    web.runs(60)
    web.is_down(40)
    for _ in range(3):
        web.runs(60)
        send(writer, lines("kettle_voltage", clock.now, (1, 230), shape=VOLTS))
    assert report(writer)["appliances"][0]["energy_wh"] == 35


def test_a_second_web_process_that_starts_is_no_downtime(web, writer, clock):
    send(writer, lines("heater", clock.now, (1, 3600)))
    web.runs(60)
    web.is_down(1)
    web.runs(60)
    assert report(writer)["appliances"][0]["energy_wh"] == 122


@pytest.mark.parametrize("on_change", [True, False])
def test_downtime_is_not_taken_for_a_new_senders_pace(web, writer, clock, on_change):
    def reports(watts):
        reading = {"appliance": "kettle", "time": clock.now, "power_w": watts, "on_change": on_change}
        writer.post("/api/v1/households/home/readings/", {"readings": [reading]}, "application/json")

    reports(2000)
    web.runs(60)
    web.is_down(8 * 3600)
    reports(0)
    body = report(writer)
    assert (body["appliances"][0]["energy_wh"] <= 35, body["alerts"]) == (True, [])
    assert feeds.of_channel(Channel.objects.get().pk).cadence.working.timing.tail_s <= DEFAULT_HOLD_S
