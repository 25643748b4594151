"""What a whole home used and was expected to, for the timeline of its meter."""

from typing import Any

import numpy as np

from energy.alerts.models import Alert
from energy.dashboard.plots.values import listed
from energy.detection.meter.absence import allowed_w
from energy.detection.meter.load import QUARTERS, SUN_MEMORY_DAYS, Load
from energy.detection.meter.resting import resting_w
from energy.detection.meter.usual import Usual
from energy.detection.meter.windows import Watts
from energy.history.meter.loads import load_of
from energy.history.periods import recorded
from energy.series.spans import DAY_S, Seconds, Spans
from households.models import Appliance

_RESTING_FROM_S = 14 * DAY_S  # a shorter view has too few days for a line


def expected(meter: Appliance, edges: Seconds, own_w: Watts) -> dict[str, Any]:
    """Between the edges: the band, the always-on load, and the home's use where that is not the meter's `own_w`."""
    household, known = meter.household, recorded(meter.household)
    if not known or edges[0] >= known[1] or edges[-1] <= known[0]:
        return {}
    start, end = max(int(edges[0]) - SUN_MEMORY_DAYS * DAY_S, known[0]), min(int(edges[-1]) + DAY_S, known[1])
    load = load_of(list(Appliance.objects.filter(household=household)), household.zone, start, end)
    alerts = [each for each in household.alerts.of_whole_home().during(start, end) if each.is_excess]
    faults = [each for each in alerts if each.kind != Alert.Kind.DRIFT and not each.normal]
    band_w = Usual(load).band_w(Spans.of((each.start_s, each.end_s) for each in faults))
    low_w, high_w = (side.repeat(QUARTERS) for side in band_w)
    for alert in faults:
        if alert.kind == Alert.Kind.VACANCY:
            inside, rest_w = slice(load.quarter_at(alert.start_s), load.quarter_at(alert.end_s)), alert.limit or 0
            low_w[inside], high_w[inside] = np.fmin(low_w[inside], rest_w), rest_w + allowed_w(rest_w)

    used_w = _means(load, load.mean_w, edges)
    drawn = {"low": listed(_means(load, low_w, edges)), "high": listed(_means(load, high_w, edges))}
    if abs(np.nansum(used_w - own_w)) > 0.05 * np.nansum(np.abs(used_w)):
        drawn["used"] = listed(used_w)
    if edges[-1] - edges[0] >= _RESTING_FROM_S:
        drawn["resting"] = listed(_means(load, resting_w(load)[load.day].repeat(QUARTERS), edges))
    return drawn


def _means(load: Load, quarters_w: Watts, edges: Seconds) -> Watts:
    """Over the time in which the home's use is known."""
    known = ~np.isnan(quarters_w + load.mean_w)
    total, count = (
        np.diff(np.interp(edges, load.edges, np.append(0, np.cumsum(values))))
        for values in (np.where(known, quarters_w, 0), known)
    )
    return np.asarray(total / np.where(count > 0, count, np.nan))
