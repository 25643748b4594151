"""Energy used during alerts, with each watt counted once, and its cost."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from energy.alerts.models import Alert
from energy.money.accrual import Accrual, accruals
from energy.money.prices import Prices
from energy.series.spans import Seconds, all_edges
from households.models import Appliance
from households.roles import Role

# A rise in the always-on load is not among them, as that load is accounted for apart.
WASTEFUL = (Alert.Kind.VACANCY, Alert.Kind.OVERRUN, Alert.Kind.OVERLOAD, Alert.Kind.UNUSUAL)


@dataclass(frozen=True, eq=False)
class Waste:
    accrual: Accrual
    cost: float | None  # None unless all of it has a price

    @property
    def energy_wh(self) -> float:
        return self.accrual.total_wh


def waste(prices: Prices, start: int, end: int, kinds: Sequence[str] = WASTEFUL) -> dict[int, Waste]:
    """The part of a household's alerts that lies in a period, by channel, unless a resident has called them normal.

    A meter's or a circuit's waste leaves out what the alerts within it explain, so the channels can be added.
    """
    appliances = Appliance.with_estimates.filter(household=prices.household_id).in_bulk()
    meters = {pk for pk, appliance in appliances.items() if appliance.role != Role.APPLIANCE}
    alerts = Alert.objects.filter(kind__in=kinds, normal=False).during(start, end)
    by_channel = defaultdict(list)
    # Coming near the main fuse is a risk, and wastes nothing.
    for alert in alerts.filter(channel__in=appliances).exclude(channel__in=meters, kind=Alert.Kind.OVERLOAD).order_by():
        by_channel[alert.channel_id].append(alert)
    if not by_channel:
        return {}
    cuts = prices.between(start, end)[0]
    found = {pk: _once(each, cuts).within(start, end) for pk, each in by_channel.items()}
    around = {pk: _around(pk, appliances, meters) for pk in found}
    for pk in sorted(found, key=lambda pk: -len(around[pk])):
        found[pk] = _less(found[pk], [found[inner] for inner in found if pk in around[inner]])
    return {pk: Waste(accrual, prices.of_accrual(accrual)) for pk, accrual in found.items()}


def _around(pk: int, appliances: dict[int, Appliance], meters: set[int]) -> set[int]:
    """The channels whose readings include this one's."""
    if pk in meters:
        return set()
    outer = appliances[pk].part_of_id
    return {outer} | _around(outer, appliances, meters) if outer in appliances else meters


def _once(alerts: list[Alert], cuts: Seconds) -> Accrual:
    """One channel's alerts together. Where two overlap, the greater counts."""
    each = accruals(alerts, all_edges(cuts, [(alert.start_s, alert.end_s) for alert in alerts]))
    edges = all_edges(*(accrual.edges for accrual in each))
    energy_wh = np.zeros(len(edges) - 1)
    for accrual in each:
        first, last = edges.searchsorted(accrual.edges[[0, -1]])
        energy_wh[first:last] = np.maximum(energy_wh[first:last], accrual.between(edges[first : last + 1]))
    return Accrual(edges, energy_wh)


def _less(excess: Accrual, explained: list[Accrual]) -> Accrual:
    explained_wh = sum(accrual.between(excess.edges) for accrual in explained)
    return Accrual(excess.edges, (excess.energy_wh - explained_wh).clip(min=0))
