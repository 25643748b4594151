"""Taking a file of market prices: its unit and currency, the tariff that follows it, and undoing both."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, BinaryIO

import numpy as np
from django.db import transaction

from energy.money import market
from energy.money.currency import doubts, too_dear, unit_price
from energy.money.models import NO_CURRENCY, Billing, PriceSource
from energy.money.terms import Terms, terms_by_day
from energy.readers.files.account import Account
from energy.readers.options import Options
from energy.readers.prices.file import read_prices
from energy.readers.prices.series import PriceSeries
from energy.readers.prices.units import UNITS
from households.models import Household
from households.refusal import Question
from households.times import instant

# A market's days may be some hours off the household's. A day that a file only touches keeps its markup.
_SPILL_S = 3 * 3600


@dataclass(frozen=True)
class Answers:
    """What a person can say about prices. A markup or VAT that is not given stays as it was."""

    markup: Decimal | None = None
    vat: Decimal | None = None
    currency: str = ""
    unit: str = ""
    exchange_rate: float | None = None
    price_column: str = ""
    timezone: str = ""
    day_order: str = ""
    decimal: str = ""
    confirm: bool = False
    follow: bool = True


@transaction.atomic
def import_prices(household: Household, file: BinaryIO, name: str, answers: Answers) -> list[str]:
    """Store a file's prices and make the tariff follow them. Gives sentences that say what was done."""
    account = Account()
    options = Options.from_dict(asdict(answers) | {"timezone": answers.timezone or household.timezone, "unit": None})
    series, currency = per_kwh(household, read_prices(file, name, options, account, answers.price_column), answers)
    Household.objects.select_for_update().get(pk=household.pk)
    Billing.objects.update_or_create(household=household, defaults={"currency": currency})
    source = market.add_file(household, name, series)
    lines = _described(series, currency, household)
    lines += [
        f"Rows set aside for {each['reason']}: {each['count']:,}, such as row {each['rows'][0]}."
        for each in account.set_aside
        if "skipped" not in each["reason"]
    ]
    if not answers.follow:
        return lines
    source.tariffs_before = _snapshot(household)
    terms = _follow(household, source, answers)
    if not answers.confirm and (questions := _new_doubts(answers, currency)):
        raise Question(" ".join(questions), "confirm")
    source.tariffs_after = _snapshot(household)
    source.save()
    markup, vat = unit_price(float(terms.tariff.price_per_kwh), currency), float(terms.tariff.vat_percent)
    lines.append(f"The tariff now follows the market, with a markup of {markup} a kWh and {vat:g}% VAT.")
    return [*lines, "Hours with no market price have no cost until you add more prices, or a later tariff."]


def per_kwh(household: Household, series: PriceSeries, answers: Answers) -> tuple[PriceSeries, str]:
    """The prices in whole units of the household's currency per kWh, and that currency."""
    own = Billing.objects.filter(pk=household.pk).exclude(currency=NO_CURRENCY).values_list("currency", flat=True)
    given = series.unit.currency or answers.currency
    currency = own.first() or answers.currency or given or NO_CURRENCY
    series = series.scaled(UNITS[answers.unit] if answers.unit else series.unit.scale or 1)
    if given and given != currency:
        if not answers.exchange_rate:
            text = f"These prices are in {given}, and the household's are in {currency}."
            raise Question(f"{text} How many {currency} is one {given}?", "exchange-rate")
        series = series.scaled(answers.exchange_rate)
    if not (answers.unit or answers.confirm) and too_dear(series.prices, currency):
        usual = unit_price(float(np.round(np.median(series.prices), 3)), currency)
        text = f"A kWh would cost about {usual}. Are these prices per kWh, in cents per kWh, or per MWh?"
        raise Question(text, "unit", tuple(UNITS))
    return series, currency


