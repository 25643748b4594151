"""A household's whole load by the quarter hour, from the stored rollups."""

from collections.abc import Sequence
from datetime import tzinfo

import numpy as np

from energy.detection.meter import resting
from energy.detection.meter.load import HOUR_S, QUARTER_S, SUN_MEMORY_DAYS, Load
from energy.history.buckets import buckets
from energy.history.models import Day
from energy.history.whole import whole
from energy.series.spans import DAY_S
from households.models import Appliance


def always_on_w(appliances: Sequence[Appliance], zone: tzinfo, start: int, end: int) -> float | None:
    """The household's always-on load over a period. None without a day of readings an hour apart or less."""
    return resting.always_on_w(load_of(appliances, zone, start - SUN_MEMORY_DAYS * DAY_S, end), start)


def load_of(appliances: Sequence[Appliance], zone: tzinfo, start: int, end: int) -> Load:
    """Over the whole hours that a period touches. Readings more than an hour apart count as unknown."""
    edges = np.arange(start // HOUR_S * HOUR_S, -(-end // HOUR_S) * HOUR_S + 1, QUARTER_S)
    found = buckets([appliance.pk for appliance in appliances], edges)
    total = whole(appliances, edges, found)
    days = Day.objects.filter(appliance__in=total.counted, day__range=(start // DAY_S, end // DAY_S))
    fine = np.isin(edges[:-1] // DAY_S, list(days.filter(step_s__lte=HOUR_S).values_list("day", flat=True)))
    mean_w = total.energy_wh * HOUR_S / np.where(fine & (total.known_s > 0), total.known_s, np.nan)
    exported = sum((each.export_wh for each in found.values()), np.zeros(len(mean_w))) > 0
    return Load(int(edges[0]), zone, mean_w, np.full(len(mean_w), np.nan), exported, total.metered)
