"""The currency and the unit of a price, however they are spelt."""

import re
from dataclasses import dataclass

# Whole units of the currency per kWh, for one of each.
UNITS = {"kWh": 1.0, "cents": 0.01, "MWh": 0.001}

# A home's usual price of a kWh, roughly. Only its order of magnitude is relied on.
USUAL_PRICES: dict[str, float] = {
    code: price
    for price, codes in {
        0.25: "EUR GBP USD CHF CAD AUD NZD SGD BGN BAM",
        0.8: "PLN RON BRL ILS CNY MYR AED SAR HKD",
        2: "SEK NOK DKK ZAR MXN TRY",
        6: "CZK INR THB UAH TWD RUB PHP",
        25: "JPY ISK RSD KES",
        60: "HUF PKR",
        180: "KRW CLP",
        1500: "IDR VND COP",
    }.items()
    for code in codes.split()
}

_SIGNS = {"€": "EUR", "euro": "EUR", "euros": "EUR", "£": "GBP", "p": "GBP", "pence": "GBP", "₹": "INR"}
_SIGNS |= {"zł": "PLN", "kč": "CZK", "rp": "CHF"}
_HUNDREDTHS = {"c", "ct", "cts", "cent", "cents", "eurocent", "snt", "¢", "p", "pence", "öre", "øre", "ore", "rp", "gr"}
_SHARED_SIGNS = {"$", "kr", "¥"}  # several currencies use each
_PER_ENERGY = {"kwh": 1.0, "mwh": 0.001, "wh": 1000.0}


@dataclass(frozen=True)
class PriceUnit:
    currency: str | None = None
    scale: float | None = None  # to whole units of the currency per kWh


def unit_in(text: str) -> PriceUnit:
    """What a title such as "Price [EUR/MWh]" or "price_ct_per_kwh" says."""
    words = _words(text)
    currencies = (_SIGNS.get(word, word.upper()) for word in words)
    per_energy = next((_PER_ENERGY[word] for word in words if word in _PER_ENERGY), None)
    scale = 0.01 * (per_energy or 1) if _HUNDREDTHS & set(words) else per_energy
    return PriceUnit(next((code for code in currencies if code in USUAL_PRICES), None), scale)


def price_unit(text: str) -> PriceUnit | None:
    """None unless the text is a price per energy, such as "EUR/kWh" or "p/kWh"."""
    money, slash, energy = text.partition("/")
    is_price = slash and energy.strip().lower() in _PER_ENERGY and names_money(money) and len(text) <= 30
    return unit_in(text) if is_price else None


def names_money(text: str) -> bool:
    return bool(unit_in(text).currency or (_HUNDREDTHS | _SHARED_SIGNS) & set(_words(text)))


def _words(text: str) -> list[str]:
    return re.findall(r"[€£$¥¢₹]|[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).casefold())
