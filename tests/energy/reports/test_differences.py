from datetime import UTC, date, datetime

import numpy as np
import pytest

from energy.alerts.models import Alert
from energy.money.prices import Prices
from energy.reports.difference import periods
from energy.reports.difference.parts import Cause, Part, Share, rounded, split
from energy.reports.report import report
from energy.series.spans import DAY_S
from households.roles import Flow, Role
from tests.energy.money.test_costs import tariff
from tests.homes import store_power

APRIL, MAY, JUNE, JULY = (int(datetime(2026, month, 1, tzinfo=UTC).timestamp()) for month in (4, 5, 6, 7))
HOURS = (JUNE - APRIL) // 3600
IN_MAY, CLOCK = np.arange(HOURS) >= 30 * 24, np.arange(HOURS) % 24


def store(household, name, watts, role=Role.GRID, start=APRIL, **more):
    return store_power(household, name, watts, start, 3600, role=role, **more)


def parts(household, key="cost"):
    """Of May against April, which must add up."""
    body = report(household, (MAY, JUNE))
    found, april = body["differences"]["previous"], report(household, (APRIL, MAY))["total"]
    assert sum(part["energy_wh"] for part in found["parts"]) == found["energy_wh"]
    assert found["energy_wh"] == pytest.approx(body["total"]["energy_wh"] - april["energy_wh"], abs=10)
    if key == "cost":
        assert sum(round(100 * part["cost"]) for part in found["parts"]) == round(100 * found["cost"])
        assert found["cost"] == pytest.approx(body["total"]["to_pay"] - april["to_pay"])
    return {part["name"] or part["kind"]: part[key] for part in found["parts"] if part[key]}


def test_the_parts_of_any_two_periods_add_up_to_their_difference():
    random = np.random.default_rng(1)

    def shares():
        length_s, found = random.uniform(1, 100), {}
        for cause in (Cause.ALWAYS_ON, Cause.ALERTS, Cause.REST, Cause.SOLAR, Cause.EXPORT):
            read_s, priced_s = length_s * np.cumprod(random.choice([0, 1, 1, random.random()], 2))
            energy_wh = random.choice([0, random.uniform(-1e4, 1e5)]) * bool(priced_s)
            found[Part(cause)] = Share(energy_wh * random.uniform(-0.1, 1), energy_wh, length_s, read_s, priced_s)
        return found

    for _ in range(500):
        before, now = shares(), shares()
        difference = sum(now[part].cost - before[part].cost for part in now)
        changes = split(before, now)
        assert sum(changes.values()) == pytest.approx(difference, abs=1e-4)
        whole = rounded(changes, round(difference))
        assert sum(whole.values()) == round(difference)
        assert all(abs(whole[part] - change) <= 1 for part, change in changes.items())


@pytest.mark.parametrize("seed", range(4))
def test_the_parts_add_up_in_homes_with_gaps_plugs_solar_and_changing_tariffs(household, seed):
    random = np.random.default_rng(seed)

    def gappy(watts):
        first = random.integers(1, HOURS - 200)
        return np.where(np.isin(np.arange(HOURS), range(first, first + random.integers(100))), np.nan, watts)

    tariff(household, 0.3, date(2026, 4, random.integers(1, 9)), night=-0.05, standing=0.37)
    later = tariff(household, round(random.uniform(0.1, 0.5), 4), date(2026, 5, 10), standing=0.61)
    later.tiers.create(above_kwh=200, price_per_kwh=0.6)
    household.tariffs.update(export_price_per_kwh=0.07)
    plug = random.choice([0, 900], HOURS, p=[0.9, 0.1])
    sun = seed % 2 * random.uniform(0, 2000, HOURS) * (abs(CLOCK - 12) < 4)
    if seed:
        store(household, "meter", gappy(random.uniform(100, 900, HOURS) + plug - sun))
    if seed % 2:
        store(household, "panels", gappy(-sun), Role.SOLAR)
    store(household, "dryer", gappy(plug), Role.APPLIANCE)
    assert {"days", "price", "dryer", "standing_charge"} <= parts(household).keys()


