"""A form that has been open for a while saves only what was edited in it."""

from datetime import date, time
from decimal import Decimal

from bs4 import BeautifulSoup

from energy.money.models import Billing


def opened(client, path):
    """Gives a function that sends the page's first form as it was shown, but for some changes."""
    form = BeautifulSoup(client.get(path).text, "html.parser").select_one("main form")
    shown = {}
    for field in form.select("input[name]:not([type=checkbox]), input[checked], select"):
        chosen = field.select_one("[selected]") or field.select_one("option") or field
        shown.setdefault(field["name"], []).append(chosen.get("value", "on" if field.has_attr("checked") else ""))

    def save(**changes):
        assert client.post(path, shown | changes).status_code == 302

    return save


def test_renaming_a_household_keeps_a_zone_that_was_chosen_meanwhile(admin, household):
    first, second = (opened(admin, "/h/home/settings/") for _ in range(2))
    second(timezone="Europe/Paris")
    first(name="Ours")
    household.refresh_from_db()
    assert (household.name, household.timezone) == ("Ours", "Europe/Paris")


def test_a_new_standing_charge_keeps_the_prices_and_days_that_were_changed_meanwhile(admin, household):
    Billing.objects.create(household=household, currency="EUR")
    tariff = household.tariffs.create(starts_on=date(2026, 1, 1), price_per_kwh="0.3")
    tariff.rates.create(start=time(23), end=time(6), price_per_kwh="0.1")
    first, second = (opened(admin, f"/h/home/tariffs/{tariff.pk}/") for _ in range(2))
    second(price_per_kwh="0.35", starts_on="2026-02-01", billing_day="15", **{"rates-0-price_per_kwh": "0.12"})
    first(standing_per_day="0.5")
    tariff = household.tariffs.get()
    prices = tariff.price_per_kwh, tariff.rates.get().price_per_kwh, tariff.standing_per_day
    assert prices == (Decimal("0.35"), Decimal("0.12"), Decimal("0.5"))
    assert (tariff.starts_on, Billing.objects.get().billing_day) == (date(2026, 2, 1), 15)
