"""A household's energy balance in each of a run of short intervals, from its channels' roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from energy.history.buckets import Buckets
from energy.history.supplies import Energy, Values, through
from energy.series.spans import Seconds, Spans
from households.models import Appliance
from households.roles import Flow, Role

LONGEST_NIGHT_S = 20 * 3600
DUSK_W = 150
STRAY_EXPORT_SHARE = 0.005  # a clamp's noise; more means that the home makes power


@dataclass(frozen=True, eq=False)
class Balance:
    """`drawn` and `exported` crossed the boundary, by the meter or else by the inverter's figure for the home."""

    drawn: Energy
    exported: Energy
    generated: Energy
    used: Energy  # where it is not known, `wh` is the least that it can be


def balance(channels: Sequence[Appliance], found: Mapping[int, Buckets], edges: Seconds) -> Balance:
    """`channels` all have readings. Opposite flows within one interval are taken to be simultaneous."""
    size, roles = len(edges) - 1, {channel.role for channel in channels}

    def of(role: Role, flow: Flow) -> Energy:
        return through([channel for channel in channels if channel.role == role], flow, found, size)

    drawn, exported, home = of(Role.GRID, Flow.DRAWS), of(Role.GRID, Flow.FEEDS), of(Role.HOME, Flow.DRAWS)
    generated, charged, discharged = (
        of(Role.SOLAR, Flow.FEEDS),
        *(of(Role.BATTERY, f) for f in (Flow.DRAWS, Flow.FEEDS)),
    )
    own_wh, own_s = generated.wh + discharged.wh - charged.wh, np.diff(edges).astype(float)
    if Role.SOLAR in roles:
        own_s = np.where(_asleep(generated, drawn.known_s + home.known_s, edges), own_s, generated.known_s)
    if Role.BATTERY in roles:
        own_s = np.minimum.reduce([own_s, charged.known_s, discharged.known_s])

    used_s = np.minimum(np.where(own_wh > 0, np.minimum(drawn.known_s, exported.known_s), drawn.known_s), own_s)
    if not roles & {Role.SOLAR, Role.BATTERY} and exported.wh.sum() > STRAY_EXPORT_SHARE * drawn.wh.sum():
        used_s = np.zeros(size)
    # A meter's hours or days spread their export evenly, so a short interval's use may be negative. Only sums are not.
    used_wh = drawn.wh - exported.wh + own_wh
    used = Energy(np.where(used_s > 0, used_wh, np.maximum(used_wh, 0)), used_s, np.zeros(size))
    if Role.HOME not in roles:
        return Balance(drawn, exported, generated, used)

    needed_wh, offered_wh, implied_s = (
        home.wh + charged.wh,
        generated.wh + discharged.wh,
        np.minimum(home.known_s, own_s),
    )
    opposed_wh, unmetered = np.minimum(needed_wh, offered_wh), implied_s > drawn.known_s
    surplus_s = implied_s if roles & {Role.SOLAR, Role.BATTERY} else np.zeros(size)
    return Balance(
        _either(unmetered, Energy(needed_wh - opposed_wh, implied_s, opposed_wh), drawn),
        _either(
            unmetered & (surplus_s > exported.known_s), Energy(offered_wh - opposed_wh, surplus_s, opposed_wh), exported
        ),
        generated,
        _either(home.known_s >= np.maximum(used_s, 1), home, used),
    )


def outside_circuits(channels: Sequence[Appliance], found: Mapping[int, Buckets]) -> dict[int, Buckets]:
    """Each channel's energy, less that of the time in which something that it is part of was reading."""
    parent_of, counted = {channel.pk: channel.part_of_id for channel in channels}, dict(found)
    for pk in parent_of:
        within: list[int] = []
        while (parent := parent_of[within[-1] if within else pk]) in parent_of and parent not in (pk, *within):
            within.append(parent)
        if within:
            own = found[pk]
            share = uncovered_share(own.known_s, np.max([found[each].known_s for each in within], axis=0))
            counted[pk] = replace(own, energy_wh=own.energy_wh * share, export_wh=own.export_wh * share)
    return counted


def uncovered_share(known_s: Values, covered_s: Values) -> Values:
    return 1 - np.minimum(covered_s / np.maximum(known_s, 1), 1)


def _asleep(generated: Energy, metered_s: Values, edges: Seconds) -> NDArray[np.bool_]:
    """Many inverters say nothing from dusk to dawn: a gap of one night, with little power on each side."""
    mean_w = np.concatenate(([0], generated.wh * 3600 / np.maximum(generated.known_s, 1), [0]))
    gaps = Spans.where(np.arange(len(edges)), generated.known_s < np.diff(edges))
    dim = np.maximum(mean_w[gaps.start], mean_w[gaps.end + 1]) <= max(DUSK_W, 0.1 * mean_w.max())
    # Time before the first reading or after the last does not lengthen a gap: tonight may not be over yet.
    read = np.flatnonzero(metered_s + generated.known_s)
    within = np.clip(edges, edges[read[0]], edges[read[-1] + 1]) if len(read) else edges
    nights = gaps[dim & (within[gaps.end] - within[gaps.start] <= LONGEST_NIGHT_S)]
    return nights.contain(np.arange(len(edges) - 1))


def _either(first: NDArray[np.bool_], one: Energy, other: Energy) -> Energy:
    return Energy(*np.where(first, (one.wh, one.known_s, one.opposed_wh), (other.wh, other.known_s, other.opposed_wh)))