def test_each_cause_gets_its_own_amount(household):
    tariff(household, 0.2, standing=0.5)
    tariff(household, 0.3, date(2026, 5, 1), standing=0.6)
    dryer = 1000 * (CLOCK == 9) * (1 + IN_MAY)
    store(household, "meter", 200 + 100 * IN_MAY + dryer + 500 * (CLOCK == 20) * IN_MAY)
    store(household, "dryer", dryer, Role.APPLIANCE)
    Alert.objects.all().delete()
    assert parts(household) == pytest.approx(
        {
            "days": 5.8 * 0.2 + 0.5,
            "price": 31 * 5.8 * 0.1,
            "always_on": 31 * 2.4 * 0.3,
            "dryer": 31 * 0.3,
            "evening": 31 * 0.5 * 0.3,
            "standing_charge": 31 * 0.1,
        },
        abs=0.01,
    )


def test_a_bill_five_times_aprils_is_explained_by_the_heater_that_was_left_on(household, resident):
    tariff(household, 0.3)
    store(household, "meter", 170 + 2000 * ((np.arange(HOURS) // 24 - 40) // 10 == 0))
    assert parts(household) == pytest.approx({"alerts": 480 * 0.3, "days": 24 * 0.17 * 0.3}, abs=0.02)
    page = resident.get("/h/home/bills/").text
    assert "The largest part: Alerts" in page
    assert "unusual loads used 480 kWh" in page


def test_missing_readings_and_unpriced_days_are_not_savings(household):
    tariff(household, 0.25, date(2026, 4, 4))
    store(household, "meter", np.where(np.arange(HOURS) // 240 == 4, np.nan, 1000))
    assert parts(household) == {"missing": -60, "unpriced": 18, "days": 6}


def test_evenings_without_readings_are_not_less_evening_use(household):
    watts = 200 + 1000 * (CLOCK >= 18)
    store(household, "meter", np.where(IN_MAY & (CLOCK >= 18) & (np.arange(HOURS) // 24 % 2 == 1), np.nan, watts))
    assert parts(household, "energy_wh") == {"missing": -15 * 7200, "days": 10_800}


def test_a_plug_that_fell_silent_or_is_new_is_not_a_change_in_use(household):
    store(household, "server", np.full(40 * 24, 1000), Role.APPLIANCE)
    store(household, "pump", np.full(31 * 24, 100), Role.APPLIANCE, start=MAY)
    assert parts(household, "energy_wh") == {"missing": -21 * 24_000 + 74_400, "days": 24_000}


def test_a_new_plug_behind_a_meter_is_not_more_use(household):
    store(household, "meter", np.full(HOURS, 1000))
    store(household, "pump", np.full(31 * 24, 100), Role.APPLIANCE, start=MAY)
    assert parts(household, "energy_wh") == {"days": 24_000}


def test_less_sun_is_told_apart_from_more_use(household):
    sun = np.where(IN_MAY, 100, 400) * (CLOCK == 12)
    store(household, "meter", 500 - sun)
    store(household, "panels", -sun, Role.SOLAR)
    assert parts(household, "energy_wh") == {"solar": 31 * 300, "days": 11_600}


def test_a_rise_in_export_is_a_part(household):
    tariff(household, 0.3)
    household.tariffs.update(export_price_per_kwh=0.1)
    store(household, "meter", 500 * (CLOCK != 12), flow=Flow.DRAWS)
    store(household, "export", -1000 * (CLOCK == 12) * (1 + IN_MAY), flow=Flow.FEEDS)
    assert parts(household) == {"export": -3.1, "days": 3.35}


def test_daily_readings_get_bills_but_no_time_of_day(household, resident):
    tariff(household, 0.25)
    store_power(household, "meter", [500] * 30 + [1000] * 31, APRIL, DAY_S, role=Role.GRID)
    assert parts(household) == {"rest": 93, "days": 3}
    assert "Nothing could be checked" in resident.get("/h/home/bills/").text


def test_an_open_bill_is_compared_with_as_many_days_of_the_previous(household):
    store(household, "meter", np.full(40 * 24, 1000))
    found = report(household, (MAY, JUNE))["differences"]
    assert (found["previous"]["before"]["to"][:10], found["previous"]["parts"]) == ("2026-04-11", [])
    assert found["year_before"] is None


def test_earlier_periods_follow_the_bills(household):
    prices = Prices(household)
    assert periods.previous(prices, JUNE, JULY) == (MAY, JUNE)
    assert periods.previous(prices, MAY, JUNE - 3600) == (APRIL, MAY)
    assert periods.previous(prices, MAY + DAY_S, MAY + 8 * DAY_S) == (MAY - 6 * DAY_S, MAY + DAY_S)
    assert periods.year_before(prices, MAY, JULY) == (MAY - 365 * DAY_S, JULY - 365 * DAY_S)
