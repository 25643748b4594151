import numpy as np
import pytest

from energy.alerts import feedback
from energy.alerts.models import Alert
from energy.reports.report import report, table
from energy.reports.text import in_brief, in_full
from energy.series.spans import DAY_S
from households.kinds import Kind
from households.roles import Role
from tests.energy.money.test_costs import tariff
from tests.energy.reports.test_differences import APRIL, CLOCK, HOURS, JUNE, MAY, store
from tests.homes import store_power


def test_an_open_bill_has_a_forecast_that_reaches_a_tier_and_a_closed_one_has_none(household, resident):
    tariff(household, 0.2, standing=0.5).tiers.create(above_kwh=500, price_per_kwh=0.4)
    store(household, "meter", np.full(40 * 24, 1000))
    ahead = report(household, (MAY, JUNE))["forecast"]
    assert (ahead["energy_wh"], ahead["to_pay"], ahead["estimated"]) == (744_000, 213.1, True)
    assert report(household, (APRIL, MAY))["forecast"] is None
    assert all(words in resident.get("/h/home/bills/").text for words in ("Estimate", "about €213.10", "€53.00"))


def test_a_forecast_does_not_repeat_an_alert(household):
    store(household, "meter", 200 + 2000 * (np.arange(40 * 24) // 48 == 17))
    assert report(household, (MAY, JUNE))["forecast"]["energy_wh"] == pytest.approx(744 * 200 + 96_000, rel=0.01)


def test_the_always_on_load_leads_the_savings_and_trifles_are_left_out(household):
    tariff(household, 0.3)
    store(household, "meter", np.full(96, 1759))
    store_power(household, "tv", np.tile([1] * 1380 + [100] * 60, 4), APRIL, kind=Kind.TV)
    [saving] = report(household, (APRIL, MAY))["savings"]
    assert (saving["kind"], saving["yearly_cost"]) == ("always_on", round(1.759 * 8760 * 0.3 / 5, 2))


def test_only_what_consumes_and_counts_has_a_cost_or_advice(household):
    tariff(household, 0.3)
    for role in (Role.GRID, Role.BATTERY, Role.SOLAR, Role.IGNORED, None):
        store(household, f"{role}", np.full(96, -100 if role == Role.SOLAR else 500), role)
    body = report(household, (APRIL, MAY))
    costs = {row["role"]: row["cost"] for row in body["appliances"]}
    assert costs == {"grid": 14.4, "battery": None, "solar": None, "ignored": None, None: None}
    assert {saving["appliance"] for saving in body["savings"]} == {"grid"}
    header, first, *_ = table(body, "appliances")
    assert (header[-2:], first[-1]) == (["role", "estimated"], False)
    assert "waits for a role" in "\n".join(in_full(body))


def test_a_solar_home_sees_generated_self_used_exported_and_earned(household, resident):
    tariff(household, 0.3)
    household.tariffs.update(export_price_per_kwh=0.1)
    store(household, "meter", 500 - 2000 * (CLOCK == 12))
    store(household, "panels", -2000 * (CLOCK == 12), Role.SOLAR)
    page = resident.get("/h/home/bills/").text
    for name, figure in {"Generated": "62.0 kWh", "Self-used": "15.5 kWh", "Exported": "46.5 kWh"}.items():
        assert f"<dt>{name}</dt><dd>{figure}</dd>" in page
    assert "<dt>Earned</dt><dd>€4.65</dd>" in page


@pytest.mark.parametrize(("meter_days", "solar_days"), [(10, 20), (20, 10)])
def test_use_that_is_known_for_part_of_a_period_is_not_given_as_the_whole(household, meter_days, solar_days):
    store(household, "meter", (500 - 2000 * (CLOCK == 12))[: meter_days * 24])
    store(household, "panels", (-2000 * (CLOCK == 12))[: solar_days * 24], Role.SOLAR)
    total = report(household, (APRIL, MAY))["total"]
    assert (total["used_wh"], total["self_used_wh"]) == (None, None)
    assert report(household, (APRIL, APRIL + 9 * DAY_S))["total"]["used_wh"] == 9 * 12_000


def test_the_text_and_the_weekly_message_say_what_was_not_checked(household):
    store_power(household, "meter", [500] * 30, APRIL, DAY_S, role=Role.GRID)
    body = report(household, (MAY - 7 * DAY_S, MAY))
    for lines in (in_full(body), in_brief(body)):
        assert {"Alerts: nothing could be checked.", "Not watched:"} <= set(lines)


def test_the_old_addresses_show_their_period_and_each_alerts_state(household, resident):
    store(household, "meter", 200 + 2000 * (np.arange(HOURS) // 48 == 17))
    feedback.mark_normal(Alert.objects.all(), None)
    for query in (
        "report/?from=2026-05-04&to=2026-05-11",
        "costs/?from=2026-05-04T00:00:00+00:00&to=2026-05-11T00:00:00+00:00",
        "bills/?from=2026-05-04&last=2026-05-10",
    ):
        page = resident.get(f"/h/home/{query}")
        assert "4 to 10 May 2026" in page.text
        assert [alert["state"] for alert in page.context["alerts"]] == ["normal"]
    assert "Nothing that counts" in resident.get("/h/home/bills/?from=1990-01-01&to=1990-02-01").text
    assert "Nothing that counts" in resident.get("/h/home/bills/?from=2100-01-01&to=2100-02-01").text
