"""A tariff's terms, apart from when and whether it is in force, and the prices that they give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np
from django.db.models import Model
from numpy.typing import NDArray

from energy.history.days import QUARTER_S
from energy.money.models import Rate, Season, Tariff, Tier
from energy.series.spans import DAY_S, Seconds
from households.models import Household

Floats = NDArray[np.float64]

A_DAY = DAY_S // QUARTER_S
_A_WEEK = 7 * A_DAY
_WEEKDAYS = {Rate.Days.ALL: range(7), Rate.Days.WEEKDAYS: range(5), Rate.Days.WEEKENDS: range(5, 7)}

FIELDS: dict[type[Model], list[str]] = {
    Tariff: [
        *("price_per_kwh", "standing_per_day", "follows_market", "vat_percent"),
        *("export_price_per_kwh", "export_follows_market"),
    ],
    Rate: ["days", "start", "end", "price_per_kwh", "first_month", "last_month"],
    Season: ["first_month", "last_month", "price_per_kwh"],
    Tier: ["above_kwh", "price_per_kwh", "first_month", "last_month"],
}
PARTS: dict[str, Any] = {"rates": Rate, "seasons": Season, "tiers": Tier}


@dataclass(frozen=True, eq=False)
class Terms:
    """The rows need not be saved. Hours win over tiers, tiers over seasons, and a later row over an earlier."""

    tariff: Tariff
    rates: Sequence[Rate]
    seasons: Sequence[Season]
    tiers: Sequence[Tier]

    @classmethod
    def of(cls, tariff: Tariff) -> "Terms":
        return cls(tariff, *(list(getattr(tariff, part).all()) for part in PARTS))

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> "Terms":
        """What is missing or empty takes its default."""
        parts = ([_row(model, each) for each in given.get(part, ())] for part, model in PARTS.items())
        return cls(_row(Tariff, given), *parts)

    def as_dict(self) -> dict[str, Any]:
        """Fit for JSON, and equal for equal terms."""
        return _plain(self.tariff) | {part: [_plain(row) for row in getattr(self, part)] for part in PARTS}

    def save(self, household: Household, starts_on: date) -> Tariff:
        """Make these the terms of the household's tariff that starts on a day, which is added if there is none."""
        values = {name: getattr(self.tariff, name) for name in FIELDS[Tariff]}
        tariff, _ = household.tariffs.update_or_create(starts_on=starts_on, defaults=values)
        for part, model in PARTS.items():
            rows = [_row(model, _plain(row), tariff=tariff) for row in getattr(self, part)]
            getattr(tariff, part).all().delete()
            model.objects.bulk_create(rows)
        return tariff

    @property
    def other_prices(self) -> list[Rate | Tier | Season]:
        return [*self.rates, *self.tiers, *self.seasons]

    @property
    def needs_market(self) -> bool:
        return self.tariff.follows_market or self.tariff.export_follows_market

    @property
    def varies_by_hour(self) -> bool:
        return self.needs_market or bool(self.rates)

    def prices(self, local_s: Seconds, market: Floats, billed_wh: Floats) -> Floats:
        """The price of a kWh drawn in each quarter hour, given by its start on the local clock.

        `billed_wh` has two rows: what the bill had drawn before each quarter hour, and after it.
        """
        month = local_s.astype("datetime64[s]").astype("datetime64[M]").astype(int) % 12
        by_month = np.full(12, float(self.tariff.price_per_kwh))
        for season in self.seasons:
            by_month[season.months] = float(season.price_per_kwh)
        prices, below = by_month[month], by_month.copy()
        for tier in sorted(self.tiers, key=lambda tier: tier.above_kwh):
            step = np.zeros(12)
            step[tier.months] = float(tier.price_per_kwh) - below[tier.months]
            prices += step[month] * _share_above(tier.above_kwh * 1000, *billed_wh)
            below += step
        if self.rates:
            # 1970 began on a Thursday.
            hourly = self._weeks()[month, (local_s // QUARTER_S + 3 * A_DAY) % _A_WEEK]
            prices = np.where(np.isnan(hourly), prices, hourly)
        return (market + prices) * (1 + float(self.tariff.vat_percent) / 100) if self.tariff.follows_market else prices

    def export_prices(self, market: Floats) -> Floats:
        """What a kWh that is exported earns, or NaN."""
        price = self.tariff.export_price_per_kwh
        if self.tariff.export_follows_market:
            return market + float(price or 0)
        return np.full(len(market), np.nan if price is None else float(price))

    def _weeks(self) -> Floats:
        """For each month, the rate in each quarter hour of the local week from Monday, or NaN."""
        weeks = np.full((12, _A_WEEK), np.nan)
        for rate in self.rates:
            start, end = (clock.hour * 4 + clock.minute // 15 for clock in (rate.start, rate.end))
            quarters = np.arange(start, end if end > start else end + A_DAY)
            for weekday in _WEEKDAYS[Rate.Days(rate.days)]:
                weeks[np.ix_(np.array(rate.months), (weekday * A_DAY + quarters) % _A_WEEK)] = float(rate.price_per_kwh)
        return weeks


def terms_by_day(household: Household) -> dict[date, Terms]:
    """The household's tariffs in order, by the day on which each starts."""
    return {tariff.starts_on: Terms.of(tariff) for tariff in household.tariffs.prefetch_related(*PARTS)}


def _share_above(limit_wh: float, before_wh: Floats, after_wh: Floats) -> Floats:
    crossing = (before_wh < limit_wh) & (after_wh > limit_wh)
    return np.divide(after_wh - limit_wh, after_wh - before_wh, out=(before_wh >= limit_wh) * 1.0, where=crossing)


def _row(model: Any, given: Mapping[str, Any], **more: Any) -> Any:
    named = (name for name in FIELDS[model] if given.get(name) not in (None, ""))
    return model(**{name: model._meta.get_field(name).to_python(given[name]) for name in named}, **more)


def _plain(row: Any) -> dict[str, Any]:
    def plain(name: str) -> Any:
        value = row._meta.get_field(name).to_python(getattr(row, name))
        if isinstance(value, Decimal):
            return f"{value.normalize():f}"
        return f"{value:%H:%M}" if isinstance(value, time) else value

    return {name: plain(name) for name in FIELDS[type(row)]}
