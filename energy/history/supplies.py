"""What flowed through the grid connection, the solar panels or the battery, from the channels that measure it.

Channels of one supply describe the same thing: as a whole, by phase or by tariff register. One description is used at
a time. Separate supplies add up.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.history.buckets import Buckets
from households.models import Appliance
from households.roles import Flow

Values = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Energy:
    """In one direction, between consecutive edges."""

    wh: Values
    known_s: Values
    opposed_wh: Values  # how much of it was set against another phase's flow in the other direction

    @classmethod
    def unknown(cls, size: int) -> "Energy":
        return cls(*np.zeros((3, size)))


def through(channels: Sequence[Appliance], flow: Flow, found: Mapping[int, Buckets], size: int) -> Energy:
    """The energy that these channels of one role drew, or fed."""
    measuring = [channel for channel in channels if channel.flow in (flow, Flow.BOTH)]
    # Of two that are known equally well, the first is used: a register of one direction is what is billed.
    measuring.sort(key=lambda channel: channel.flow == Flow.BOTH)
    supplies = [_supply(alike, flow, found) for alike in _grouped(measuring, lambda each: each.supply.casefold())]
    return _added(supplies, np.max) if supplies else Energy.unknown(size)


def _supply(channels: list[Appliance], flow: Flow, found: Mapping[int, Buckets]) -> Energy:
    totals = [each for each in channels if not each.register]
    descriptions = [_register(totals, flow, found)] if totals else []
    if by_tariff := _grouped((each for each in channels if each.register), lambda each: each.register.casefold()):
        # A register stands still outside its hours, and may then send nothing.
        descriptions.append(_added([_register(alike, flow, found) for alike in by_tariff], np.max))
    return _best_known(descriptions)


def _register(channels: list[Appliance], flow: Flow, found: Mapping[int, Buckets]) -> Energy:
    descriptions = [_of_channel(each, flow, found) for each in channels if not each.phase]
    if phases := _grouped((each for each in channels if each.phase), lambda each: each.phase):
        descriptions.append(_phases(phases, flow, found))
    return _best_known(descriptions)


def _phases(phases: list[list[Appliance]], flow: Flow, found: Mapping[int, Buckets]) -> Energy:
    """A meter sets what one phase feeds against what another draws at the same moment."""

    def total(direction: Flow) -> Energy:
        return _added([_best_known([_of_channel(c, direction, found) for c in alike]) for alike in phases], np.mean)

    summed = total(flow)
    if len(phases) == 1 or any(channel.flow != Flow.BOTH for alike in phases for channel in alike):
        return summed
    opposed_wh = np.minimum(summed.wh, total(Flow.FEEDS if flow is Flow.DRAWS else Flow.DRAWS).wh)
    return Energy(summed.wh - opposed_wh, summed.known_s, opposed_wh)


def _of_channel(channel: Appliance, flow: Flow, found: Mapping[int, Buckets]) -> Energy:
    own = found[channel.pk]
    return Energy(own.energy_wh if flow is Flow.DRAWS else own.export_wh, own.known_s, np.zeros(len(own.known_s)))


def _best_known(descriptions: list[Energy]) -> Energy:
    if len(descriptions) == 1:
        return descriptions[0]
    stacked = np.array([(each.wh, each.known_s, each.opposed_wh) for each in descriptions])
    return Energy(*stacked[stacked[:, 1].argmax(axis=0), :, np.arange(stacked.shape[2])].T)


def _added(parts: list[Energy], known: Callable[..., Values]) -> Energy:
    if len(parts) == 1:
        return parts[0]
    wh, known_s, opposed_wh = np.array([(each.wh, each.known_s, each.opposed_wh) for each in parts]).swapaxes(0, 1)
    return Energy(wh.sum(axis=0), known(known_s, axis=0), opposed_wh.sum(axis=0))


def _grouped(channels: Iterable[Appliance], key: Callable[[Appliance], Hashable]) -> list[list[Appliance]]:
    groups = defaultdict(list)
    for channel in channels:
        groups[key(channel)].append(channel)
    return list(groups.values())
