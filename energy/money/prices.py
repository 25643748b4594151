"""The price of a kWh at any instant, and so the cost of energy. With no tariff in force there is no price."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from energy.alerts.models import Alert
from energy.history.buckets import Buckets, buckets
from energy.history.days import QUARTER_S
from energy.history.models import Day
from energy.history.whole import Whole, whole
from energy.money.accrual import Accrual, accruals
from energy.money.models import Billing, Rate, Tariff
from energy.series.spans import DAY_S, Seconds, Spans
from households.models import Appliance, Household
from households.times import instant, midnight

_A_DAY = DAY_S // QUARTER_S
_A_WEEK = 7 * _A_DAY
_SEASON_DAYS = 92
_WEEKDAYS = {Rate.Days.ALL: range(7), Rate.Days.WEEKDAYS: range(5), Rate.Days.WEEKENDS: range(5, 7)}
_SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$", "JPY": "¥", "INR": "₹"}


def amount(cost: float, currency: str) -> str:
    symbol = _SYMBOLS.get(currency, f"{currency} ")
    return f"under {symbol}0.01" if 0 < cost < 0.005 else f"{'-' * (cost < 0)}{symbol}{abs(cost):,.2f}"


def week_of(tariff: Tariff) -> NDArray[np.float64]:
    """The price in each quarter hour of the local week, from Monday."""
    week = np.full(_A_WEEK, float(tariff.price_per_kwh))
    for rate in tariff.rates.all():
        start, end = (clock.hour * 4 + clock.minute // 15 for clock in (rate.start, rate.end))
        quarters = np.arange(start, end if end > start else end + _A_DAY)
        for weekday in _WEEKDAYS[Rate.Days(rate.days)]:
            week[(weekday * _A_DAY + quarters) % _A_WEEK] = float(rate.price_per_kwh)
    return week


class Prices:
    def __init__(self, household: Household) -> None:
        self.household_id, self.zone = household.pk, household.zone
        self.billing = Billing.objects.filter(pk=household.pk).first()
        self.tariffs = list(household.tariffs.prefetch_related("rates")) if self.billing else []
        self.currency = self.billing.currency if self.billing and self.tariffs else None

    @cached_property
    def _weeks(self) -> NDArray[np.float64]:
        return np.array([np.full(_A_WEEK, np.nan), *map(week_of, self.tariffs)])

    def week_at(self, second: int) -> NDArray[np.float64]:
        """The week of the tariff in force, or NaN."""
        return self._weeks[self._tariff_at(np.array(second))]

    def between(self, start: int, end: int) -> tuple[Seconds, NDArray[np.float64]]:
        """Edges, and the price between each pair. A later season with no readings keeps the price before it."""
        if not self.tariffs:
            return np.array([start, end]), np.array([np.nan])
        parts = [
            np.arange(first // QUARTER_S * QUARTER_S, last, QUARTER_S) for first, last in self._seasons(start, end)
        ]
        quarters, offsets_s = np.concatenate(parts), np.concatenate([_offsets_s(part, self.zone) for part in parts])
        # 1970 began on a Thursday.
        of_week = ((quarters + offsets_s) // QUARTER_S + 3 * _A_DAY) % _A_WEEK
        prices = self._weeks[self._tariff_at(quarters), of_week]
        changes = np.flatnonzero(np.append(True, (prices[1:] != prices[:-1]) & ~np.isnan(prices[1:])))
        return np.concatenate(([start], quarters[changes[1:]], [end])), prices[changes]

    def of_energy(self, appliance_ids: Sequence[int], start: int, end: int) -> dict[int, float | None]:
        """None where nothing is known, or some of the energy has no price: a part would pass for the whole."""
        if not self.tariffs or start >= end:
            return dict.fromkeys(appliance_ids)
        edges, prices = self.between(start, end)
        return {pk: _cost(found, prices) for pk, found in buckets(appliance_ids, edges).items()}

    def of_whole(self, appliances: Sequence[Appliance], start: int, end: int) -> float | None:
        """Without the standing charge."""
        if not self.tariffs or start >= end:
            return None
        edges, prices = self.between(start, end)
        return _cost(whole(appliances, edges), prices)

    def of_alerts(self, alerts: Sequence[Alert], period: tuple[int, int] | None = None) -> list[float | None]:
        """Each alert's energy, or its part in a period, at the prices that held while it was used."""
        if not (self.tariffs and alerts):
            return [None] * len(alerts)
        edges, prices = self.between(*period or (min(a.start_s for a in alerts), max(a.end_s for a in alerts) + 1))
        return [
            None if alert.energy_wh is None else _accrued_cost(accrual, edges, prices)
            for alert, accrual in zip(alerts, accruals(alerts, edges), strict=True)
        ]

    def of_accrual(self, accrual: Accrual) -> float | None:
        return _accrued_cost(accrual, *self.between(int(accrual.edges[0]), int(accrual.edges[-1])))

    def standing(self, start: int, end: int) -> float | None:
        """The standing charge, with a part of a day charged in part."""
        if not self.tariffs or start >= end:
            return None
        first, last = (instant(second, self.zone).date() for second in (start, end - 1))
        edges = np.array([midnight(first + timedelta(n), self.zone) for n in range((last - first).days + 2)])
        charges = np.array([np.nan, *(float(tariff.standing_per_day) for tariff in self.tariffs)])
        return _figure(charges[self._tariff_at(edges[:-1])] @ (np.diff(edges.clip(start, end)) / np.diff(edges)))

    def _seasons(self, start: int, end: int) -> Spans:
        """A period's first season and those with readings, so that the years between far-apart stamps cost nothing."""
        first = start // DAY_S
        later = Day.objects.filter(
            appliance__household=self.household_id, day__gte=first + _SEASON_DAYS, day__lte=end // DAY_S
        )
        read = later.values_list("day", flat=True).distinct() if end // DAY_S >= first + _SEASON_DAYS else ()
        firsts = {first, *(day - (day - first) % _SEASON_DAYS for day in read)}
        return Spans.of((max(day * DAY_S, start), min((day + _SEASON_DAYS) * DAY_S, end)) for day in firsts)

    def _tariff_at(self, seconds: Seconds) -> NDArray[np.intp]:
        """Counted from 1; 0 is before the first."""
        return np.searchsorted([midnight(tariff.starts_on, self.zone) for tariff in self.tariffs], seconds, "right")


