"""A household's whole load by the quarter hour, from the stored rollups."""

from collections.abc import Sequence
from datetime import tzinfo

import numpy as np
from numpy.typing import NDArray

from energy.detection.meter import resting
from energy.detection.meter.load import HOUR_S, QUARTER_S, SUN_MEMORY_DAYS, Load
from energy.history.buckets import buckets
from energy.history.models import Day
from energy.history.whole import whole
from energy.series.spans import DAY_S, Seconds
from households.models import Appliance
from households.roles import Role

SUPPLIES = Role.GRID, Role.HOME, Role.SOLAR, Role.BATTERY
COARSEST_S = HOUR_S + 60  # readings further apart cannot show when a load came on
FAST_S = 75  # a minute, for a meter that does not keep time


def always_on_w(appliances: Sequence[Appliance], zone: tzinfo, start: int, end: int) -> float | None:
    """The household's always-on load over a period. None without a day of readings an hour apart or less."""
    return resting.always_on_w(load_of(appliances, zone, start - SUN_MEMORY_DAYS * DAY_S, end), start)


def load_of(appliances: Sequence[Appliance], zone: tzinfo, start: int, end: int) -> Load:
    """Over the whole hours that a period touches. Plugs are added up only where there is no meter or inverter."""
    edges = np.arange(start // HOUR_S * HOUR_S, -(-end // HOUR_S) * HOUR_S + 1, QUARTER_S)
    channels = [each for each in appliances if each.role in SUPPLIES] if meter_among(appliances) else appliances
    found = buckets([each.pk for each in channels], edges)
    total = whole(channels, edges, found, by_quarter=True)
    homes = [each.pk for each in channels if each.role == Role.HOME and found[each.pk].known_s.any()]
    measured = ~np.isnan(total.used_wh) & bool(homes or any(each.role == Role.SOLAR for each in channels))
    step_s = _steps_s([*total.counted, *homes], edges)
    known_s = np.where((step_s <= COARSEST_S) & (2 * total.known_s >= QUARTER_S), total.known_s, np.nan)
    mean_w = np.where(measured, total.used_wh, total.energy_wh) * HOUR_S / known_s

    dips_w = np.nansum([found[pk].mean_w - found[pk].min_w for pk in homes or total.counted], axis=0)
    if not homes:  # a meter's dips in sunshine are the clouds'
        dips_w = np.where(measured & (total.solar_wh > 0), 0, dips_w)
    least_w = np.where(step_s <= FAST_S, mean_w - dips_w, np.nan)
    exported = ~measured & ((total.export_wh > 0) | (total.solar_wh > 0))
    return Load(int(edges[0]), zone, mean_w, least_w, exported, ~measured & total.metered)


def meter_among(appliances: Sequence[Appliance]) -> Appliance | None:
    """The channel that has the whole home's alerts: its first meter, or else an inverter's figure for the home."""
    candidates = (each for each in appliances if each.role in (Role.GRID, Role.HOME) and not each.only_feeds)
    return min(candidates, key=lambda each: (each.role != Role.GRID, each.pk), default=None)


def _steps_s(channel_ids: list[int], edges: Seconds) -> NDArray[np.float64]:
    """For each quarter hour, the finest step of these channels on its day."""
    days = edges[:-1] // DAY_S
    rows = Day.objects.filter(appliance__in=channel_ids, day__range=(int(days[0]), int(days[-1])))
    day, step_s = np.array(rows.values_list("day", "step_s"), np.int64).reshape(-1, 2).T
    finest_s = np.full(days[-1] - days[0] + 1, np.inf)
    np.minimum.at(finest_s, day - days[0], step_s)
    return finest_s[days - days[0]]
