"""What a home used beyond its plugs, finely enough to tell appliances apart."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from energy.detection.habits import covered_s
from energy.detection.meter.load import HOUR_S, QUARTERS, SUN_MEMORY_DAYS
from energy.disaggregation import slow_plugs
from energy.disaggregation.features import Watts
from energy.disaggregation.targets import MARGIN_SLOTS, SAMPLE_S, SLOT_S
from energy.history.balance import balance, outside_circuits
from energy.history.buckets import Buckets, buckets
from energy.history.meter.loads import FAST_S, load_of
from energy.history.supplies import through
from energy.series.spans import DAY_S, Seconds, Spans
from energy.series.trace import Quality, Trace
from households.models import Appliance
from households.roles import Flow, Role

MARGIN_S = MARGIN_SLOTS * SLOT_S

_LEAST_GENERATED_WH = 2  # in a quarter hour
_LONGEST_DAYLIGHT = range(4, 22)  # local hours; a daily figure for the panels is spread over the night too
_SLOWEST_PLUG_S = HOUR_S  # a day's total does not say which of the day's peaks were the plug's


class Unmeasured(NamedTuple):
    """The samples of a day's window: the home's use less its plugs, and NaN where that is not known finely."""

    sharp_w: Watts  # less only the fast plugs, as taking out a slow one blurs the other appliances' steps
    rest_w: Watts


def window_of(day: int) -> tuple[int, int]:
    """The period that is in view while a UTC day is split."""
    return day * DAY_S - MARGIN_S, (day + 1) * DAY_S + MARGIN_S


def unmeasured(channels: Sequence[Appliance], traces: Mapping[int, Trace], day: int, daylight: Spans) -> Unmeasured:
    start, end = window_of(day)
    edges = np.arange(start, end + 1, SAMPLE_S)
    # Cutting first keeps rounding the same, whichever other days were read with this one.
    within = {each.pk: traces[each.pk].between(start, end) for each in channels}
    read = [each for each in channels if within[each.pk].known.any()]
    found = {each.pk: _sampled(_fast_part(within[each.pk], each), edges) for each in read}
    supplies = [each for each in read if each.role != Role.APPLIANCE]
    used_wh = _used_wh(supplies, outside_circuits(supplies, found), edges, daylight)
    plugs = [each for each in read if each.role == Role.APPLIANCE]
    apart = outside_circuits(plugs, found)
    sharp_wh = used_wh - sum(apart[each.pk].energy_wh for each in plugs)
    slow = {each.pk: power for each in plugs if (power := _slow_plug(within[each.pk], each)) is not None}
    rest_wh = _less_plugs(used_wh, plugs, found, slow, edges) if slow else sharp_wh
    return Unmeasured(*((np.maximum(wh, 0) * 3600 / SAMPLE_S).astype(np.float32) for wh in (sharp_wh, rest_wh)))


def daylight_of(channels: Sequence[Appliance], zone: tzinfo, start: int, end: int) -> Spans:
    """When solar panels may have been hiding use from the meter, going by when they have lately been seen to."""
    grid = [each for each in channels if each.role == Role.GRID]
    if not grid:
        return Spans.of()
    load = load_of(grid, zone, start - SUN_MEMORY_DAYS * DAY_S, end)
    panels = buckets([each.pk for each in channels if each.role == Role.SOLAR], load.edges).values()
    generating = sum(each.export_wh for each in panels) > _LEAST_GENERATED_WH
    by_day = np.repeat(np.isin(load.clock % 24, _LONGEST_DAYLIGHT), QUARTERS)
    load = replace(load, exported=load.exported | (generating & by_day), drawn_only=True)
    return Spans.where(np.arange(load.start, load.edges[-1] + 1, HOUR_S), load.by_hour(load.sunlit))


def _used_wh(
    supplies: Sequence[Appliance], found: Mapping[int, Buckets], edges: Seconds, daylight: Spans
) -> NDArray[np.float64]:
    size = len(edges) - 1

    def of(role: Role) -> list[Appliance]:
        return [each for each in supplies if each.role == role]

    def whole(known_s: NDArray[np.float64]) -> NDArray[np.bool_]:
        return known_s >= SAMPLE_S

    fast_panels = [each for each in of(Role.SOLAR) if found[each.pk].known_s.any()]
    flows = balance([*of(Role.GRID), *fast_panels, *of(Role.BATTERY)], found, edges)
    known = whole(flows.drawn.known_s)
    if batteries := of(Role.BATTERY):
        for flow in (Flow.DRAWS, Flow.FEEDS):
            known &= whole(through(batteries, flow, found, size).known_s)
    # A balance takes a silent inverter to be asleep. That is not so of a silence that lies mostly in daylight.
    silences = Spans.where(edges, ~whole(flows.generated.known_s))
    outages = silences[2 * covered_s(silences, daylight) > silences.lengths_s]
    generation_known = whole(flows.used.known_s) & bool(fast_panels) & ~outages.contain(edges[:-1])
    known &= generation_known | ~daylight.contain(edges[:-1])
    home = through(of(Role.HOME), Flow.DRAWS, found, size)
    return np.where(whole(home.known_s), home.wh, np.where(known, np.maximum(flows.used.wh, 0), np.nan))


def _slow_plug(power: Trace, plug: Appliance) -> Trace | None:
    """All that can be subtracted of a plug, if some of that is not fast."""
    fast = _fast_part(power, plug).known
    usable = fast | (power.known & (power.step_s <= _SLOWEST_PLUG_S))
    if not (usable & ~fast).any():
        return None
    step_s = np.where(usable & ~fast, power.step_s, 1)
    return replace(power, values=np.where(usable, power.values, np.float32(np.nan)), step_s=step_s)


def _less_plugs(
    used_wh: NDArray[np.float64],
    plugs: Sequence[Appliance],
    fast: Mapping[int, Buckets],
    slow: Mapping[int, Trace],
    edges: Seconds,
) -> NDArray[np.float64]:
    apart = outside_circuits(plugs, {**fast, **{pk: _sampled(power, edges) for pk, power in slow.items()}})
    rest_wh = used_wh - sum(apart[each.pk].energy_wh for each in plugs if each.pk not in slow)
    for pk, power in slow.items():
        rest_wh = slow_plugs.without(rest_wh, apart[pk].energy_wh, int(power.step_s.max()) // SAMPLE_S)
    return rest_wh


def _fast_part(power: Trace, channel: Appliance) -> Trace:
    """Unknown where readings are over a minute apart. A plug's value that holds until it changes is always kept."""
    slow = power.step_s > FAST_S
    held = power.known & (power.quality == np.uint8(Quality.HELD))
    if channel.role == Role.APPLIANCE:
        slow &= ~held
    elif channel.role in (Role.GRID, Role.HOME) and not channel.only_feeds:
        # A file of changes states no step, and a whole home's power is seldom still.
        unstated = held & (power.step_s == 1)
        if unstated.any() and np.quantile(power.lengths_s[unstated], 0.25) > FAST_S:
            slow |= unstated
    elif channel.role == Role.BATTERY:
        slow &= power.values != 0
    return replace(power, values=np.where(slow, np.float32(np.nan), power.values))


def _sampled(power: Trace, edges: Seconds) -> Buckets:
    """Without the extremes, which a balance does not need."""
    nothing = np.zeros(len(edges) - 1)
    export_wh = power.integral(np.fmax(-power.values, 0), edges) / 3600 if (power.values < 0).any() else nothing
    return Buckets(nothing, nothing, power.energy_wh(edges), export_wh, power.integral(power.known, edges))
