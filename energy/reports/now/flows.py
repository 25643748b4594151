"""What the home is using and drawing at one instant, from each channel's power."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from energy.history.balance import balance, outside_circuits
from energy.history.buckets import Buckets
from energy.history.supplies import Energy, through
from energy.series.trace import Trace
from households.models import Appliance
from households.roles import Flow, Role

_HOUR = np.array([0, 3600])  # over which a steady power's watt-hours are its watts
_TO_KNOW = {Role.GRID: Flow.DRAWS, Role.HOME: Flow.DRAWS, Role.SOLAR: Flow.FEEDS, Role.BATTERY: Flow.FEEDS}


@dataclass(frozen=True)
class Flows:
    """None is unknown."""

    used_w: float | None
    drawn_w: float | None
    export_w: float | None = None
    solar_w: float | None = None
    battery_w: float | None = None  # positive while it charges

    @property
    def discharge_w(self) -> float | None:
        return None if self.battery_w is None else max(-self.battery_w, 0)


def flows(channels: Sequence[Appliance], power_w: Mapping[int, float | None]) -> Flows:
    """Unlike a period's total, which has its coverage beside it, a figure is unknown if any part of it is."""
    found = {each.pk: Buckets.of_pieces(Trace.of(_HOUR, [_or_nan(power_w[each.pk])])) for each in channels}
    apart = outside_circuits(channels, found)
    by_role = {role: [each for each in channels if each.role == role] for role in _TO_KNOW}
    whole = {role for role, alike in by_role.items() if alike and _all_report(alike, _TO_KNOW[role], found)}
    net = balance([each for role in whole for each in by_role[role]], apart, _HOUR)
    own_unknown = any(by_role[role] and role not in whole for role in (Role.SOLAR, Role.BATTERY))
    used_w = None if own_unknown and Role.HOME not in whole else _watts(net.used)
    boundary = (None, None) if own_unknown and Role.GRID not in whole else (_watts(net.drawn), _watts(net.exported))
    batteries_w = [_watts(through(by_role[Role.BATTERY], flow, apart, 1)) for flow in (Flow.DRAWS, Flow.FEEDS)]
    battery_w = batteries_w[0] - batteries_w[1] if batteries_w[0] is not None and batteries_w[1] is not None else None
    solar_w = _watts(net.generated)
    if not (by_role[Role.GRID] or by_role[Role.HOME]):
        plugs = [apart[each.pk] for each in channels if each.role == Role.APPLIANCE and power_w[each.pk] is not None]
        used_w = sum(float(each.energy_wh[0]) for each in plugs) if plugs else None
        boundary = None if own_unknown or solar_w or battery_w else used_w, None
    # Readings a few seconds apart can leave a little less than nothing; more than that is power that nothing measures.
    if used_w is not None and used_w < 0:
        used_w = 0 if -used_w <= 0.05 * (boundary[1] or 0) else None
    return Flows(used_w, *boundary, solar_w, battery_w if Role.BATTERY in whole else None)


def _all_report(channels: list[Appliance], flow: Flow, found: Mapping[int, Buckets]) -> bool:
    """Whether each of their separate supplies is known, with all its phases."""
    outermost = [each for each in channels if not each.part_of_id and each.flow in (flow, Flow.BOTH)]
    supplies = {each.supply.casefold() for each in outermost}
    alike = ([each for each in channels if each.supply.casefold() == supply] for supply in supplies)
    return bool(supplies) and all(_watts(through(each, flow, found, 1)) is not None for each in alike)


def _watts(energy: Energy) -> float | None:
    return float(energy.wh[0]) if energy.known_s[0] >= _HOUR[1] else None


def _or_nan(value: float | None) -> float:
    return np.nan if value is None else value
