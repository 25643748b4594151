"""The household's totals over the period of some files, as they would be once those are imported."""

from collections import defaultdict
from typing import Any

import numpy as np

from energy.history.buckets import Buckets, buckets
from energy.history.days import QUARTER_S, THREE_HOURS_S
from energy.history.whole import Whole, whole_of
from energy.imports.outlook import Outlook, Slot
from energy.imports.spool import trace_with, windows
from energy.series import store
from energy.series.repairs import Member, repaired
from energy.series.spans import DAY_S, Seconds, Spans
from households.models import Appliance
from households.roles import Role

_MOST_BUCKETS = 3_000_000  # over all channels


def totals(outlook: Outlook, start: int, end: int) -> dict[str, Any]:
    """Drawn, exported, generated and used, with the readings that are stored for that time."""
    groups: dict[int, list[Slot]] = defaultdict(list)
    for slot in sorted(outlook.slots.values(), key=lambda slot: slot.channel.merged_into_id is not None):
        if isinstance(slot.channel, Appliance) and (slot.stored or slot.parts):
            groups[slot.channel.merged_into_id or slot.channel.pk].append(slot)
    appliances: list[Any] = [group[0].channel for group in groups.values()]
    edges = _edges(appliances, start, end)
    changed = {pk: _buckets(group, edges) for pk, group in groups.items() if any(slot.parts for slot in group)}
    found = buckets([pk for pk in groups if pk not in changed], edges)
    others = any(each.known_s.any() for each in found.values())
    return figures(whole_of(appliances, found | changed, edges)) | {"with_stored": others}


def figures(whole: Whole) -> dict[str, Any]:
    """Of a single period. Unknown is None."""
    energies = {name: float(getattr(whole, name)[0]) for name in ("export_wh", "solar_wh", "used_wh")}
    drawn = {"energy_wh": float(whole.energy_wh[0]) if whole.counted else None, "metered": whole.metered}
    return drawn | {name: None if np.isnan(wh) else wh for name, wh in energies.items()}


def _edges(appliances: list[Appliance], start: int, end: int) -> Seconds:
    """As fine as memory allows where flows are set against each other, as those of phases are."""
    netted = any(each.role == Role.HOME or each.phase for each in appliances)
    steps = [*((1, 10, 60) if netted else ()), QUARTER_S, THREE_HOURS_S]
    step = next((step for step in steps if (end - start) // step * len(appliances) <= _MOST_BUCKETS), DAY_S)
    return np.concatenate(([start], np.arange((start // step + 1) * step, end, step), [end]))


def _buckets(group: list[Slot], edges: Seconds) -> Buckets:
    """Of an appliance, which comes first, with those that are merged into it."""
    size, period = len(edges) - 1, (int(edges[0]), int(edges[-1]))
    found = Buckets(*np.full((2, size), np.nan), *np.zeros((3, size)))
    members = [Member(slot.channel.pk, slot.channel.merged_into_id, slot.channel.merged_at) for slot in group]
    stored, parts = store.affecting([members[0].pk], *period), [part for slot in group for part in slot.parts]
    reaches = Spans.of(packed.influence for part in parts for packed in part.segments)
    for window in windows((store.extent(stored) | reaches) & Spans.of([period]), parts, stored):
        start, end = max(window[0], period[0]), min(window[1], period[1])
        traces = {slot.channel.pk: trace_with(slot.channel.pk, slot.parts, start, end) for slot in group}
        cuts = np.concatenate(([start], edges[(edges > start) & (edges < end)], [end]))
        cells = repaired(traces, members, start, end)[members[0].pk].cells(cuts)
        found.take_in(np.searchsorted(edges, cuts[:-1], "right") - 1, cells)
    return found
