"""Pricing a household's energy as its Home Assistant does."""

import time
from datetime import date
from decimal import Decimal

from django.db import transaction

from energy.homeassistant.filling import HISTORY_S
from energy.homeassistant.finding import Finding
from energy.homeassistant.models import Gap, Hub
from energy.money.models import NO_CURRENCY, Billing
from energy.readers.prices.units import unit_in

_SINCE = date(2001, 1, 1)


@transaction.atomic
def use_sensor(hub: Hub, finding: Finding | None) -> None:
    """Take market prices from this sensor, its history too, or from none of the hub's. A first tariff follows them."""
    household = hub.household
    own = household.price_sensors.filter(entity__in=[each.name for each in hub.findings if each.price_unit])
    if finding is None:
        own.update(chosen=False)
        return
    if own.filter(entity=finding.name, chosen=True).exists():
        return
    _first_tariff(hub, unit_in(finding.price_unit).currency or hub.currency, 0, follows_market=True)
    household.price_sensors.update(chosen=False)
    unread = {"unit": finding.price_unit, "last_s": 0, "last_value": 0, "chosen": True}
    household.price_sensors.update_or_create(entity=finding.name, defaults={"chosen": True}, create_defaults=unread)
    link = next(link for link in hub.links.all() if link.finding.key == finding.key)
    Gap.objects.update_or_create(link=link, end_s=None, defaults={"start_s": int(time.time()) - HISTORY_S})


def use_fixed_price(hub: Hub) -> None:
    _first_tariff(hub, hub.currency, hub.fixed_price or 0, follows_market=False)


def _first_tariff(hub: Hub, currency: str, price: float, *, follows_market: bool) -> None:
    if not hub.household.tariffs.exists():
        Billing.objects.get_or_create(household=hub.household, defaults={"currency": currency or NO_CURRENCY})
        price_per_kwh = round(Decimal(price), 5)
        hub.household.tariffs.create(starts_on=_SINCE, price_per_kwh=price_per_kwh, follows_market=follows_market)
