"""Totals that may be wrong, each beside what it would be if the proposal behind it were accepted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from energy.history.buckets import buckets
from energy.history.placement.choosing import as_proposed
from energy.history.whole import Whole, whole
from households.models import Appliance

_TOTALS = {"energy_wh": "Drawn", "export_wh": "Sent to the grid", "solar_wh": "Generated", "used_wh": "Used"}


@dataclass(frozen=True)
class Doubt:
    why: str
    channels: list[Appliance]
    totals: list[tuple[str, float, float]]  # those that would change: the name, as counted now, and as proposed


def doubts(appliances: Sequence[Appliance], start: int, end: int) -> list[Doubt]:
    by_reason = defaultdict(list)
    for channel in appliances:
        if channel.proposal:
            by_reason[channel.proposal["why"]].append(channel)
    if not by_reason:
        return []
    edges, found = np.array([start, end]), []
    now = whole(appliances, edges)
    for why, channels in by_reason.items():
        changed = as_proposed(appliances, channels)
        own = buckets([channel.pk for channel in channels], edges)
        feeding = (each.pk for each in changed if each in channels and each.only_feeds)
        inverted = [pk for pk in feeding if own[pk].energy_wh > own[pk].export_wh]
        inverted += [new.pk for old, new in zip(appliances, changed, strict=True) if new.inverted != old.inverted]
        proposed = whole(changed, edges, inverted=inverted)
        totals = [(label, _total(now, name), _total(proposed, name)) for name, label in _TOTALS.items()]
        if np.allclose(totals[0][1:], totals[-1][1:]):
            del totals[-1]  # a home with no supply of its own uses what it draws
        found.append(Doubt(why, channels, [each for each in totals if not np.isclose(*np.nan_to_num(each[1:]))]))
    return found


def _total(found: Whole, name: str) -> float:
    return float(getattr(found, name)[0]) if name != "energy_wh" or found.counted else np.nan
