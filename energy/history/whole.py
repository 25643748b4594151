"""What the whole household drew, exported, generated and used, with each watt counted once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from energy.history.balance import Balance, balance, outside_circuits, uncovered_share
from energy.history.buckets import Buckets, buckets
from energy.history.days import QUARTER_S
from energy.history.models import Day
from energy.history.supplies import Energy, Values
from energy.series import store
from energy.series.spans import DAY_S, Seconds, Spans, all_edges
from households.models import Appliance
from households.roles import Flow, Role

_MOST_UNEXPLAINED_SHARE = 0.01  # of the metered time, in which the home's own power may be unknown


@dataclass(frozen=True, eq=False)
class Whole:
    """Between consecutive edges. Export, generation and use are NaN where they are unknown."""

    energy_wh: Values  # drawn from the grid
    known_s: Values  # of `energy_wh`; with no meter, the mean over the appliances
    export_wh: Values
    solar_wh: Values
    used_wh: Values
    home_wh: float  # the metered use over all the edges, or what was drawn where use is unknown
    unexplained_wh: float | None  # what the home used beyond its appliances; None unless both were read
    metered: bool  # a meter or an inverter measured the whole home
    counted: list[int]  # the channels that `energy_wh` comes from: the meters, or with none the appliances


def whole(
    appliances: Sequence[Appliance],
    edges: Seconds,
    found: dict[int, Buckets] | None = None,
    *,
    inverted: Collection[int] = (),
    by_quarter: bool = False,
) -> Whole:
    """From the meter or the inverter while it was reading, and from the appliances at other times.

    `found` spares reading these buckets again. To try out other roles, give changed copies of the appliances, and in
    `inverted` those whose sign would change. With `by_quarter`, the edges are a quarter hour apart, and flows within
    each are taken to be simultaneous, so that no readings are read.
    """
    channels = [each for each in appliances if each.counts]
    grid = edges if by_quarter or _simple(channels) else _quarter_hours(channels, edges)
    if found is None or grid is not edges:
        found = buckets([each.pk for each in channels], grid)
    found = {pk: each.inverted() if pk in inverted else each for pk, each in found.items()}
    supplies = [each for each in _read(channels, found) if each.role != Role.APPLIANCE]
    flows = balance(supplies, outside_circuits(supplies, found), grid)
    if not by_quarter:
        flows = _exactly(flows, supplies, found, grid, inverted)
    return _summed(_read(channels, found), found, flows, grid, edges)


def whole_of(appliances: Sequence[Appliance], found: dict[int, Buckets], edges: Seconds) -> Whole:
    """One total of buckets that need not be stored. Opposite flows within a bucket are taken to be simultaneous."""
    channels = _read(appliances, found)
    supplies = [each for each in channels if each.role != Role.APPLIANCE]
    return _summed(channels, found, balance(supplies, outside_circuits(supplies, found), edges), edges, edges[[0, -1]])


def _read(appliances: Sequence[Appliance], found: dict[int, Buckets]) -> list[Appliance]:
    return [each for each in appliances if each.counts and found[each.pk].known_s.any()]


def _summed(
    channels: Sequence[Appliance], found: dict[int, Buckets], flows: Balance, grid: Seconds, edges: Seconds
) -> Whole:
    """From the balance between the edges of `grid`, with the appliances standing in where nothing else read."""
    plugs, apart = [each for each in channels if each.role == Role.APPLIANCE], outside_circuits(channels, found)
    inside = slice(*np.searchsorted(grid, edges[[0, -1]]))
    firsts = np.searchsorted(grid, edges[:-1]) - inside.start

    def summed(values: Values) -> Values:
        return np.add.reduceat(values[inside], firsts)

    def where_known(energy: Energy) -> Values:
        return np.where(summed(energy.known_s) > 0, summed(energy.wh), np.nan)

    metered_s = flows.drawn.known_s
    explained_wh, beyond_wh, plugs_s = np.zeros((3, len(grid) - 1))
    plug_ids = {plug.pk for plug in plugs}
    outermost = {each.pk for each in plugs if each.part_of_id not in plug_ids}
    for plug in plugs:
        own = apart[plug.pk]
        share = uncovered_share(own.known_s, metered_s)
        explained_wh += own.energy_wh * (1 - share)
        beyond_wh += own.energy_wh * share
        plugs_s += own.known_s / len(outermost) if plug.pk in outermost else 0
    plugs_s = np.where(beyond_wh > 0, np.maximum(plugs_s, 1), plugs_s)

    # While the meter is out, plugs or panels may show that the home used energy, but not how much.
    seen_s = np.maximum.reduce([metered_s, plugs_s, flows.generated.known_s * (flows.generated.wh > 0)])
    unsure_s = summed(np.maximum(seen_s - flows.used.known_s, 0))
    used_wh = np.where(unsure_s > _MOST_UNEXPLAINED_SHARE * summed(metered_s), np.nan, where_known(flows.used))
    metered = bool(metered_s[inside].any())
    home_wh = np.where(flows.used.known_s > 0, flows.used.wh, flows.drawn.wh)
    read = [each for each in channels if found[each.pk].known_s[inside].any()]
    plugs = [each for each in read if each.pk in plug_ids]
    meters = [each for each in read if each.role == Role.GRID and each.flow != Flow.FEEDS]
    meters = meters or [each for each in read if each.role == Role.HOME]
    return Whole(
        energy_wh=summed(flows.drawn.wh + beyond_wh),
        known_s=summed(np.maximum(metered_s, plugs_s)),
        export_wh=where_known(flows.exported),
        solar_wh=where_known(flows.generated),
        used_wh=np.maximum(used_wh, 0),
        home_wh=float(home_wh[inside].sum()),
        unexplained_wh=float((home_wh - explained_wh)[inside].sum()) if metered and plugs else None,
        metered=metered,
        counted=[each.pk for each in (meters if metered else plugs)],
    )


def _simple(channels: Sequence[Appliance]) -> bool:
    """Whether the channels only need adding, so that it does not matter which was reading when."""
    roles, flows = {each.role for each in channels}, sorted(each.flow for each in channels)
    if roles == {Role.GRID}:
        return len(flows) == 1 or flows == [Flow.DRAWS, Flow.FEEDS]
    return roles <= {Role.APPLIANCE} and not any(each.part_of_id for each in channels)


def _quarter_hours(channels: Sequence[Appliance], edges: Seconds) -> Seconds:
    """The edges, with those of the quarter hours of each day that has readings."""
    # Whether an inverter is asleep is seen from the evening before and the morning after.
    margin_s = DAY_S if any(each.role == Role.SOLAR for each in channels) else 0
    start, end = int(edges[0]) - margin_s, int(edges[-1]) + margin_s
    rows = Day.objects.filter(appliance__in=channels, day__range=(start // DAY_S, (end - 1) // DAY_S))
    days = np.array(rows.values_list("day", flat=True).distinct(), np.int64)
    quarters = np.add.outer(days * DAY_S, np.arange(0, DAY_S + 1, QUARTER_S)).ravel()
    return all_edges(edges, quarters[(quarters > start) & (quarters < end)])


def _exactly(
    flows: Balance, supplies: Sequence[Appliance], found: dict[int, Buckets], grid: Seconds, inverted: Collection[int]
) -> Balance:
    """Where opposite flows were netted while power varied, they may not have been simultaneous. The readings tell."""
    unsure = flows.drawn.opposed_wh > 0
    if not unsure.any():
        return flows
    unsure &= np.any([found[each.pk].max_w > found[each.pk].min_w for each in supplies], axis=0)
    ids, drawn_wh = [each.pk for each in supplies], flows.drawn.wh.copy()
    days = store.days_in(Spans.where(grid, unsure))
    for window in store.windows(days, store.affecting(ids, int(grid[0]), int(grid[-1]))):
        first, last = np.searchsorted(grid, np.clip(window, grid[0], grid[-1]))
        cuts = grid[first : last + 1]
        traces = store.traces(ids, int(cuts[0]), int(cuts[-1]))
        pieces = all_edges(cuts, *(trace.edges for trace in traces.values()))
        steady = {pk: Buckets.of_pieces(trace.cut(pieces)) for pk, trace in traces.items()}
        steady = {pk: each.inverted() if pk in inverted else each for pk, each in steady.items()}
        exact = balance(supplies, outside_circuits(supplies, steady), pieces).drawn
        exact_wh, exact_s = np.add.reduceat((exact.wh, exact.known_s), np.searchsorted(pieces, cuts[:-1]), axis=1)
        mended = unsure[first:last] & (exact_s >= flows.drawn.known_s[first:last])
        drawn_wh[first:last][mended] = exact_wh[mended]
    exported = replace(
        flows.exported, wh=flows.exported.wh + (drawn_wh - flows.drawn.wh) * (flows.exported.opposed_wh > 0)
    )
    return replace(flows, drawn=replace(flows.drawn, wh=drawn_wh), exported=exported)
