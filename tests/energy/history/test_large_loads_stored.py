"""Unnamed loads and alerts from estimates, on a simulated home and the shipped network."""

import time

import numpy as np
import pytest

from energy.alerts.models import Alert
from energy.history.models import SplitDay
from energy.history.runs import runs_of
from energy.history.split import decisions, upkeep
from energy.history.split.channels import shown_estimates
from energy.history.split.naming import name_load
from energy.history.watching import watched
from energy.money.prices import Prices
from energy.money.waste import waste
from energy.presence.plans import add_absence
from energy.reports.report import report
from energy.series.spans import DAY_S
from households.kinds import Kind
from households.roles import Role
from tests.homes import START, store_power
from tests.large_loads import HOUR_S, add, fridge, means, quiet_home


def meter(household, watts, first_day=0, start=START):
    store_power(household, "Mains", means(watts, 30), start + first_day * DAY_S, 30, role=Role.GRID)
    upkeep.split(household)


def showers(days, power_w):
    watts = quiet_home(days)
    for day in range(days):
        add(watts, day, 8, 10, power_w)
    return watts


def loads(household):
    return list(shown_estimates(household).filter(large_load__isnull=False))


def alerts(household):
    return report(household, (START, START + 30 * DAY_S))["alerts"]


def test_a_load_keeps_its_name_through_later_readings_drifting_power_and_rebuilding(household, resident):
    meter(household, showers(3, 7200))
    (load,) = loads(household)
    assert (load.name, load.kind) == ("Unnamed 7.2 kW load, mostly in the morning", "other")
    naming = f"/h/home/estimates/{load.pk}/name/"
    assert naming in resident.get(load.get_absolute_url()).text
    for refused in ({"name": "mains"}, {"name": " "}, {"name": "x" * 500}, {"name": "Shower", "kind": "fridge"}):
        resident.post(naming, {"kind": "other"} | refused)
        assert loads(household)[0].name == load.name
    resident.post(naming, {"name": "Shower", "kind": "water_heater"})
    decisions.reject(load, START + DAY_S + 8 * HOUR_S + 60)

    meter(household, showers(5, 6600), first_day=3)
    SplitDay.objects.all().delete()
    upkeep.split(household)
    assert [(each.pk, each.name, each.kind) for each in loads(household)] == [(load.pk, "Shower", "water_heater")]
    assert [round(run.energy_wh, -2) for run in runs_of(load, START, START + 8 * DAY_S)] == [1200] * 2 + [1100] * 5

    resident.post(naming, {"forget": ""})
    assert [(each.name, each.kind) for each in loads(household)] == [
        ("Unnamed 6.6 kW load, mostly in the morning", "other")
    ]
    decisions.deny(load)
    meter(household, showers(2, 6400), first_day=8)
    assert loads(household) == []


def test_a_named_oven_that_is_left_on_has_one_alert_and_its_waste_counts_once(household, resident):
    watts = quiet_home(7)
    for day in range(6):
        add(watts, day, 17, 44, 4200, 240, 240)
    start, end = add(watts, 6, 9, 484, 4200, 240, 240)
    add_absence(household, START + start + HOUR_S, START + end + HOUR_S)
    meter(household, watts)
    (alert,) = alerts(household)
    assert (alert["appliance"], alert["kind"], alert["estimated"]) == ("Mains", "vacancy", False)

    (load,) = loads(household)
    name_load(load, "Oven", Kind.OVEN)
    upkeep.split(household)
    (alert,) = alerts(household)
    assert (alert["headline"], alert["urgent"]) == ("Oven was probably on for 7 h 4 min with nobody there", False)
    assert alert["estimated"] is True
    wasted = waste(Prices(household), START, START + 7 * DAY_S)
    assert sum(each.energy_wh for each in wasted.values()) == pytest.approx(14_840, rel=0.03)
    resident.post(f"/h/home/alerts/{alert['id']}/", {"action": "normal"})
    assert "estimated from your meter" in resident.get(f"/h/home/alerts/{alert['id']}/").text

    decisions.reject(load, START + start + 60)
    upkeep.split(household)
    assert [each["appliance"] for each in alerts(household)] == ["Mains"]


def stopping(days):
    """A fridge that stops for the last ten hours."""
    return fridge(days) * (np.arange(days * DAY_S) < days * DAY_S - 10 * HOUR_S)


def test_a_fridge_that_stops_has_an_alert_that_outlives_rebuilding_and_goes_if_there_is_no_fridge(household):
    watts = quiet_home(4) + stopping(4)
    meter(household, watts[: 3 * DAY_S + 16 * HOUR_S])
    assert alerts(household) == []
    meter(household, watts[3 * DAY_S :], first_day=3)
    (alert,) = alerts(household)
    assert alert["headline"].startswith("Your fridge probably stopped cooling for 10 h")
    SplitDay.objects.all().delete()
    upkeep.split(household)
    assert alerts(household) == [alert]

    channel = shown_estimates(household).get(kind=Kind.FRIDGE)
    decisions.deny(channel)
    assert alerts(household) == []
    decisions.undo_denial(channel)
    upkeep.split(household)
    assert alerts(household) == [alert]


