from datetime import date

import numpy as np
import pytest

from energy.alerts import feedback, wording
from energy.alerts.models import Alert
from energy.cnn.history import shortfall
from energy.history.jobs import judge_new_meters
from energy.history.meter.absences import unanswered
from energy.history.meter.connection import save_connection
from energy.history.models import Connection, MeterState
from energy.history.periods import recorded
from energy.history.refresh import catch_up, refresh_household
from energy.history.watching import watched
from energy.money.models import Billing, Tariff
from energy.money.prices import Prices
from energy.money.waste import waste
from energy.presence.plans import add_absence, remove_absence
from energy.reports.report import report
from energy.reports.text import in_full
from households.roles import Flow, Role
from tests.homes import import_text, store_power, work
from tests.meter_homes import START, added, at, download, home, sun

pytestmark = pytest.mark.django_db

HEATED = added(home(60), 2000, 40, 9, 48)


def meter(household, watts, name="Meter", role=Role.GRID, step_s=1800, **described):
    return store_power(household, name, watts.ravel(), START, step_s, role=role, **described)


def test_an_import_returns_with_its_alerts_and_a_later_overlapping_one_keeps_them_handled(household):
    import_text(household, download(HEATED[:41]))
    (first,) = Alert.objects.all()
    feedback.acknowledge(Alert.objects.all(), None)
    import_text(household, download(HEATED[30:], day=30), "later.csv")

    (entry,) = report(household, (at(0), at(60)))["alerts"]
    assert (entry["id"], entry["kind"], entry["energy_wh"]) == (first.pk, "unusual", pytest.approx(96_000, rel=0.05))
    assert entry["headline"] == "Your home used about 2,000 W more than usual for 2 days"
    first.refresh_from_db()
    assert first.acknowledged_at
    assert first.channel.appliance.role == Role.GRID
    assert waste(Prices(household), at(0), at(60))[first.channel_id].energy_wh == pytest.approx(first.energy_wh)


def test_three_phases_give_one_alert(household):
    phases = [meter(household, HEATED / 3, f"L{phase}", phase=phase) for phase in (1, 2, 3)]
    (alert,) = Alert.objects.all()
    assert (alert.channel_id, alert.extra_w) == (phases[0].pk, pytest.approx(2000, rel=0.05))


def test_a_load_that_the_sun_supplied_is_found_where_generation_is_known(household):
    used, solar = added(home(200), 1500, 180, 9, 7), 1.5 * sun(200).clip(max=2000) + 2000 * (sun(200) > 0)
    meter(household, used - solar)
    assert not Alert.objects.exists()
    panels = meter(household, -solar, "Panels", Role.SOLAR, flow=Flow.FEEDS)
    assert Alert.objects.get().energy_wh == pytest.approx(10_500, rel=0.15)
    assert "not one" in shortfall(panels)


def test_an_absence_makes_it_a_vacancy_and_removing_that_brings_the_first_alert_back(household):
    meter(household, added(home(70, away=range(50, 60)), 2000, 50, 0, 240))
    unusual = Alert.objects.get(kind="unusual")
    assert unanswered(household) == [(at(50), at(60))]

    absence = add_absence(household, at(50), at(60))
    refresh_household(household)
    alert = Alert.objects.get()
    assert (alert.kind, alert.energy_wh) == ("vacancy", pytest.approx(480_000, rel=0.03))
    assert unanswered(household) == []
    remove_absence(absence)
    refresh_household(household)
    assert Alert.objects.get().pk == unusual.pk


def test_calling_one_normal_quietens_its_like_until_it_is_reopened(household):
    meter(household, added(added(added(home(120), 900, 30, 9, 24), 950, 65, 14, 20), 3000, 100, 9, 24))
    larger, alike, first = Alert.objects.all()
    feedback.mark_normal(Alert.objects.filter(pk=first.pk), None)
    catch_up(household)
    assert list(Alert.objects.all()) == [larger, first]
    feedback.reopen(Alert.objects.filter(pk=first.pk))
    catch_up(household)
    assert list(Alert.objects.all()) == [larger, alike, first]


