"""Energy used during alerts, with each second counted once."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from energy.alerts.models import Alert
from energy.history import days
from energy.history.buckets import buckets
from energy.series.spans import Seconds, Spans
from households.kinds import Kind
from households.models import Household

WASTEFUL = (Alert.Kind.VACANCY, Alert.Kind.OVERRUN, Alert.Kind.OVERLOAD)


@dataclass(frozen=True, eq=False)
class Waste:
    spans: Spans
    energy_wh: np.ndarray  # of each span

    def cost(self, edges: Seconds, prices: np.ndarray) -> float:
        """At each span's mean price, so near but not exact where the price changes within one. NaN if unpriced."""

        def mean(values: np.ndarray) -> np.ndarray:
            so_far = np.append(0, np.cumsum(values * np.diff(edges)))
            before, after = np.interp([self.spans.start, self.spans.end], edges, so_far)
            return (after - before) / self.spans.lengths_s

        unpriced = mean(np.isnan(prices)).any()
        return np.nan if unpriced else float(self.energy_wh @ mean(np.nan_to_num(prices)) / 1000)


def waste(household: Household, start: int, end: int) -> dict[int, Waste]:
    """By appliance. What a resident has called normal is not waste, and a meter's would repeat its circuits'."""
    alerts = Alert.objects.filter(household=household, kind__in=WASTEFUL, normal=False).during(start, end)
    rows = alerts.exclude(channel__appliance__kind=Kind.MAINS).order_by()
    by_appliance = defaultdict(list)
    for pk, *alert in rows.values_list("channel_id", "start_s", "end_s", "energy_wh"):
        by_appliance[pk].append(alert)
    return {pk: _once(pk, np.array(each, float), start, end) for pk, each in by_appliance.items()}


def _once(appliance_id: int, alerts: np.ndarray, start: int, end: int) -> Waste:
    """An alert's own figure stands unless it overlaps another or the period cuts it. Then its time is measured."""
    groups = Spans.of(map(tuple, alerts[:, :2].astype(int).tolist()))
    group_of = np.searchsorted(groups.start, alerts[:, 0], "right") - 1
    energy_wh = np.bincount(group_of, np.nan_to_num(alerts[:, 2]))

    if (shared := np.bincount(group_of) > 1).any():
        overlaps = groups[shared]
        outline = days.outline(appliance_id, int(overlaps.start[0]), int(overlaps.end[-1]))
        so_far = np.append(0, np.cumsum(outline.stretches["energy_wh"], dtype=float))
        before, after = np.interp([overlaps.start, overlaps.end], outline.edges, so_far)
        energy_wh[shared] = np.minimum(energy_wh[shared], after - before)
    for cut in np.flatnonzero((groups.start < start) | (groups.end > end)):
        inside = np.clip([groups.start[cut], groups.end[cut]], start, end)
        energy_wh[cut] = min(energy_wh[cut], buckets([appliance_id], inside)[appliance_id].energy_wh[0])
    return Waste(Spans(groups.start.clip(min=start), groups.end.clip(max=end)), energy_wh)
