"""Readings that come in order add no rows, and are never missed for that."""

from energy.alerts.models import Alert
from energy.history import deriving, refresh
from energy.live import silence
from energy.series.models import Segment, Stale
from energy.site.clock import Clock
from households.models import Appliance
from tests.feeds import lines, report, send


def sends(writer, clock, seconds, watts=3600):
    for _ in range(seconds // 5):
        clock.now += 5
        send(writer, lines("heater", clock.now - 5, (5, watts)))


def test_a_plugs_readings_share_a_few_rows_and_all_count(writer, clock):
    sends(writer, clock, 200)
    assert max(Segment.objects.count(), Stale.objects.count()) <= 3
    assert report(writer)["appliances"][0]["energy_wh"] == 200
    sends(writer, clock, 10)
    assert report(writer)["appliances"][0]["energy_wh"] == 210


def test_readings_that_come_during_a_refresh_are_taken_in_by_the_next(writer, clock, monkeypatch):
    sends(writer, clock, 200)
    report(writer)
    sends(writer, clock, 10)
    relabel = deriving._relabel

    def overtaken(*arguments):
        monkeypatch.setattr(deriving, "_relabel", relabel)
        rows = relabel(*arguments)
        sends(writer, clock, 5)
        return rows

    monkeypatch.setattr(deriving, "_relabel", overtaken)
    assert report(writer)["appliances"][0]["energy_wh"] == 210
    assert report(writer)["appliances"][0]["energy_wh"] == 215


def test_a_plug_deleted_during_a_refresh_does_not_hold_up_those_written_with_it(writer, clock, monkeypatch):
    def all_send():
        clock.now += 5
        for name in ("heater", "kettle", "oven"):
            send(writer, lines(name, clock.now - 5, (5, 3600)))

    def deleted_meanwhile(appliance, *rest):
        draft = deriving.draft_of(appliance, *rest)
        Appliance.objects.filter(pk=appliance.pk, name="kettle").delete()
        return draft

    all_send()
    report(writer)
    all_send()
    monkeypatch.setattr(refresh, "draft_of", deleted_meanwhile)
    assert {each["name"]: each["energy_wh"] for each in report(writer)["appliances"]} == {"heater": 10, "oven": 10}


def test_a_step_forward_gives_senders_their_grace_again(writer, clock, monkeypatch):
    monkeypatch.setattr(silence, "_started_s", 0)
    watched = Clock()
    watched.follow()
    sends(writer, clock, 300)
    clock.now += 3 * 3600
    watched.follow()
    silence.check()
    assert not Alert.objects.exists()
    clock.now += 3600
    silence.check()
    assert Alert.objects.get().kind == "silent"
