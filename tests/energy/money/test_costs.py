from datetime import date, time

import pytest

from energy.history.periods import recorded
from energy.money.models import Billing
from energy.money.prices import Prices
from energy.money.totals import bill_period
from energy.reports.report import report
from energy.series.spans import DAY_S
from households.times import instant, parse_second
from tests.homes import START, import_text, plain_file

HOUR = 3600


def tariff(household, price, starts_on=date(2026, 1, 1), night=None, standing=0, billing_day=1):
    Billing.objects.get_or_create(household=household, currency="EUR", billing_day=billing_day)
    made = household.tariffs.create(starts_on=starts_on, price_per_kwh=price, standing_per_day=standing)
    if night is not None:
        made.rates.create(start=time(23), end=time(7), price_per_kwh=night)
    return made


def whole(household):
    return report(household, recorded(household))


def test_with_no_tariff_there_is_energy_and_no_price(household):
    import_text(household, plain_file(tv=[(HOUR, 100)], occupied=[(HOUR, 0)]))
    body = whole(household)
    assert body["total"]["energy_wh"] == 100
    assert [body["currency"], body["total"]["cost"], body["appliances"][0]["cost"], body["alerts"][0]["cost"]] == [
        None
    ] * 4


def test_night_hours_follow_the_clock_on_the_day_that_it_changes(household):
    household.timezone = "Europe/Berlin"
    household.save()
    tariff(household, 0.3, night=0.1, standing=0.5)
    import_text(household, plain_file(parse_second("2026-10-25", household.zone), 60, pump=[(25 * HOUR, 1000)]))
    total = whole(household)["total"]
    assert (total["cost"], total["standing_charge"]) == (pytest.approx(9 * 0.1 + 16 * 0.3), 0.5)