def test_what_a_plugs_alert_explains_is_not_raised_twice(household):
    meter(household, HEATED)
    plug = store_power(household, "Heater", np.repeat((HEATED - home(60))[39:43].ravel(), 30), at(39))
    plug.max_run_minutes = 720
    plug.save()
    refresh_household(household)
    assert list(Alert.objects.values_list("channel_id", "kind")) == [(plug.pk, "overrun")]
    plug.delete()
    catch_up(household)
    assert Alert.objects.get().kind == "unusual"


def test_a_channel_that_is_no_longer_the_meter_loses_the_homes_alerts(household):
    channel = meter(household, HEATED)
    channel.role = Role.IGNORED
    channel.save()
    refresh_household(household)
    assert not Alert.objects.exists()


def test_a_drift_says_since_when_and_what_it_comes_to_in_a_year(household, reader):
    meter(household, added(home(120), 50, 60, 0, 60 * 24))
    alert = Alert.objects.get(kind="drift")
    assert alert.yearly_wh == pytest.approx(438_000, rel=0.1)
    assert "Since about 1 March 2024" in wording.reason(alert)

    Billing.objects.create(household=household, currency="EUR")
    Tariff.objects.create(household=household, starts_on=date(2024, 1, 1), price_per_kwh="0.25")
    body = report(household, (at(0), at(120)))
    for entry in *body["alerts"], *reader.get("/api/v1/households/home/alerts/").json()["results"]:
        assert entry["yearly_cost"] == pytest.approx(0.25 * alert.yearly_wh / 1000, abs=0.01)
    assert f"about €{entry['yearly_cost']:.2f} a year" in "".join(in_full(body))


@pytest.mark.parametrize("phases", [[None], [1, 2, 3]])
@pytest.mark.parametrize("limit", [{"contracted_kw": 9}, {"fuse_a": 13, "phases": 3}])
def test_there_is_an_overload_only_near_a_limit_that_an_admin_gave(household, phases, limit):
    watts = added(home(10), 9000, 8, 2, 1)
    for phase in phases:
        meter(
            household,
            watts / len(phases) if phase in (None, 1) or "contracted_kw" in limit else home(10),
            f"L{phase}",
            phase=phase,
        )
    assert not Alert.objects.exists()
    save_connection(Connection(household=household, **limit), by="admin")
    refresh_household(household)
    alert = Alert.objects.get()
    assert (alert.kind, alert.start_s, alert.end_s) == ("overload", at(8, 2), at(8, 3))
    assert "near the limit of your supply" in wording.headline(alert)


def test_daily_readings_get_no_alerts_and_say_so(household):
    meter(household, HEATED.mean(axis=1), step_s=86_400)
    watch = watched(household, at(0), at(60))
    assert (watch.checked, Alert.objects.count()) == ([], 0)
    assert "cannot give these alerts" in watch.gaps[0].why


@pytest.mark.parametrize(("stamp", "months"), [("start", ["01", "02", "03"]), ("end", ["02", "03", "04"])])
def test_monthly_readings_each_cover_a_calendar_month(household, stamp, months):
    rows = "".join(f"2024-{month}-01,300\n" for month in months)
    import_text(household, "Date,Usage (kWh)\n" + rows, timezone="Europe/London", stamp=stamp)
    assert recorded(household) == (at(0), at(91, -1))


def test_what_was_not_watched_is_named(household):
    meter(household, home(20))
    watch = watched(household, at(0), at(30))
    assert len(watch.checked) == 1
    assert {gap.what for gap in watch.gaps} >= {
        "The home as a whole (10 days)",
        "Loads left on (7 days)",
        "A rise in the always-on load",
        "Use while the home was empty",
        "Single appliances",
    }
    assert watched(household, at(0), at(5)).checked == []


def test_a_meter_of_an_earlier_version_gets_its_alerts_with_nobody_asking(household):
    meter(household, HEATED)
    Alert.objects.all().delete()
    MeterState.objects.all().delete()
    judge_new_meters()
    work()
    assert Alert.objects.get().kind == "unusual"
