import random

import pytest

from energy.alerts import feedback, wording
from energy.history.configure import save_appliance
from energy.history.models import Feed
from energy.history.refresh import catch_up, refresh
from energy.live import silence, watch
from energy.series.models import Segment, Stale
from households.models import Appliance, Job
from tests.feeds import lines, report, send
from tests.homes import work

PLAIN = "power,appliance={}"


@pytest.fixture
def tv(household):
    return Appliance.objects.create(household=household, name="tv", kind="tv", active_min_w=40, active_max_w=200)


@pytest.fixture
def stream(writer, clock):
    """Sends the readings of each `every_s` as they pass, with the watch running. Nobody opens a page."""

    def run(seconds, watts, *, every_s=5, step_s=1, also=lambda: [], until=lambda: False, name="tv"):
        for _ in range(seconds // every_s):
            clock.now += every_s
            power = lines(name, clock.now - every_s + step_s, (every_s, watts), step_s=step_s, shape=PLAIN)
            send(writer, power + also())
            watch.watch()
            silence.check()
            if until():
                return

    return run


def test_the_reading_that_completes_an_overload_raises_one_alert_which_ends_after_it(tv, stream, clock, writer):
    stream(20, 100)
    began = clock.now + 1
    stream(60, 300, until=tv.alerts.exists)
    assert clock.now + 1 == tv.alerts.get().due_s == began + 30
    stream(20, 300)
    assert report(writer)["alerts"][0]["end"] is None
    stream(330, 100, every_s=30)
    alert = tv.alerts.get()
    assert (alert.ongoing, alert.start_s, alert.end_s) == (False, began, began + 50)


@pytest.mark.parametrize(("watts", "badge"), [(0, "Off since 12:01"), (100, "Under its limit since 12:01")])
def test_an_alert_says_at_once_that_its_condition_has_stopped_and_when_it_resumes(tv, stream, resident, watts, badge):
    stream(90, 300)
    url = tv.alerts.get().get_absolute_url()
    assert "Still going on" in resident.get(url).text
    stream(5, watts)
    page = resident.get(url).text
    assert (badge in page, "Still going on" in page, "tv drew too much" in page) == (True, False, True)
    stream(5, 300)
    assert "Still going on" in resident.get(url).text


def test_an_iron_is_urgent_ten_minutes_after_leaving_though_a_kettle_boiled_just_before(
    household, stream, clock, writer
):
    def kettle(watts):
        return lambda: lines("kettle", clock.now - 25, (30, watts), step_s=5, shape=PLAIN)

    for seconds, watts in ((60, 0), (180, 2000), (240, 0)):
        stream(seconds, 1000, every_s=30, step_s=5, name="iron", also=kettle(watts))
    writer.put("/api/v1/households/home/away/", {"away": True}, "application/json")
    left = clock.now
    stream(900, 1000, every_s=30, step_s=5, name="iron", also=kettle(0), until=household.alerts.exists)
    assert (household.alerts.values_list("kind", "urgent").get(), clock.now) == (("vacancy", True), left + 600)


def test_a_decision_on_a_live_alert_covers_the_rest_of_it(household, tv, stream):
    stream(60, 300, every_s=30)
    feedback.mark_normal(tv.alerts.all(), None)
    for watts in (250, 300):
        stream(600, watts, every_s=300)
    catch_up(household)
    save_appliance(tv, {"active_max_w": 290}, by="test")
    refresh([tv.pk])
    assert [alert.normal for alert in tv.alerts.all()] == [True, True]


def test_a_vacancy_is_an_alert_as_it_falls_due_though_its_sensor_spoke_once(tv, stream, clock, writer):
    stream(20, 100)
    send(writer, lines("", left := clock.now, (1, 0), shape="occupancy"))
    stream(570, 100, every_s=30)
    stream(60, 100, until=tv.alerts.exists)
    assert (tv.alerts.get().kind, tv.alerts.get().due_s, clock.now) == ("vacancy", left + 600, left + 600)


def test_a_steady_load_becomes_an_alert_by_the_clock_with_no_reading(tv, writer, clock):
    began = clock.now
    send(writer, lines("tv", began, (1, 100)) + lines("", began, (1, 0), shape="occupancy"))
    while not tv.alerts.exists() and clock.now < began + 700:
        clock.now += 2
        watch.watch()
    assert clock.now == began + 600


def test_a_short_limit_on_a_run_is_watched_too(household, stream, clock):
    iron = Appliance.objects.create(household=household, name="iron", kind="iron", active_min_w=40, max_run_minutes=1)
    stream(30, 0, name="iron")
    began = clock.now + 1
    stream(200, 900, name="iron", until=iron.alerts.exists)
    assert (iron.alerts.get().kind, clock.now + 1) == ("overrun", began + 90)


def test_a_quiet_appliance_is_left_alone_for_minutes_and_then_compacted(tv, stream):
    stream(1200, 1, every_s=30)
    assert 2 <= Appliance.objects.get().profile.revision <= 8
    assert Segment.objects.count() <= 25
    assert Stale.objects.count() <= 25
    assert not Job.objects.exists()


def test_an_alert_stays_open_between_the_reports_of_a_slow_plug(tv, writer, clock):
    chance = random.Random(0)
    for _ in range(14):
        clock.now += chance.choice([200, 400, 700])
        send(writer, lines("tv", clock.now, (1, 300), shape=PLAIN))
    clock.now += 699
    assert [alert["end"] for alert in report(writer)["alerts"]] == [None]
    clock.now += 3 * 3600
    assert report(writer)["alerts"][0]["end"]


def test_a_backlog_waits_for_its_job_while_the_latest_readings_are_judged(tv, writer, clock):
    send(writer, lines("tv", clock.now - 9 * 86_400, (600, 100)) + lines("tv", clock.now - 100, (100, 300)))
    clock.now += 5
    watch.watch()
    assert (tv.alerts.count(), Job.objects.get().state) == (1, "queued")
    work()
    assert (tv.alerts.count(), tv.days.count(), Stale.objects.count()) == (1, 2, 0)


def test_thresholds_are_learned_again_as_history_grows(household, stream):
    stream(600, 1, every_s=60, name="box")
    early = Appliance.objects.get().profile.thresholds["active_min_w"]
    stream(1800, 500, every_s=60, name="box")
    assert Appliance.objects.get().profile.thresholds["active_min_w"] > early


def test_a_plug_that_stops_is_one_alert_until_it_returns(tv, stream, clock):
    stream(30, 1)
    last = clock.now
    for quiet_s, alerts in [(290, 0), (310, 1), (4000, 1)]:
        clock.now = last + quiet_s
        silence.check()
        assert tv.alerts.count() == alerts
    alert = tv.alerts.get()
    assert (alert.kind, alert.cause, alert.ongoing) == ("silent", "silent", True)
    assert wording.headline(alert) == "tv has been silent for 1 h 7 min"
    stream(10, 1)
    alert = tv.alerts.get()
    assert (alert.ongoing, alert.start_s, alert.end_s) == (False, last, last + 4001)


def test_a_sensors_heartbeat_is_missed_but_a_holiday_is_not_silence(household, writer, clock):
    entity = "binary_sensor.x,domain=binary_sensor,entity_id={}_presence"
    beats = []
    for index in range(12):
        clock.now += 60 + index % 2
        beats += lines("radar", clock.now, (1, 0), shape=entity)
    send(writer, beats + lines("hall", clock.now, (1, 0), shape=entity) + lines("tv", clock.now, (1, 0)))
    clock.now += 21 * 86_400
    silence.check()
    assert [alert.channel.name for alert in household.alerts.all()] == ["radar_presence"]


def test_old_history_is_not_a_plug_that_has_stopped(tv, writer, clock):
    send(writer, lines("tv", clock.now - 30 * 86_400, (60, 1)))
    clock.now += 3600
    silence.check()
    assert Feed.objects.exists()
    assert not tv.alerts.exists()


def test_a_wandering_value_that_freezes_is_stuck_and_a_steady_one_is_not(household, writer, clock):
    noise = [(60, 100 + index % 7) for index in range(120)]
    start = clock.now - 9 * 3600
    send(writer, lines("pump", start, *noise, step_s=60, shape=PLAIN))
    report(writer)
    send(writer, lines("pump", start + 7200, (7 * 3600, 104), step_s=60, shape=PLAIN))
    send(writer, lines("router", start, (9 * 3600, 12), step_s=60, shape=PLAIN))
    silence.check()
    alert = household.alerts.get(kind="silent")
    assert (alert.channel.name, alert.cause, alert.start_s, alert.ongoing) == ("pump", "stuck", start + 7200, True)
    send(writer, lines("pump", clock.now, (60, 101), step_s=60, shape=PLAIN))
    silence.check()
    assert not household.alerts.get(kind="silent").ongoing


def test_a_sender_that_is_always_minutes_late_is_judged_at_once_and_needs_no_job(tv, stream, clock):
    stream(5, 100)
    clock.now += 3600
    stream(5, 100)
    work()
    jobs = Job.objects.count()
    stream(600, 300, every_s=300)
    assert (tv.alerts.filter(kind="overload").count(), Job.objects.count()) == (1, jobs)


def test_a_boiling_kettle_ends_a_vacancy_that_a_sensor_claimed_without_holding_up_the_watch(tv, writer, clock):
    start = clock.now
    send(writer, lines("", start, (1, 0), shape="presence,sensor=house"))
    for _ in range(40):
        kettle = 2000 if 700 <= clock.now - start < 800 else 0
        clock.now += 30
        send(writer, lines("tv", clock.now - 30, (30, 100)) + lines("kettle", clock.now - 30, (30, kettle)))
        watch.watch()
        assert not Stale.objects.filter(cause__in=Stale.LEFT_TO_A_JOB).exists()
    assert report(writer)["appliances"][1]["seconds"]["vacancy"] == 0


def test_an_alert_never_lapses_while_its_condition_holds_or_returns_in_time(tv, stream, clock, writer):
    send(writer, lines("", clock.now, (1, 0), shape="occupancy"))
    stream(600, 100, every_s=30)
    for seconds, watts in [(400, 100), (280, 0), (100, 100)]:
        stream(seconds, watts, every_s=10, until=lambda: not tv.alerts.get().ongoing)
        assert tv.alerts.get().ongoing
