import time
from itertools import chain

import pytest

from energy.alerts import feedback
from energy.detection.drift import measures
from energy.imports.importing import undo
from energy.notifications import announcing
from energy.notifications.models import Delivery
from energy.series.spans import DAY_S
from households import jobs
from households.times import instant
from tests.feeds import lines, report, send
from tests.homes import START, import_text, plain_file, work


def cycles(days, minutes):
    """A compressor that runs for this long in each two hours."""
    return [(60 * minutes, 100), (7200 - 60 * minutes, 0)] * 12 * days


def fridge(household, first_day, *stretches):
    import_text(household, plain_file(START + first_day * DAY_S, 300, fridge=list(chain(*stretches))))


def test_a_fridge_that_runs_longer_is_one_alert_with_its_start_and_its_cost_a_year(household, writer, admin):
    fridge(household, 0, cycles(24, 30))
    assert not household.alerts.exists()
    writer.put("/api/v1/households/home/billing/", {"currency": "EUR"}, "application/json")
    tariff = {"starts_on": "2020-01-01", "price_per_kwh": "0.30"}
    assert writer.post("/api/v1/households/home/tariffs/", tariff, "application/json").status_code == 201
    fridge(household, 24, cycles(13, 40))
    (alert,) = report(writer)["alerts"]
    assert (alert["kind"], alert["start"], alert["urgent"]) == ("drift", instant(START + 24 * DAY_S).isoformat(), False)
    assert (alert["energy_wh"], alert["yearly_wh"]) == (pytest.approx(2600, rel=0.01), pytest.approx(73_000, rel=0.01))
    assert alert["yearly_cost"] == pytest.approx(21.9, rel=0.01)
    assert alert["headline"] == "fridge used about 33% more to keep cold"
    assert "It need not be a fault" in alert["reason"]
    assert "from 0.60 to 0.80 kWh a day" in alert["reason"]
    assert "more to keep cold" in admin.get(household.alerts.get().channel.appliance.get_absolute_url()).text

    page = f"/h/home/alerts/{alert['id']}/"
    assert admin.get(page).context["timeline"]["drift"]["band_w"] == pytest.approx([22.5, 27.5], rel=0.01)
    assert "as its new level" in admin.post(page, {"action": "normal"}, follow=True).text
    undo(household.sources.latest("pk"))
    work()
    assert not household.alerts.exists()
    fridge(household, 20, cycles(4, 30), cycles(30, 40))
    assert list(household.alerts.values_list("pk", "normal")) == [(alert["id"], True)]


@pytest.mark.parametrize("order", [("fridge", "freezer"), ("freezer", "fridge")])
def test_a_fridge_and_a_freezer_that_rise_together_raise_nothing_whichever_is_uploaded_first(household, order):
    for name, alerts in zip(order, (1, 0), strict=True):
        import_text(household, plain_file(START, 300, **{name: cycles(24, 30) + cycles(13, 40)}))
        assert household.alerts.count() == alerts


def test_a_new_day_reads_no_more_than_the_days_that_it_is_compared_with(household, monkeypatch):
    import_text(household, plain_file(START, 3600, router=[(600 * DAY_S, 10)]))
    measured, standby = [], measures.standby
    monkeypatch.setattr(measures, "standby", lambda day, cells: measured.append(len(day)) or standby(day, cells))
    import_text(household, plain_file(START + 600 * DAY_S, 3600, router=[(DAY_S, 10)]))
    assert 365 < max(measured) < 460


def test_calling_one_rise_normal_does_not_hide_the_next(household):
    def router(first_day, *days_at_watts):
        stretches = [(days * DAY_S, watts) for days, watts in days_at_watts]
        import_text(household, plain_file(START + first_day * DAY_S, 3600, router=stretches))

    router(0, (25, 10), (75, 14), (3, 20))
    feedback.mark_normal(household.alerts.filter(kind="drift"), None)
    router(103, (12, 20))
    found = household.alerts.filter(kind="drift").values_list("limit", "level", "normal")
    assert list(found) == [(14, 20, False), (10, 14, True)]


def test_live_readings_give_the_same_alert_and_announce_it_once(household, writer, resident, monkeypatch):
    household.subscriptions.create(user=resident.user, medium="email")
    today = int(time.time()) // DAY_S * DAY_S

    def live_on(day, *stretches):
        now = day + sum(seconds for seconds, _ in stretches)
        monkeypatch.setattr(time, "time", lambda: now)
        monkeypatch.setattr("django.utils.timezone.now", lambda: instant(now))
        send(writer, lines("fridge", day, *stretches, step_s=300, shape="power,appliance={}"))
        jobs.submit(household, "backlog")
        work()
        found = [alert for alert in report(writer)["alerts"] if alert["kind"] == "drift"]
        announcing.announce_alerts(instant(now))
        return found

    assert not live_on(today, *cycles(24, 30), *cycles(7, 40))
    found = [live_on(today + day * DAY_S, *cycles(1, 40)) for day in range(31, 35)]
    (alert,) = found[-1]
    assert (found[0], alert["start"], alert["end"]) == ([], instant(today + 24 * DAY_S).isoformat(), None)
    assert Delivery.objects.filter(alert_kind="drift").count() == 1
