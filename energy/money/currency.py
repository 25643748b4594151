"""Amounts of money as they are written, and whether a price can be meant as it was given."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from energy.money.models import NO_CURRENCY
from energy.money.terms import Floats, Terms
from energy.readers.prices.units import USUAL_PRICES

_SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$", "JPY": "¥", "INR": "₹", NO_CURRENCY: ""}
_USUAL = USUAL_PRICES | {NO_CURRENCY: 0.5}
# In multiples of the currency's usual price of a kWh.
_CHEAPEST, _DEAREST, _GREATEST_MARKUP, _GREATEST_STANDING, _GREATEST_SPIKE = 1 / 40, 6, 1.6, 30, 20


def amount(cost: float, currency: str) -> str:
    symbol = _SYMBOLS.get(currency, f"{currency} ")
    return f"under {symbol}0.01" if 0 < cost < 0.005 else f"{'-' * (cost <= -0.005)}{symbol}{abs(cost):,.2f}"


def unit_price(price: float, currency: str) -> str:
    """With as many decimals as it has, from two to five."""
    digits = f"{abs(price):,.5f}"
    return f"{'-' * (price < 0)}{_SYMBOLS.get(currency, f'{currency} ')}{digits[:-3]}{digits[-3:].rstrip('0')}"


def doubts(terms: Terms, currency: str) -> list[str]:
    """A question about each figure of a tariff that is implausible for its currency."""
    return list(dict.fromkeys(_doubts(terms, currency)))


def too_dear(market_prices: Floats, currency: str) -> bool:
    """Whether these can hardly be per kWh. A few prices may all belong to one spike."""
    most = _DEAREST if len(market_prices) >= 24 else _GREATEST_SPIKE
    return bool(np.quantile(np.abs(market_prices), 0.75) > most * _USUAL.get(currency, np.inf))


def _doubts(terms: Terms, currency: str) -> Iterator[str]:
    tariff = terms.tariff
    if 0 < tariff.vat_percent < 1:
        yield f"Is VAT really {float(tariff.vat_percent):g}%, and not {float(tariff.vat_percent) * 100:g}%?"
    if (usual := _USUAL.get(currency)) is None:
        return
    what, most = ("the markup on a kWh", _GREATEST_MARKUP) if tariff.follows_market else ("a kWh", _DEAREST)
    figures: list[tuple[str, Any, float]] = [(what, row.price_per_kwh, most) for row in (tariff, *terms.other_prices)]
    figures.append(("a day's standing charge", tariff.standing_per_day, _GREATEST_STANDING))
    figures.append(("an exported kWh", tariff.export_price_per_kwh or 0, _DEAREST))
    for what, figure, most in figures:
        if abs(price := float(figure)) > most * usual:
            yield f"Is {what} really {unit_price(price, currency)}, and not {unit_price(price / 100, currency)}?"
    if not tariff.follows_market and 0 < (price := float(tariff.price_per_kwh)) < _CHEAPEST * usual:
        yield f"Is a kWh really {unit_price(price, currency)}, and not {unit_price(price * 100, currency)}?"