@transaction.atomic
def undo(source: PriceSource) -> str:
    """Remove a source's prices, and its changes to the tariffs unless something has built on those since."""
    household, before, after = source.household, source.tariffs_before, source.tariffs_after
    heir = household.price_sources.filter(pk__gt=source.pk, tariffs_after__isnull=False).first()
    said = f"Removed the prices of {source.name}." if source.name else "Removed the live prices."
    if not source.name:
        household.price_sensors.update(chosen=False)
    source.delete()
    if heir and heir.tariffs_before == after:
        heir.tariffs_before = before
        heir.save()
    if before is None or before == after:
        return said
    if heir or _snapshot(household) != after:
        return f"{said} The tariffs stay as they are, since you have changed them or added prices since."
    _replace(household, {date.fromisoformat(day): Terms.from_dict(terms) for day, terms in before.items()})
    return f"{said} The tariffs are as they were before it."


def _follow(household: Household, source: PriceSource, answers: Answers) -> Terms:
    """Make every tariff follow the market over a file's days, and from then on. Gives the terms of its first day."""
    old = terms_by_day(household)

    def on(day: date) -> Terms | None:
        return next((old[start] for start in reversed(old) if start <= day), None)

    middle_s = (source.first_s + source.end_s) // 2
    bounds_s = source.first_s, min(source.first_s + _SPILL_S, middle_s), max(source.end_s - _SPILL_S, middle_s)
    touched, first, last = (instant(second, household.zone).date() for second in bounds_s)
    if not ((before := on(touched)) and before.tariff.follows_market):
        first = touched
    nearest = min((day for day in old if old[day].tariff.follows_market), key=lambda d: abs(d - first), default=None)
    own = {day for day in old if first < day <= last} | {first}
    new = old | {day: _following(on(day), old[nearest] if nearest else None, answers) for day in own}
    # Prices that another file gave for later days keep their own markup.
    later = household.price_sources.filter(end_s__gt=source.end_s + _SPILL_S).exists()
    if later and (resumed := on(last)) and resumed.tariff.follows_market:
        new.setdefault(last + timedelta(1), resumed)
    kept: dict[date, Terms] = {}
    for day, terms in sorted(new.items()):
        repeats = kept and terms.tariff.follows_market and terms.as_dict() == kept[max(kept)].as_dict()
        if not (repeats and day >= first):
            kept[day] = terms
    _replace(household, kept)
    return new[first]


def _following(terms: Terms | None, nearest: Terms | None, answers: Answers) -> Terms:
    """A fixed tariff keeps its standing charge and export price, and takes the nearest market tariff's markup."""
    given: dict[str, Any] = {"price_per_kwh": 0} | (nearest.as_dict() if nearest else {})
    if terms:
        kept = ("standing_per_day", "export_price_per_kwh", "export_follows_market")
        given |= {name: value for name, value in terms.as_dict().items() if terms.tariff.follows_market or name in kept}
    asked = {"price_per_kwh": answers.markup, "vat_percent": answers.vat, "follows_market": True}
    return Terms.from_dict(given | {name: value for name, value in asked.items() if value is not None})


def _new_doubts(answers: Answers, currency: str) -> list[str]:
    """Only about what was given now: the rest has been confirmed before."""
    given = {"follows_market": True, "price_per_kwh": answers.markup or 0, "vat_percent": answers.vat}
    return doubts(Terms.from_dict(given), currency)


def _replace(household: Household, tariffs: dict[date, Terms]) -> None:
    household.tariffs.exclude(starts_on__in=tariffs).delete()
    for day, terms in tariffs.items():
        terms.save(household, day)


def _snapshot(household: Household) -> dict[str, Any]:
    return {day.isoformat(): terms.as_dict() for day, terms in terms_by_day(household).items()}


def _described(series: PriceSeries, currency: str, household: Household) -> list[str]:
    first, end = (f"{instant(second, household.zone):%Y-%m-%d %H:%M}" for second in (series.first_s, series.end_s))
    figures = (
        series.prices.min(),
        np.average(series.prices, weights=series.ends_s - series.starts_s),
        series.prices.max(),
    )
    low, mean, high = (unit_price(float(each), currency) for each in figures)
    lines = [f"Read {len(series.prices):,} prices from {first} to {end}: {low} to {high} a kWh, and {mean} on average."]
    if series.missing_s:
        lines.append(f"Hours in between that have no price in the file: {series.missing_s / 3600:,g}.")
    if currency == NO_CURRENCY:
        lines.append("The file names no currency, so amounts have no sign until you set one.")
    return lines
