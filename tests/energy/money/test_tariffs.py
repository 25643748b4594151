"""Seasons, tiers, export, days without a price, and prices that cannot be meant."""

from datetime import date, time

import pytest

from energy.money.prices import Prices
from energy.series.spans import DAY_S
from households.models import Appliance
from households.times import parse_second
from tests.energy.money.test_costs import HOUR, tariff, whole
from tests.homes import START, import_text, plain_file

API = "/api/v1/households/home"
FLAT = {"currency": "EUR", "billing_day": 1, "starts_on": "2026-03-01", "price_per_kwh": "0.3"}


def steady(household, first, days, watts=1000):
    import_text(household, plain_file(parse_second(first, household.zone), HOUR, mains=[(days * DAY_S, watts)]))


def test_a_season_may_run_over_the_new_year_and_starts_at_local_midnight(household):
    household.timezone = "Asia/Kolkata"
    household.save()
    tariff(household, 0.2).seasons.create(first_month=11, last_month=3, price_per_kwh=0.4)
    steady(household, "2026-03-30", 3)
    assert whole(household)["total"]["cost"] == pytest.approx(48 * 0.4 + 24 * 0.2)


def test_hours_may_have_their_price_in_some_months_only(household):
    tariff(household, 0.2).rates.create(start=time(16), end=time(19), first_month=4, last_month=4, price_per_kwh=0.5)
    steady(household, "2026-03-31", 2)
    assert whole(household)["total"]["cost"] == pytest.approx(45 * 0.2 + 3 * 0.5)


def test_tiers_count_from_the_start_of_each_bill(household):
    made = tariff(household, 0.1, billing_day=15)
    made.tiers.create(above_kwh=100, price_per_kwh=0.4)
    made.tiers.create(above_kwh=50, price_per_kwh=0.2)
    steady(household, "2026-03-10", 8, 1100)  # 132 kWh on one bill, and 79.2 on the next
    assert whole(household)["total"]["cost"] == pytest.approx((5 + 10 + 32 * 0.4) + (5 + 29.2 * 0.2))
    last_day = (parse_second(day, household.zone) for day in ("2026-03-14", "2026-03-15"))
    assert Prices(household).charges(list(Appliance.objects.all()), *last_day).drawn.cost == pytest.approx(26.4 * 0.4)


def test_days_before_the_first_tariff_leave_the_rest_priced(household):
    steady(household, "2026-03-02", 3)
    tariff(household, 0.5, date(2026, 3, 3), standing=1)
    total = whole(household)["total"]
    assert (total["cost"], total["priced_cost"], total["unpriced_wh"]) == (None, 24, 24_000)
    charges = Prices(household).charges(list(Appliance.objects.all()), START, START + 3 * DAY_S)
    assert (charges.to_pay, list(charges.unpriced)) == (26, [(START, START + DAY_S)])


def test_export_earns_apart_from_the_cost(household):
    made = tariff(household, 0.3)
    import_text(household, plain_file(START, 60, mains=[(HOUR, 1000), (HOUR, -2000)]))
    assert (whole(household)["total"]["export_wh"], whole(household)["total"]["earned"]) == (2000, None)
    made.export_price_per_kwh = 0.08
    made.save()
    assert {"cost": 0.3, "earned": 0.16}.items() <= whole(household)["total"].items()


def test_a_solar_home_sees_what_it_generated_used_and_exported(household):
    tariff(household, 0.3, night=0.1)
    noon = START + 6 * HOUR
    import_text(household, plain_file(noon, 60, mains=[(HOUR, 500), (HOUR, -2000)]))
    import_text(household, plain_file(noon, 60, panels=[(HOUR, 0), (HOUR, -2500)]))
    Appliance.objects.filter(name="panels").update(role="solar")
    expected = {"energy_wh": 500, "export_wh": 2000, "solar_wh": 2500, "self_used_wh": 500, "used_wh": 1000}
    assert expected.items() <= whole(household)["total"].items()


def test_an_implausible_price_is_asked_about_on_the_page_until_that_price_is_confirmed(household, admin):
    asked = admin.post("/h/home/tariffs/new/", FLAT | {"price_per_kwh": 28}).context["forms"].questions
    assert asked == ["Is a kWh really €28.00, and not €0.28?"]
    admin.post("/h/home/tariffs/new/", FLAT | {"price_per_kwh": 280, "confirm": asked})
    assert not household.tariffs.exists()
    admin.post("/h/home/tariffs/new/", FLAT | {"price_per_kwh": 28, "confirm": asked})
    assert household.tariffs.get().price_per_kwh == 28


@pytest.mark.parametrize(
    ("currency", "terms", "status"),
    [
        ("EUR", {"price_per_kwh": 28}, 400),
        ("EUR", {"price_per_kwh": 28, "confirm": True}, 201),
        ("JPY", {"price_per_kwh": 28}, 201),
        ("JPY", {"price_per_kwh": 0.28}, 400),
        ("GBP", {"price_per_kwh": 0.28, "standing_per_day": 53}, 400),
        ("GBP", {"price_per_kwh": 0.28, "tiers": [{"above_kwh": 100, "price_per_kwh": 31}]}, 400),
        ("MNT", {"price_per_kwh": 256}, 201),
    ],
)
def test_the_api_asks_about_a_price_that_is_implausible_for_its_currency(writer, currency, terms, status):
    writer.put(f"{API}/billing/", {"currency": currency}, "application/json")
    response = writer.post(f"{API}/tariffs/", {"starts_on": "2026-01-01", **terms}, "application/json")
    assert (response.status_code, response.json().get("option")) == (status, "confirm" if status == 400 else None)


def test_a_market_tariff_is_entered_with_its_markup_and_keeps_it_when_saved_again(household, admin):
    market = FLAT | {"price_per_kwh": "", "markup": "0.02", "vat_percent": "19"}
    assert "follows_market" in admin.post("/h/home/tariffs/new/", market | FLAT).context["forms"].form.errors
    assert admin.post("/h/home/tariffs/new/?market", market | {"follows_market": "on"}).url.endswith("/market/")
    form = admin.get(f"/h/home/tariffs/{household.tariffs.get().pk}/").context["forms"].form
    assert [form[name].value() for name in ("markup", "vat_percent", "follows_market")] == ["0.02", "19", True]
