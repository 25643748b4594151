from zoneinfo import ZoneInfo

import numpy as np
import pytest

from energy.alerts.models import Alert
from energy.dashboard.calendar import divided
from energy.dashboard.usage import usage
from energy.money.models import Billing
from households.roles import Flow, Role
from households.times import parse_second
from tests.homes import START, import_text, plain_file, store_power, work

DAY = 86_400


def wasted_wh(household, start, end):
    return {share.appliance.pk: share.wasted_wh for share in usage(household, start, end).appliances}


def test_an_empty_household_is_told_what_to_do(resident):
    for page in ("", "alerts/", "thresholds/"):
        assert "Upload a file" in resident.get(f"/h/home/{page}").text


def test_old_readings_show_without_choosing_a_period(resident, tv):
    used = resident.get("/h/home/").context["usage"]
    assert used.total_wh == pytest.approx((6600 + 7080 * 100 + 120 * 300) / 3600)
    assert used.appliances[0].coverage == pytest.approx(13_800 / 14_400)


def test_an_overload_within_a_vacancy_is_wasted_once(household, tv):
    assert sorted(Alert.objects.values_list("kind", flat=True)) == ["overload", "vacancy"]
    assert wasted_wh(household, START, START + DAY) == {tv.pk: pytest.approx((5280 * 100 + 120 * 300) / 3600, 1e-4)}


def test_waste_stops_at_the_end_of_the_period(household, tv):
    assert wasted_wh(household, START, START + 6300) == {tv.pk: pytest.approx(25, 1e-4)}


def test_what_is_called_normal_is_not_waste(household, tv):
    Alert.objects.filter(kind="vacancy").update(normal=True)
    assert wasted_wh(household, START, START + DAY) == {tv.pk: pytest.approx(10)}


def test_costs_show_only_with_a_tariff(resident, household, tv):
    assert resident.get("/h/home/").context["usage"].wasted_cost is None
    Billing.objects.create(household=household, currency="EUR")
    household.tariffs.create(starts_on="2026-01-01", price_per_kwh=3)
    page = resident.get("/h/home/").text
    assert "€0.63" in page
    assert "about €0.47" in page


def test_a_meter_is_not_added_to_its_circuits_and_export_is_apart(household):
    import_text(household, plain_file(step_s=60, mains=[(7200, 500), (3600, -200)], fridge=[(10_800, 100)]))
    used = usage(household, START, START + 10_800)
    assert (used.total_wh, used.unexplained_wh, used.export_wh) == pytest.approx((1000, 700, 200))
    assert [share.appliance.name for share in used.appliances] == ["fridge"]


def test_appliances_are_taken_off_only_while_the_meter_was_reading(household):
    import_text(household, plain_file(step_s=60, fridge=[(2 * DAY, 100)]))
    import_text(household, plain_file(step_s=60, mains=[(DAY, 300)]), "mains.csv")
    used = usage(household, START, START + 2 * DAY)
    assert used.unexplained_wh == pytest.approx(4800)
    assert used.bars[-1].energy_wh == 100


def test_days_without_readings_are_not_shown_as_zero(resident, tv):
    page = resident.get("/h/home/?first=2020-01-01&last=2020-01-05")
    assert "No readings on these days" in page.text
    assert "0 Wh" not in page.text.split("<h2>Energy</h2>")[1]


def test_urgent_alerts_come_before_newer_ones(resident, tv):
    Alert.objects.filter(kind="vacancy").update(urgent=True)
    assert [alert.kind for alert in resident.get("/h/home/").context["alerts"]] == ["vacancy", "overload"]


@pytest.mark.parametrize("query", ["period=soon", "first=x", "last=9999-12-31"])
def test_a_period_that_makes_no_sense_is_refused(resident, tv, query):
    assert resident.get(f"/h/home/?{query}").status_code == 400


def test_the_day_that_the_clocks_change_is_one_bar():
    zone = ZoneInfo("Europe/Berlin")
    unit, edges = divided(parse_second("2026-03-28", zone), parse_second("2026-03-31", zone), zone)
    assert (unit, (np.diff(edges) / 3600).tolist()) == ("day", [24, 23, 24])


def test_a_day_without_a_price_leaves_the_cost_of_the_rest(resident, household):
    import_text(household, plain_file(step_s=3600, mains=[(2 * DAY, 1000)]))
    Billing.objects.create(household=household, currency="EUR")
    household.tariffs.create(starts_on="2026-03-03", price_per_kwh=0.5)
    page = resident.get("/h/home/").text
    assert "€12.00" in page
    assert "24.0 kWh has no price" in page


def test_the_overview_opens_on_what_was_uploaded_and_its_month_is_a_calendar_month(resident, household):
    import_text(household, plain_file(START - 40 * DAY, 3600, mains=[(45 * DAY, 1000)]))
    assert resident.get("/h/home/").context["usage"].total_wh == 45 * 24_000
    march = resident.get("/h/home/?period=month")
    assert march.context["usage"].total_wh == 6 * 24_000
    assert "?first=2026-02-01&amp;last=2026-02-28" in march.text


def test_the_overview_of_fresh_history_counts_the_live_readings_of_its_last_day(resident, writer, household):
    import_text(household, plain_file(START, 60, tv=[(3600, 100)]))
    later = {"appliance": "tv", "time": START + 3600, "step_s": 10, "power_w": [100] * 360}
    writer.post("/api/v1/households/home/readings/", {"readings": [later]}, "application/json")
    work()
    assert resident.get("/h/home/").context["usage"].total_wh == pytest.approx(200, abs=2)


def test_a_meter_and_its_export_are_one_row(household):
    store_power(household, "in", [500, 0], step_s=3600, role=Role.GRID, flow=Flow.DRAWS)
    store_power(household, "out", [0, 200], step_s=3600, role=Role.GRID, flow=Flow.FEEDS)
    (meter,) = usage(household, START, START + 7200).meters
    assert (meter.channel.name, meter.energy_wh, meter.export_wh) == ("in", 500, 200)
