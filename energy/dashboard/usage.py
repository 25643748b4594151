"""Where a household's energy went in a period. A whole-house meter is never added to its own circuits."""

from dataclasses import dataclass

import numpy as np

from energy.dashboard.calendar import divided
from energy.history.buckets import Buckets, buckets
from energy.history.whole import whole
from energy.money.prices import Prices
from energy.money.waste import Waste, waste
from households.models import Appliance, Household
from households.roles import Role


@dataclass(frozen=True)
class Share:
    appliance: Appliance
    energy_wh: float | None
    export_wh: float
    wasted_wh: float
    coverage: float
    cost: float | None


@dataclass(frozen=True)
class Bar:
    start_s: int
    energy_wh: float | None
    partial: bool


@dataclass(frozen=True)
class Usage:
    appliances: list[Share]  # greatest first
    meters: list[Share]
    metered: bool  # whether the total and the bars come from the meters
    total_wh: float | None
    unexplained_wh: float | None  # negative where the appliances also ran on the home's own generation
    currency: str | None
    cost: float | None  # of the total, without the standing charge
    wasted_cost: float | None
    unit: str
    bars: list[Bar]

    @property
    def wasted_wh(self) -> float:
        return sum(share.wasted_wh for share in self.appliances + self.meters)

    @property
    def export_wh(self) -> float:
        return sum(share.export_wh for share in self.meters)

    @property
    def greatest_wh(self) -> float:
        return max([self.unexplained_wh or 0, *(share.energy_wh or 0 for share in self.appliances)])

    @property
    def has_gaps(self) -> bool:
        return any(bar.partial for bar in self.bars)

    @property
    def tallest_wh(self) -> float:
        return max(bar.energy_wh or 0 for bar in self.bars)


def usage(household: Household, start: int, end: int) -> Usage:
    appliances = list(Appliance.objects.filter(household=household).select_related("household"))
    unit, edges = divided(start, end, household.zone)
    found = buckets([appliance.pk for appliance in appliances], edges)
    prices = Prices(household)
    wasted = waste(prices, start, end)
    costs = prices.of_energy(list(found), start, end)
    shares = [_share(each, found[each.pk], wasted.get(each.pk), costs[each.pk], end - start) for each in appliances]
    shares.sort(key=lambda share: -1 if share.energy_wh is None else share.energy_wh, reverse=True)
    meters = [share for share in shares if share.appliance.role == Role.GRID]
    circuits = [share for share in shares if share.appliance.role == Role.APPLIANCE]
    total = whole(appliances, edges, found)
    partial = total.known_s < 0.9 * np.diff(edges)
    return Usage(
        appliances=circuits,
        meters=meters,
        metered=total.metered,
        total_wh=float(total.energy_wh.sum()) if total.counted else None,
        unexplained_wh=total.unexplained_wh,
        currency=prices.currency,
        cost=prices.of_whole(appliances, start, end),
        wasted_cost=_total([each.cost for each in wasted.values()]),
        unit=unit,
        bars=[
            Bar(int(edges[n]), float(total.energy_wh[n]) if total.known_s[n] else None, bool(partial[n]))
            for n in range(len(partial))
        ],
    )


def _share(appliance: Appliance, found: Buckets, wasted: Waste | None, cost: float | None, period_s: int) -> Share:
    known_s = float(found.known_s.sum())
    energy_wh = float(found.energy_wh.sum()) if known_s else None
    wasted_wh = wasted.energy_wh if wasted else 0
    return Share(appliance, energy_wh, float(found.export_wh.sum()), wasted_wh, known_s / period_s, cost)


def _total(costs: list[float | None]) -> float | None:
    """None if any has no price, as a part would pass for the whole."""
    total = float(np.array(costs, float).sum())
    return total if costs and not np.isnan(total) else None
