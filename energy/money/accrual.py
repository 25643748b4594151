"""When an alert's energy was used, so that it can be priced exactly and split between periods."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.alerts.models import Alert
from energy.detection.outline import Flag
from energy.history import days
from energy.history.buckets import buckets
from energy.history.days import QUARTER_S
from energy.series.spans import Seconds, Spans, all_edges
from households.models import Appliance
from households.roles import Role

_CONDITIONS: dict[str, int] = {
    Alert.Kind.OVERLOAD: Flag.HIGH,
    Alert.Kind.OVERRUN: Flag.ON,
    Alert.Kind.VACANCY: Flag.VACANT,
}
_ABOVE_A_LEVEL = (Alert.Kind.VACANCY, Alert.Kind.OVERLOAD)


@dataclass(frozen=True, eq=False)
class Accrual:
    """Energy between consecutive edges, taken as even within each piece."""

    edges: Seconds
    energy_wh: NDArray[np.float64]

    @property
    def total_wh(self) -> float:
        return float(self.energy_wh.sum())

    def between(self, edges: Seconds) -> NDArray[np.float64]:
        return np.diff(np.interp(edges, self.edges, np.append(0, np.cumsum(self.energy_wh))))

    def within(self, start: int, end: int) -> "Accrual":
        edges = all_edges(self.edges.clip(start, end), [start, end])
        return Accrual(edges, self.between(edges))


def accruals(alerts: Sequence[Alert], cuts: Seconds) -> list[Accrual]:
    """Spread each alert's own energy over its time. Only an alert that one of the sorted `cuts` divides is measured."""
    found = [Accrual(np.array([each.start_s, each.end_s]), np.array([each.energy_wh or 0.0])) for each in alerts]
    divided = defaultdict(list)
    for place, alert in enumerate(alerts):
        if alert.energy_wh and cuts.searchsorted(alert.start_s, "right") < cuts.searchsorted(alert.end_s):
            divided[alert.channel_id].append(place)
    for appliance in Appliance.with_estimates.filter(pk__in=divided):
        places = divided[appliance.pk]
        for place, accrual in zip(places, _measured(appliance, [alerts[place] for place in places]), strict=True):
            found[place] = accrual
    return found


def _measured(appliance: Appliance, alerts: list[Alert]) -> Iterator[Accrual]:
    """An appliance's alert follows what it drew, without its pauses. A meter's alert is only an excess."""
    drawn, flags = drawn_with_flags(appliance.pk, Spans.of((alert.start_s, alert.end_s) for alert in alerts))
    for alert in alerts:
        first, after = drawn.edges.searchsorted(alert.start_s, "right"), drawn.edges.searchsorted(alert.end_s)
        edges = np.concatenate(([alert.start_s], drawn.edges[first:after], [alert.end_s]))
        weights = Accrual(drawn.edges[first - 1 : after + 1], drawn.energy_wh[first - 1 : after]).between(edges)
        held, lengths_s, energy_wh = flags[first - 1 : after], np.diff(edges), alert.energy_wh or 0
        if appliance.role == Role.APPLIANCE:
            if alert.duration_s < alert.end_s - alert.start_s:
                weights *= held & _CONDITIONS.get(alert.kind, Flag.KNOWN) > 0
        elif alert.kind in _ABOVE_A_LEVEL:
            weights = _above_a_level(weights, lengths_s, energy_wh)
        else:  # a load that stayed on, beneath the home's ordinary ups and downs
            weights = lengths_s * (held & Flag.KNOWN > 0).astype(float)
        shares = weights if weights.any() else lengths_s
        yield Accrual(edges, energy_wh * shares / shares.sum())


def drawn_with_flags(appliance_id: int, spans: Spans) -> tuple[Accrual, NDArray[np.uint16]]:
    """What was drawn, and the rules' flags, in pieces that end at each change of flags and each quarter hour."""
    outline = days.outline(appliance_id, int(spans.start[0]), int(spans.end[-1]))
    quarters = [np.arange(start // QUARTER_S * QUARTER_S, end, QUARTER_S) for start, end in spans]
    grid = all_edges([outline.start, outline.end], *quarters)
    both_wh = buckets([appliance_id], grid)[appliance_id].energy_wh, outline.stretches["energy_wh"]
    edges, firsts = np.unique(np.concatenate((grid, outline.edges)), return_index=True)
    so_far_wh = np.concatenate([np.append(0, np.cumsum(each, dtype=float)) for each in both_wh])[firsts]
    flags = outline.stretches["flags"][outline.edges.searchsorted(edges[:-1], "right") - 1]
    return Accrual(edges, np.diff(so_far_wh).clip(min=0)), flags


def _above_a_level(drawn_wh: NDArray[np.float64], lengths_s: Seconds, excess_wh: float) -> NDArray[np.float64]:
    """What was drawn above the one steady level that leaves this much excess."""
    order = np.argsort(-drawn_wh / lengths_s)
    levels = np.append((drawn_wh / lengths_s)[order], 0)
    above_wh = np.append(0, np.cumsum(-np.diff(levels) * np.cumsum(lengths_s[order])))
    return (drawn_wh - np.interp(excess_wh, above_wh, levels) * lengths_s).clip(min=0)
