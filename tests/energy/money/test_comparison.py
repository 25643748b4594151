import pytest

from energy.money.models import Billing
from energy.series.spans import DAY_S
from tests.energy.money.test_costs import HOUR, tariff, whole
from tests.energy.money.test_market import plain
from tests.homes import START, import_text, plain_file

NIGHT = {"rates-TOTAL_FORMS": 1, "rates-INITIAL_FORMS": 0, "rates-0-days": "all", "rates-0-price_per_kwh": 0.1}
NIGHT |= {"rates-0-start": "00:00", "rates-0-end": "06:00"}


def offer(client, name, **terms):
    assert client.post("/h/home/tariffs/candidates/new/", {"name": name, **terms}).status_code == 302


def ranking(client):
    found = client.get("/h/home/tariffs/compare/").context["comparison"]
    return [(str(each.candidate or "own"), round(each.total, 2)) for each in found.ranked]


def test_a_resident_ranks_tariffs_on_the_last_year_without_changing_the_real_one(household, resident):
    tariff(household, 0.3, standing=0.1)
    day = [(6 * HOUR, 1000), (6 * HOUR, -500), (12 * HOUR, 0)]
    import_text(household, plain_file(START - 370 * DAY_S, HOUR, mains=[(5 * DAY_S, 5000), *day * 365]))
    before = whole(household)
    offer(resident, "dear standing", price_per_kwh=0.2, standing_per_day=1)
    offer(resident, "night", price_per_kwh=0.5, **NIGHT)
    offer(resident, "export", price_per_kwh=0.3, export_price_per_kwh=0.1)
    daily = {"night": 0.6, "export": 1.8 - 0.3, "own": 1.8 + 0.1, "dear standing": 1.2 + 1}
    assert ranking(resident) == [(name, pytest.approx(365 * cost)) for name, cost in daily.items()]
    assert "notice warning" not in resident.get("/h/home/tariffs/compare/").text
    assert whole(household) == before


def test_few_days_and_daily_readings_are_said_to_limit_the_answer(household, resident):
    import_text(household, plain_file(START, DAY_S, mains=[(20 * DAY_S, 500)]))
    offer(resident, "night", price_per_kwh=0.3, **NIGHT)
    page = resident.get("/h/home/tariffs/compare/").text
    assert "rests on 20 days" in page
    assert "too coarse" in page
    assert not Billing.objects.exists()


def test_a_gap_in_market_prices_does_not_make_a_tariff_look_cheap(household, resident, prices):
    tariff(household, 0.3)
    import_text(household, plain_file(START, HOUR, mains=[(3 * DAY_S, 1000)]))
    offer(resident, "spot", follows_market="on", markup=0.05)
    assert "spot is not ranked" in resident.get("/h/home/tariffs/compare/").text
    prices(plain([0.3] * 48), "--compare-only")
    assert ranking(resident) == [("own", 14.4), ("spot", 16.8)]
