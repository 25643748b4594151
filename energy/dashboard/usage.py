"""Where a household's energy went in a period. A whole-house meter is never added to its own circuits."""

from dataclasses import dataclass

import numpy as np

from energy.dashboard.calendar import divided
from energy.history.buckets import Buckets, buckets
from energy.history.split.channels import shown_estimates
from energy.history.supplies import through
from energy.history.whole import whole
from energy.money.prices import Prices
from energy.money.waste import Waste, waste
from energy.reports.difference.makeup import Makeup
from households.models import Appliance, Household
from households.roles import Flow, Role


@dataclass(frozen=True)
class Share:
    appliance: Appliance
    energy_wh: float | None
    export_wh: float
    wasted_wh: float
    coverage: float
    cost: float | None


@dataclass(frozen=True)
class Meter:
    """The grid connection, the solar panels or the battery, as one row however many channels measure it."""

    role: Role
    channel: Appliance  # the one that it goes by
    energy_wh: float | None
    export_wh: float | None
    wasted_wh: float
    coverage: float


@dataclass(frozen=True)
class Bar:
    start_s: int
    energy_wh: float | None
    partial: bool


@dataclass(frozen=True)
class Usage:
    appliances: list[Share]  # greatest first
    meters: list[Meter]
    metered: bool  # whether the total and the bars come from the meters
    total_wh: float | None
    export_wh: float | None
    solar_wh: float | None
    used_wh: float | None
    always_on_wh: float | None  # beyond the appliances, and given only beside estimates
    unexplained_wh: float | None  # negative where the appliances also ran on the home's own generation
    currency: str | None
    cost: float | None  # of the part of the total that has a price, without the standing charge
    unpriced_wh: float
    earned: float | None
    wasted_cost: float | None
    unit: str
    bars: list[Bar]

    @property
    def wasted_wh(self) -> float:
        return sum(share.wasted_wh for share in self.appliances) + sum(meter.wasted_wh for meter in self.meters)

    @property
    def self_used_wh(self) -> float | None:
        return None if self.solar_wh is None or self.export_wh is None else max(self.solar_wh - self.export_wh, 0)

    @property
    def greatest_wh(self) -> float:
        parts_wh = self.unexplained_wh, self.always_on_wh, *(share.energy_wh for share in self.appliances)
        return max(each or 0 for each in parts_wh)

    @property
    def has_plugs(self) -> bool:
        return not all(share.appliance.estimated for share in self.appliances)

    @property
    def has_estimates(self) -> bool:
        return any(share.appliance.estimated for share in self.appliances)

    @property
    def has_gaps(self) -> bool:
        return any(bar.partial for bar in self.bars)

    @property
    def tallest_wh(self) -> float:
        return max(bar.energy_wh or 0 for bar in self.bars)


def usage(household: Household, start: int, end: int) -> Usage:
    appliances = [
        each
        for each in Appliance.objects.filter(household=household).select_related("household", "part_of")
        if each.counts
    ]
    unit, edges = divided(start, end, household.zone)
    estimates = list(shown_estimates(household))
    found = buckets([appliance.pk for appliance in (*appliances, *estimates)], edges)
    estimates = [each for each in estimates if found[each.pk].known_s.any()]
    prices = Prices(household)
    wasted = waste(prices, start, end)
    costs = prices.of_energy(list(found), start, end)
    shown = [*appliances, *estimates]
    shares = [_share(each, found[each.pk], wasted.get(each.pk), costs[each.pk], end - start) for each in shown]
    shares.sort(key=lambda share: -1 if share.energy_wh is None else share.energy_wh, reverse=True)
    circuits = [share for share in shares if share.appliance.role == Role.APPLIANCE]
    total = whole(appliances, edges, found)
    period = whole(appliances, np.array([start, end])) if len(circuits) < len(shares) else total
    export_wh, solar_wh, used_wh = (_known(each.sum()) for each in (period.export_wh, period.solar_wh, period.used_wh))
    drawn_wh = float(total.energy_wh.sum()) if total.counted else None
    batteries = [each for each in appliances if each.role == Role.BATTERY and not each.part_of_id]
    charged_wh, discharged_wh = (
        float(through(batteries, flow, found, len(edges) - 1).wh.sum()) for flow in (Flow.DRAWS, Flow.FEEDS)
    )
    meters = [
        _meter(Role.GRID, shares, drawn_wh, export_wh),
        _meter(Role.SOLAR, shares, None, solar_wh),
        _meter(Role.BATTERY, shares, charged_wh, discharged_wh),
        _meter(Role.HOME, shares, used_wh, None),
    ]
    charges = prices.charges(appliances, start, end) if prices.currency else None
    unexplained_wh, always_on_wh = total.unexplained_wh, None
    if estimates and total.metered:
        left_wh = total.home_wh if unexplained_wh is None else unexplained_wh
        left_wh -= sum(float(found[each.pk].energy_wh.sum()) for each in estimates)
        always_on_wh = min(Makeup(shown, prices, start, end).always_on_wh(), max(left_wh, 0))
        unexplained_wh = left_wh - always_on_wh
    partial = total.known_s < 0.9 * np.diff(edges)
    return Usage(
        appliances=circuits,
        meters=[meter for meter in meters if meter],
        metered=total.metered,
        total_wh=drawn_wh,
        export_wh=export_wh,
        solar_wh=solar_wh,
        used_wh=used_wh,
        always_on_wh=always_on_wh,
        unexplained_wh=unexplained_wh,
        currency=prices.currency,
        cost=charges.drawn.priced_cost if charges else None,
        unpriced_wh=charges.drawn.unpriced_wh if charges else 0,
        earned=charges.earned if charges else None,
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


def _meter(role: Role, shares: list[Share], energy_wh: float | None, export_wh: float | None) -> Meter | None:
    own = [share for share in shares if share.appliance.role == role and share.energy_wh is not None]
    if not own:
        return None
    main = min(own, key=lambda share: bool(share.appliance.phase or share.appliance.part_of_id))
    wasted_wh, coverage = sum(each.wasted_wh for each in own), max(each.coverage for each in own)
    return Meter(role, main.appliance, energy_wh, export_wh, wasted_wh, coverage)


def _known(energy_wh: float) -> float | None:
    return None if np.isnan(energy_wh) else float(energy_wh)


def _total(costs: list[float | None]) -> float | None:
    """None if any has no price, as a part would pass for the whole."""
    total = float(np.array(costs, float).sum())
    return total if costs and not np.isnan(total) else None