def _accrued_cost(accrual: Accrual, edges: Seconds, prices: NDArray[np.float64]) -> float | None:
    first, after = max(edges.searchsorted(accrual.edges[0], "right") - 1, 0), edges.searchsorted(accrual.edges[-1])
    energy_wh, prices = accrual.between(edges[first : after + 1]), prices[first:after]
    return _figure(energy_wh @ (np.where(energy_wh > 0, prices, 0) if energy_wh.any() else prices) / 1000)


def _cost(used: Buckets | Whole, prices: NDArray[np.float64]) -> float | None:
    known = used.known_s > 0
    return _figure(used.energy_wh[known] @ prices[known] / 1000) if known.any() else None


def _figure(cost: float | NDArray[np.float64]) -> float | None:
    return None if np.isnan(cost) else round(float(cost), 4)


def _offsets_s(quarters: Seconds, zone: ZoneInfo) -> Seconds:
    """Looked up once a day, and for each quarter hour only on a day when the clocks change."""

    def offset_s(second: int) -> int:
        return int((datetime.fromtimestamp(second, UTC).astimezone(zone).utcoffset() or timedelta()).total_seconds())

    daily = np.array([offset_s(second) for second in range(quarters[0], quarters[-1] + DAY_S + 1, DAY_S)])
    offsets = np.repeat(daily, _A_DAY)[: len(quarters)]
    for day in np.flatnonzero(np.diff(daily)):
        changing = slice(day * _A_DAY, (day + 1) * _A_DAY)
        offsets[changing] = [offset_s(second) for second in quarters[changing].tolist()]
    return offsets