def test_a_weekend_rate_starts_on_saturday(household):
    tariff(household, 0.3).rates.create(days="weekends", start=time(0), end=time(0), price_per_kwh=0)
    edges, prices = Prices(household).between(START, START + 8 * DAY_S)
    assert (((edges - START) // DAY_S).tolist(), prices.tolist()) == ([0, 5, 7, 8], [0.3, 0, 0.3])


def test_each_tariff_prices_its_own_days_and_earlier_days_have_no_price(household):
    import_text(household, plain_file(START, 60, pump=[(2 * DAY_S, 1000)]))
    tariff(household, 0.5, date(2026, 3, 3))
    assert whole(household)["appliances"][0]["cost"] is None
    tariff(household, 0.25, date(2026, 3, 2))
    assert whole(household)["appliances"][0]["cost"] == 18


def test_an_alert_is_priced_by_when_its_energy_was_drawn(household):
    tariff(household, 0.3, night=0.1)
    import_text(household, plain_file(START + 6 * HOUR, tv=[(HOUR, 100), (HOUR, 200)], occupied=[(2 * HOUR, 0)]))
    assert [alert["cost"] for alert in whole(household)["alerts"]] == [pytest.approx(0.07)]


def test_what_is_drawn_in_an_alerts_pause_does_not_weigh_on_its_price(household):
    tariff(household, 30, night=10)
    tv, occupied = [(600, 120), (240, 150), (600, 120)], [(600, 0), (240, 1), (600, 0)]
    import_text(household, plain_file(START + 7 * HOUR - 620, tv=tv, occupied=occupied))
    assert [alert["cost"] for alert in whole(household)["alerts"]] == [pytest.approx(0.8)]


def test_the_mains_is_never_added_to_its_own_circuits(household):
    tariff(household, 0.3)
    import_text(household, plain_file(START, 60, mains=[(HOUR, 1000)], tv=[(HOUR, 100)]))
    assert {"energy_wh": 1000, "cost": 0.3, "basis": "mains"}.items() <= whole(household)["total"].items()


def test_savings_the_always_on_load_and_the_week_come_from_the_readings(household):
    tariff(household, 0.3, night=0.1)
    tv = [(20 * HOUR, 5), (4 * HOUR, 100)] * 14
    dishwasher = [(DAY_S, 0)] * 7 + [(12 * HOUR, 0), (HOUR, 2000), (11 * HOUR, 0)] * 7
    import_text(household, plain_file(START, 60, tv=tv, dishwasher=dishwasher))
    body, mean_price = whole(household), (8 * 0.1 + 16 * 0.3) / 24
    assert body["always_on"] == {"power_w": 5, "yearly_wh": 43_800, "yearly_cost": round(43.8 * mean_price, 2)}
    assert [(each["kind"], each["yearly_cost"]) for each in body["savings"]] == [
        ("shift", 73),
        ("standby", round(36.5 * mean_price, 2)),
    ]
    assert body["weeks"]["change"] == 4


def test_waste_is_valued_at_its_own_hours_prices(household):
    tariff(household, 0.3, night=0.1)
    lamp, occupied = [(7 * HOUR, 100), (HOUR, 0), (HOUR, 100), (15 * HOUR, 0)], [(8 * HOUR, 1), (16 * HOUR, 0)]
    import_text(household, plain_file(START, 60, lamp=lamp * 5, occupied=occupied * 5))
    [saving] = whole(household)["savings"]
    assert (saving["yearly_wh"], saving["yearly_cost"]) == (36_500, 10.95)


def test_a_long_absence_counts_for_its_part_in_the_last_thirty_days(household):
    import_text(household, plain_file(START, 60, lamp=[(40 * DAY_S, 10)], occupied=[(40 * DAY_S, 0)]))
    for days in (5, 40):
        assert [each["yearly_wh"] for each in report(household, (START, START + days * DAY_S))["savings"]] == [87_600]


def test_weeks_are_not_compared_on_their_gaps(household):
    import_text(household, plain_file(START, 60, pump=[(9 * DAY_S, 100)]))
    assert whole(household)["weeks"]["change"] is None


def test_a_short_month_bills_from_its_last_day(household):
    tariff(household, 0.3, billing_day=31)
    assert [instant(bound).date() for bound in bill_period(Prices(household), START)] == [
        date(2026, 2, 28),
        date(2026, 3, 31),
    ]


def test_an_admin_enters_a_tariff_and_the_pages_show_its_costs(household, admin):
    import_text(household, plain_file(START, 60, tv=[(10 * HOUR, 1000)], occupied=[(10 * HOUR, 0)]))
    assert "€" not in admin.get("/h/home/costs/").text
    fields = {
        "currency": "eur",
        "billing_day": 1,
        "starts_on": "2026-03-01",
        "price_per_kwh": "0.3",
        "standing_per_day": 0,
    }
    rates = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 0, "0-days": "all", "0-start": "23:00", "0-end": "07:00"}
    fields |= {f"rates-{name}": value for name, value in (rates | {"0-price_per_kwh": "0.1"}).items()}
    assert admin.post("/h/home/tariffs/new/", fields).status_code == 302
    assert admin.post("/h/home/tariffs/new/", fields).context["forms"].form.errors.keys() == {"starts_on"}
    assert all("€1.60" in admin.get(f"/h/home/{page}/").text for page in ("costs", "report"))


def test_a_tariff_can_be_set_through_the_api(household, writer):
    import_text(household, plain_file(START, 60, pump=[(HOUR, 1000)]))
    api, night = "/api/v1/households/home", {"start": "23:00", "end": "07:00", "price_per_kwh": 0.1}
    writer.put(f"{api}/billing/", {"currency": "GBP"}, "application/json")
    writer.post(
        f"{api}/tariffs/", {"starts_on": "2026-01-01", "price_per_kwh": 0.3, "rates": [night]}, "application/json"
    )
    body = writer.get(f"{api}/report/").json()
    assert (body["currency"], body["appliances"][0]["cost"]) == ("GBP", 0.1)


def test_the_appliances_count_while_the_meter_is_not_reading(household):
    import_text(household, plain_file(START, 60, heater=[(14 * DAY_S, 1000)]))
    import_text(household, plain_file(START + 5 * HOUR, 60, mains=[(HOUR, 1500)]))
    assert whole(household)["total"]["energy_wh"] == pytest.approx(336_500)


def test_phases_are_added_but_two_meters_of_one_supply_are_not(household):
    meters = {"mains A": 100, "mains B": 200, "mains C": 300, "total": 600}
    for name, watts in meters.items():
        import_text(household, plain_file(START, 60, power=[(HOUR, watts)]), appliance=name)
    assert whole(household)["total"]["energy_wh"] == 600


def test_a_new_plug_is_not_more_use(household):
    import_text(
        household, plain_file(START, 60, heater=[(14 * DAY_S, 1000)], dryer=[(7 * DAY_S, None), (7 * DAY_S, 9)])
    )
    assert whole(household)["weeks"]["change"] is None