def test_a_fridge_that_is_put_on_a_plug_has_not_stopped(household):
    plugged_w = (fridge(4) - stopping(4))[-10 * HOUR_S :]
    store_power(household, "Kitchen", means(plugged_w, 30), START + 4 * DAY_S - 10 * HOUR_S, 30)
    meter(household, quiet_home(4) + fridge(4))
    assert shown_estimates(household).filter(kind=Kind.FRIDGE)
    assert alerts(household) == []


def test_an_alert_from_a_live_meter_goes_on(household):
    start = (int(time.time()) - 600) // 30 * 30 - 4 * DAY_S
    store_power(household, "Mains", means(quiet_home(4) + stopping(4), 30), start, 30, role=Role.GRID)
    household.sources.update(live=True)
    upkeep.split(household)
    alert = Alert.objects.get(kind=Alert.Kind.STOPPED)
    assert (alert.ongoing, alert.paused) == (True, False)


def test_a_fridge_that_stops_beside_a_plug_is_found_but_not_a_frozen_meter_beside_one(household):
    lamp_w = np.arange(5 * DAY_S) // 1200 % 2 * 9.0
    watts = np.append(quiet_home(4) + stopping(4), np.zeros(DAY_S)) + lamp_w
    watts[4 * DAY_S :] = quiet_home(1) + fridge(1) + lamp_w[:DAY_S]
    watts[-14 * HOUR_S :] = 400
    store_power(household, "Lamp", means(lamp_w, 30), step_s=30)
    meter(household, watts)
    assert [each["start"][:10] for each in alerts(household) if "probably" in each["headline"]] == ["2026-03-05"]


def test_a_program_can_name_a_load_and_change_nothing_else_of_it(household, writer):
    meter(household, showers(3, 7200))
    url = f"/api/v1/households/home/appliances/{loads(household)[0].pk}/"
    changes = ({"name": "Shower", "kind": "water_heater"}, {"kind": "kettle"}, {"room": "Attic"})
    assert [writer.patch(url, each, content_type="application/json").status_code for each in changes] == [200, 400, 400]
    assert [(each.name, each.kind) for each in loads(household)] == [("Shower", "water_heater")]


def test_what_was_checked_says_on_which_days_the_fridge_was_watched(household, resident):
    def said(first_day, days):
        watch = watched(household, START + first_day * DAY_S, START + (first_day + days) * DAY_S)
        return any("fridge" in each for each in watch.checked), [gap for gap in watch.gaps if "fridge" in gap.what]

    meter(household, quiet_home(1))
    checked, (gap,) = said(0, 1)
    assert (checked, gap.why) == (False, "No fridge has been found in the meter's readings.")
    meter(household, quiet_home(4) + fridge(4))
    checked, (gap,) = said(0, 2)
    assert (checked, gap.what) == (False, "A fridge that stops or never rests")
    assert said(2, 2) == (True, [])
    channel = shown_estimates(household).get(kind=Kind.FRIDGE)
    for url in (channel.get_absolute_url(), "/h/home/?period=all"):
        assert "A fridge that stops or never rests (2 days)" in resident.get(url).text
    decisions.deny(channel)
    assert said(0, 4) == (False, [])


@pytest.mark.parametrize("step_s", [300, 3600])
def test_a_slow_plug_wins_over_estimates_and_the_parts_stay_within_the_meter(household, resident, step_s):
    plug_w = showers(3, 7200) - quiet_home(3)
    store_power(household, "Boiler", means(np.roll(plug_w, 100), step_s), step_s=step_s)
    meter(household, quiet_home(3) + fridge(3) + np.roll(plug_w, 100))
    assert loads(household) == []
    usage = resident.get("/h/home/?period=all").context["usage"]
    used_wh = {share.appliance.kind: share.energy_wh for share in usage.appliances if share.appliance.estimated}
    assert used_wh[Kind.FRIDGE] == pytest.approx(fridge(3).sum() / HOUR_S, rel=0.3)
    assert usage.always_on_wh + usage.unexplained_wh == pytest.approx(quiet_home(3).sum() / HOUR_S, rel=0.1)


def test_the_always_on_load_is_shown_on_a_short_first_day(household, resident):
    meter(household, (quiet_home(1) + fridge(1))[: 10 * HOUR_S])
    assert resident.get("/h/home/?period=all").context["usage"].always_on_wh == pytest.approx(1400, rel=0.1)
