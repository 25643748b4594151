"""The price of a kWh at any instant, and so the cost of energy. With no tariff in force there is no price."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from energy.alerts.models import Alert
from energy.history.buckets import Buckets, buckets
from energy.history.days import QUARTER_S
from energy.history.models import Day
from energy.history.whole import whole
from energy.money.accrual import Accrual, accruals
from energy.money.calendar import bill_edges
from energy.money.charges import Charges, Priced
from energy.money.currency import amount
from energy.money.market import market_prices
from energy.money.models import Billing
from energy.money.terms import A_DAY, Floats, Terms, terms_by_day
from energy.series.clock import on_the_clock
from energy.series.spans import DAY_S, Seconds, Spans, all_edges
from households.models import Appliance, Household
from households.times import instant, midnight

__all__ = ["Outlook", "Prices", "amount"]

_BLOCK_DAYS = 92
_CHEAPEST_QUARTERS = 8
_ALWAYS = -(2**62)
_UNKNOWN = Priced(np.array([np.nan]), np.array([np.nan]))


@dataclass(frozen=True)
class Outlook:
    """Prices per kWh for estimates of a year to come. NaN with no price."""

    mean: float  # of a steady load
    cheapest: float  # of a load that is run in each day's cheapest two hours


class Prices:
    def __init__(self, household: Household) -> None:
        self.household_id, self.zone = household.pk, household.zone
        self.billing = Billing.objects.filter(pk=household.pk).first()
        by_day = terms_by_day(household) if self.billing else {}
        self.terms = list(by_day.values())
        self.currency = self.billing.currency if self.billing and self.terms else None
        self._starts_s = np.array([midnight(day, self.zone) for day in by_day], np.int64)
        self._tables: dict[tuple[int, int], tuple[Seconds, Floats]] = {}
        self._expected: Accrual | None = None

    def supposing(self, terms: Terms) -> "Prices":
        """The prices if these terms had always been in force."""
        other = copy(self)
        other.terms, other._starts_s, other._tables = [terms], np.array([_ALWAYS]), {}
        return other

    def expecting(self, energy: Accrual) -> "Prices":
        """The prices if this energy were drawn as well, which may reach a tier."""
        other = copy(self)
        other._expected, other._tables = energy, {}
        return other

    def in_force(self, start: int, end: int) -> list[Terms]:
        """The terms of each tariff that holds in some of a period, in order."""
        first = max(int(self._starts_s.searchsorted(start, "right")) - 1, 0)
        return self.terms[first : self._starts_s.searchsorted(end)]

    def bill_edges(self, start: int, end: int) -> Seconds:
        """The bounds of every bill that a period touches."""
        return bill_edges(start, end, self.billing.billing_day if self.billing else 1, self.zone)

    def between(self, start: int, end: int) -> tuple[Seconds, Floats]:
        """Edges, and the price of a kWh drawn between each pair, or NaN. All but the outer edges are quarter hours."""
        edges, (prices, _) = self._table(start, end)
        return edges, prices

    def at(self, edges: Seconds) -> Floats:
        """A row each of the prices of a kWh drawn and exported, at the start of each piece between these edges."""
        changes, both = self._table(int(edges[0]), int(edges[-1]))
        return both[:, changes.searchsorted(edges[:-1], "right") - 1]

    def charges(
        self,
        appliances: Sequence[Appliance],
        start: int,
        end: int,
        cuts: Seconds | None = None,
        found: dict[int, Buckets] | None = None,
    ) -> Charges:
        """What the household owes and has earned for a period. Its pieces also end at the `cuts` within it.

        `found` has one bucket for the period, which spares reading it again if it is one piece.
        """
        edges, both = self._table(start, end)
        if cuts is not None:
            edges = all_edges(edges, cuts.clip(start, end))
            both = self.at(edges)
        used = whole(appliances, edges, found if len(edges) == 2 else None)
        drawn = Priced(np.where(used.known_s > 0, used.energy_wh, np.nan), both[0])
        return Charges(edges, used, drawn, Priced(used.export_wh, both[1]), self.standing_by_day(start, end))

    def standing_by_day(self, start: int, end: int) -> Floats:
        """The standing charge of each local day of a period, or NaN."""
        if not self.terms:
            return np.array([np.nan])
        first, last = (instant(second, self.zone).date() for second in (start, end - 1))
        edges = np.array([midnight(first + timedelta(n), self.zone) for n in range((last - first).days + 2)])
        charges = np.array([np.nan, *(float(terms.tariff.standing_per_day) for terms in self.terms)])
        shares = np.diff(edges.clip(start, end)) / np.diff(edges)
        return charges[self._starts_s.searchsorted(edges[:-1], "right")] * shares

    def by_appliance(
        self, appliance_ids: Sequence[int], start: int, end: int, found: dict[int, Buckets] | None = None
    ) -> dict[int, Priced]:
        """What each drew between the edges that `between` gives. `found` is as for `charges`."""
        edges, prices = self.between(start, end)
        if found is None or len(edges) > 2:
            found = buckets(appliance_ids, edges)
        return {pk: Priced(np.where(each.known_s > 0, each.energy_wh, np.nan), prices) for pk, each in found.items()}

    def by_alert(self, alerts: Sequence[Alert], start: int, end: int) -> list[Priced]:
        """The part of each alert's energy that was used in a period."""
        edges, prices = self.between(start, end)
        return [
            _accrued(accrual, edges, prices) if alert.energy_wh is not None else _UNKNOWN
            for alert, accrual in zip(alerts, accruals(alerts, edges), strict=True)
        ]

    def of_energy(self, appliance_ids: Sequence[int], start: int, end: int) -> dict[int, float | None]:
        """None where nothing is known, or some of the energy has no price: a part would pass for the whole."""
        if not self.terms or start >= end:
            return dict.fromkeys(appliance_ids)
        return {pk: priced.cost for pk, priced in self.by_appliance(appliance_ids, start, end).items()}

    def of_alerts(self, alerts: Sequence[Alert], period: tuple[int, int] | None = None) -> list[float | None]:
        """Each alert's energy, or its part in a period, at the prices that held while it was used."""
        if not (self.terms and alerts):
            return [None] * len(alerts)
        start, end = period or (min(alert.start_s for alert in alerts), max(alert.end_s for alert in alerts) + 1)
        return [priced.cost for priced in self.by_alert(alerts, start, end)]

    def of_accrual(self, accrual: Accrual) -> float | None:
        return _accrued(accrual, *self.between(int(accrual.edges[0]), int(accrual.edges[-1]))).cost

    def of_a_year(self, alert: Alert) -> float | None:
        """What a drift costs in a year, at the tariff in force at its end. None for other alerts."""
        cost = np.nan if alert.yearly_wh is None else alert.yearly_wh * self.outlook(alert.end_s - 1).mean / 1000
        return None if np.isnan(cost) else round(float(cost), 2)

    def outlook(self, second: int) -> Outlook:
        """From the tariff in force, applied to the year before. A tier's price is taken only from bills with use."""
        if not (in_force := self.in_force(second, second + 1)):
            return Outlook(np.nan, np.nan)
        end = (second // DAY_S + 1) * DAY_S
        quarters = np.arange(end - 365 * DAY_S, end, QUARTER_S)
        prices = self.supposing(in_force[0])._by_quarter([quarters])[0]
        if in_force[0].tiers:
            prices[self._billed_wh(quarters)[1] == 0] = np.nan
        if np.isnan(prices).all():
            return Outlook(np.nan, np.nan)
        cheapest = np.sort(prices.reshape(-1, A_DAY))[:, :_CHEAPEST_QUARTERS]
        return Outlook(float(np.nanmean(prices)), float(np.nanmean(cheapest)))

    def _table(self, start: int, end: int) -> tuple[Seconds, Floats]:
        """Edges at which either price changes, and a row each of the prices of what is drawn and exported."""
        if not self.terms or start >= end:
            return np.array([start, end]), np.full((2, 1), np.nan)
        if (start, end) not in self._tables:
            runs = [np.arange(first - first % QUARTER_S, last, QUARTER_S) for first, last in self._read(start, end)]
            both = self._by_quarter(runs)
            same = (both[:, 1:] == both[:, :-1]) | (np.isnan(both[:, 1:]) & np.isnan(both[:, :-1]))
            changes = np.flatnonzero(~same.all(axis=0)) + 1
            edges = np.concatenate(([start], np.concatenate(runs)[changes], [end]))
            self._tables[start, end] = edges, both[:, np.append(0, changes)]
        return self._tables[start, end]

    def _by_quarter(self, runs: list[Seconds]) -> Floats:
        """Both prices in each quarter hour of these runs of consecutive ones."""
        quarters = np.concatenate(runs)
        local_s = on_the_clock(quarters, self.zone)
        in_force = self.in_force(int(quarters[0]), int(quarters[-1]) + 1)
        market, billed_wh = np.broadcast_to(np.nan, len(quarters)), np.broadcast_to(0.0, (2, len(quarters)))
        if any(terms.needs_market for terms in in_force):
            market = market_prices(self.household_id, quarters)
        if any(terms.tiers for terms in in_force):
            billed_wh = np.hstack([self._billed_wh(run) for run in runs])
        both = np.full((2, len(quarters)), np.nan)
        firsts = quarters.searchsorted(self._takeovers_s())
        for terms, first, after in zip(self.terms, firsts, [*firsts[1:], len(quarters)], strict=True):
            if first < after:
                own = slice(first, after)
                both[:, own] = (
                    terms.prices(local_s[own], market[own], billed_wh[:, own]),
                    terms.export_prices(market[own]),
                )
        return both

    def _takeovers_s(self) -> Seconds:
        """When each tariff starts. A market's day may begin at another hour, until which a fixed tariff still holds."""
        starts_s = self._starts_s.copy()
        for place in range(1, len(starts_s)):
            if self.terms[place].tariff.follows_market and not self.terms[place - 1].tariff.follows_market:
                day = np.arange(starts_s[place], starts_s[place] + DAY_S, QUARTER_S)
                starts_s[place] = day[np.argmin(np.isnan(market_prices(self.household_id, day)))]
        return starts_s

    def _billed_wh(self, quarters: Seconds) -> Floats:
        """What its bill had drawn before each of these consecutive quarter hours, and after it."""
        bills = self.bill_edges(int(quarters[0]), int(quarters[-1]) + 1)
        edges = np.arange(bills[0] - bills[0] % QUARTER_S, quarters[-1] + QUARTER_S + 1, QUARTER_S)
        drawn_wh = whole(list(Appliance.objects.filter(household=self.household_id)), edges).energy_wh
        drawn_wh = drawn_wh + self._expected.between(edges) if self._expected else drawn_wh
        so_far_wh = np.append(0, np.cumsum(np.nan_to_num(drawn_wh)))
        earlier_wh = np.interp(bills, edges, so_far_wh)[bills.searchsorted(quarters, "right") - 1]
        return np.array([so_far_wh[-len(quarters) - 1 : -1], so_far_wh[-len(quarters) :]]) - earlier_wh

    def _read(self, start: int, end: int) -> Spans:
        """A period's first months and those with readings, so that the years between far-apart stamps cost nothing."""
        first = start // DAY_S
        later = Day.objects.filter(
            appliance__household=self.household_id, day__gte=first + _BLOCK_DAYS, day__lte=end // DAY_S
        )
        read = later.values_list("day", flat=True).distinct() if end // DAY_S >= first + _BLOCK_DAYS else ()
        firsts = {first, *(day - (day - first) % _BLOCK_DAYS for day in read)}
        return Spans.of((max(day * DAY_S, start), min((day + _BLOCK_DAYS) * DAY_S, end)) for day in firsts)


def _accrued(accrual: Accrual, edges: Seconds, prices: Floats) -> Priced:
    first = int(np.clip(edges.searchsorted(accrual.edges[0], "right") - 1, 0, len(prices) - 1))
    after = max(int(edges.searchsorted(accrual.edges[-1])), first + 1)
    return Priced(accrual.between(edges[first : after + 1]), prices[first:after])
