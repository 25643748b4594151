"""An appliance's mean power by day and hour, on the household's clock."""

from datetime import timedelta
from typing import Any

import numpy as np

from energy.dashboard.calendar import last_days
from energy.dashboard.plots.values import listed
from energy.history.buckets import buckets
from households.models import Appliance
from households.times import instant, midnight

MOST_DAYS = 366


def heatmap(appliance: Appliance, start: int, end: int) -> dict[str, Any]:
    """An hour that the clocks repeat is the mean of both, and one that they skip is unknown."""
    zone = appliance.household.zone
    start, end = last_days((start, end), MOST_DAYS, zone)
    first = instant(start, zone).date()
    edges = np.arange(midnight(first, zone), end + 3600, 3600)
    hours = buckets([appliance.pk], edges)[appliance.pk]
    local = [instant(edge, zone) for edge in edges[:-1].tolist()]
    dates = [first + timedelta(n) for n in range((local[-1].date() - first).days + 1)]
    cells = [moment.hour * len(dates) + (moment.date() - first).days for moment in local]
    net_wh, known_s = (
        np.bincount(cells, values, 24 * len(dates)) for values in (hours.energy_wh - hours.export_wh, hours.known_s)
    )
    with np.errstate(invalid="ignore"):
        mean_w = net_wh * 3600 / known_s
    return {
        "days": [day.isoformat() for day in dates],
        "midnights": [midnight(day, zone) for day in [*dates, dates[-1] + timedelta(1)]],
        "mean_w": listed(mean_w.reshape(24, -1)),
    }
