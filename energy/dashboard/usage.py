"""Where a household's energy went in a period. A whole-house meter is never added to its own circuits."""

from dataclasses import dataclass

import numpy as np

from energy.dashboard.calendar import divided
from energy.dashboard.waste import wasted_wh
from energy.history.buckets import Buckets, buckets, even_edges
from energy.history.days import THREE_HOURS_S
from households.kinds import Kind
from households.models import Appliance, Household


@dataclass(frozen=True)
class Share:
    appliance: Appliance
    energy_wh: float | None
    export_wh: float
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
    meters: list[Share]
    metered: bool  # whether the total and the bars come from the meters
    total_wh: float | None
    unexplained_wh: float | None  # negative where the appliances also ran on the home's own generation
    unit: str
    bars: list[Bar]

    @property
    def wasted_wh(self) -> float:
        return sum(share.wasted_wh for share in self.appliances)

    @property
    def export_wh(self) -> float:
        return sum(share.export_wh for share in self.meters)

    @property
    def greatest_wh(self) -> float:
        return max([self.unexplained_wh or 0, *(share.energy_wh or 0 for share in self.appliances)])

    @property
    def tallest_wh(self) -> float:
        return max(bar.energy_wh or 0 for bar in self.bars)


def usage(household: Household, start: int, end: int) -> Usage:
    appliances = list(Appliance.objects.filter(household=household).select_related("household"))
    unit, edges = divided(start, end, household.zone)
    found = buckets([appliance.pk for appliance in appliances], edges)
    wasted = wasted_wh(household, start, end)
    shares = [_share(each, found[each.pk], wasted.get(each.pk, 0), end - start) for each in appliances]
    shares.sort(key=lambda share: -1 if share.energy_wh is None else share.energy_wh, reverse=True)
    meters = [share for share in shares if share.appliance.kind == Kind.MAINS]
    circuits = [share for share in shares if share.appliance.kind != Kind.MAINS]
    meter_ids, circuit_ids = ([share.appliance.pk for share in group if share.coverage] for group in (meters, circuits))

    counted = [found[pk] for pk in meter_ids or circuit_ids]
    energy_wh, known_s = np.zeros((2, len(edges) - 1))
    for each in counted:
        energy_wh += each.energy_wh
        known_s += each.known_s
    partial = known_s < 0.9 * len(counted) * np.diff(edges)
    return Usage(
        appliances=circuits,
        meters=meters,
        metered=bool(meter_ids),
        total_wh=float(energy_wh.sum()) if counted else None,
        unexplained_wh=_unexplained_wh(meter_ids, circuit_ids, start, end) if meter_ids and circuit_ids else None,
        unit=unit,
        bars=[
            Bar(int(edges[n]), float(energy_wh[n]) if known_s[n] else None, bool(partial[n]))
            for n in range(len(known_s))
        ],
    )


def _share(appliance: Appliance, found: Buckets, wasted: float, period_s: int) -> Share:
    known_s = float(found.known_s.sum())
    energy_wh = float(found.energy_wh.sum()) if known_s else None
    return Share(appliance, energy_wh, float(found.export_wh.sum()), wasted, known_s / period_s)


def _unexplained_wh(meter_ids: list[int], circuit_ids: list[int], start: int, end: int) -> float:
    """The appliances are taken off only for the time that the meter was reading."""
    edges = even_edges(start, end, int(np.clip((end - start) // THREE_HOURS_S, 1, 3000)))
    found = buckets([*meter_ids, *circuit_ids], edges)
    reading = np.max([found[pk].known_s for pk in meter_ids], axis=0) / np.diff(edges)
    drawn_wh = sum(found[pk].energy_wh.sum() for pk in meter_ids)
    return float(drawn_wh - sum(found[pk].energy_wh @ reading for pk in circuit_ids))
