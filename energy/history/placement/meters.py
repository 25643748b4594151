"""Whether several meters of one role measure the same thing or separate supplies, from their readings."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Max

from energy.history.buckets import buckets
from energy.history.models import Day
from energy.history.periods import recorded
from energy.history.placement.likeness import Likeness, Values, likeness
from energy.history.supplies import through
from energy.series.spans import DAY_S
from households.models import Appliance
from households.roles import Flow, Placement, Role

_COMPARED_DAYS = 30
_HOUR_S = 3600

Proposal = dict[str, Any]  # `fields` and `why`; with `meanwhile`, they are likely enough to hold until someone answers


@dataclass(eq=False)
class Meter:
    """Channels that together describe one supply in one direction: a whole, its phases or its registers."""

    channels: list[Appliance]
    flow: Flow

    def __str__(self) -> str:
        return " + ".join(f"“{channel}”" for channel in self.channels)

    @property
    def first(self) -> Appliance:
        return self.channels[0]

    @property
    def in_parts(self) -> bool:
        return bool(self.first.phase or self.first.register)

    @cached_property
    def steps_s(self) -> dict[int, int]:
        """Of each day on which it has readings."""
        days = Day.objects.filter(appliance__in=self.channels).values_list("day")
        return dict(days.annotate(Max("step_s")).order_by())


def place_meters(channels: Sequence[Appliance]) -> dict[int, Proposal]:
    """Set the `supply` and `part_of` of channels of one role that are still guessed, without saving them.

    Gives a proposal for each channel of which a person should be asked.
    """
    proposals: dict[int, Proposal] = {}
    for flow in (Flow.FEEDS,) if channels[0].role == Role.SOLAR else (Flow.DRAWS, Flow.FEEDS):
        measuring = [each for each in channels if each.flow in (flow, Flow.BOTH)]
        settled = [each for each in measuring if flow is Flow.FEEDS and each.flow == Flow.BOTH and not each.only_feeds]
        # A meter that has never fed in is no rival to the register of its export.
        measuring = [each for each in measuring if each not in settled or _has_fed(each)]
        proposals |= _place(_meters(measuring, flow), settled)
    return proposals


def _has_fed(channel: Appliance) -> bool:
    known = recorded(channel)
    return bool(known and buckets([channel.pk], np.array(known))[channel.pk].export_wh.any())


def _place(meters: list[Meter], settled: list[Appliance]) -> dict[int, Proposal]:
    """Each meter joins the supply of an earlier one that it matches, or else has its own."""

    def is_open(meter: Meter) -> bool:
        return meter.first.placement != Placement.CHOSEN and meter.first not in settled

    meters = [meter for meter in meters if not meter.first.part_of_id]
    meters.sort(key=lambda meter: (bool(meter.first.supply), is_open(meter), meter.in_parts, meter.first.pk))
    meters[1:] = sorted(meters[1:], key=is_open)  # the first is the main supply's
    supplies: list[Meter] = []
    proposals: dict[int, Proposal] = {}
    for meter in meters:
        compared = [(other, found) for other in supplies if is_open(meter) and (found := _compared([meter], other))]
        if not compared:
            supplies.append(meter)
            continue
        other, found = max(compared, key=lambda each: each[1].ratio + each[1].correlation)
        same, sure = _verdict(meter, other, found)
        if meter.first.placement == Placement.KEPT:
            if not same and meter.first.supply == other.first.supply:
                proposals |= _doubt(meter, other, found, counted_once=True)
        else:
            for channel in meter.channels:
                channel.supply = other.first.supply if same else meter.first.name
            proposals |= {} if sure else _doubt(meter, other, found, counted_once=same)
        if not same:
            supplies.append(meter)
    if total := _total_among(supplies):
        for channel in (channel for meter in supplies for channel in meter.channels):
            channel.part_of = None if channel in total.channels else total.first
            proposals.pop(channel.pk, None)
    return proposals


def _doubt(meter: Meter, other: Meter, found: Likeness, *, counted_once: bool) -> dict[int, Proposal]:
    """Proposes the opposite of how the two are counted."""
    if counted_once:
        proposal = {"fields": {"supply": meter.first.name}, "why": f"{meter} and {other} may measure different things."}
    else:
        meter, other = (meter, other) if found.first_is_smaller else (other, meter)
        proposal = {"fields": {"part_of": other.first.key}, "why": f"{meter} may be measured in {other} too."}
        if found.within and found.shows:
            proposal["meanwhile"] = "It is counted once."
    unchosen = (channel for channel in meter.channels if channel.placement != Placement.CHOSEN)
    return {channel.pk: proposal for channel in unchosen}


def _total_among(supplies: list[Meter]) -> Meter | None:
    """The one that reads the sum of all the others, as an inverter does of its strings."""
    if len(supplies) < 3 or any(meter.first.placement != Placement.GUESSED for meter in supplies):
        return None
    for total in supplies:
        found = _compared([meter for meter in supplies if meter is not total], total)
        if found and found.same_total and found.same_shape and not total.in_parts:
            return total
    return None


def _verdict(meter: Meter, other: Meter, found: Likeness) -> tuple[bool, bool]:
    """Whether they measure the same thing, and whether that is beyond doubt."""
    if meter.first.role != Role.GRID:
        # Two inverters on one roof rise and fall together, and may be of one size.
        return found.same_total and found.correlation > 0.95, min(found.ratio, found.correlation) > 0.995
    if found.same_total:
        # One meter's readings on a wrong clock keep their total, but not their shape.
        return found.ratio > 0.98 or found.correlation > 0.5, found.same_shape
    if found.within and (meter.in_parts or other.in_parts):
        return True, len(meter.channels if meter.in_parts else other.channels) == 1  # not all its phases are here
    # A clamp that measures current alone reads up to a third high.
    return found.same_shape and found.ratio > 0.7, not (found.within or found.same_shape)


def _meters(channels: Sequence[Appliance], flow: Flow) -> list[Meter]:
    meters: list[Meter] = []
    by_parts: dict[tuple[Any, ...], list[Meter]] = defaultdict(list)
    for channel in sorted(channels, key=lambda each: each.pk):
        slot = channel.phase, channel.register
        stated = None if channel.placement == Placement.GUESSED else channel.supply
        alike = by_parts[bool(channel.phase), bool(channel.register), stated]
        lacking = (meter for meter in alike if all((each.phase, each.register) != slot for each in meter.channels))
        if meter := next(lacking, None):
            meter.channels.append(channel)
        else:
            alike.append(Meter([channel], flow))
            meters.append(alike[-1])
    return meters


def _compared(parts: Sequence[Meter], other: Meter) -> Likeness | None:
    """The sum of some meters against another, on the latest days on which all were read."""
    every = [*parts, other]
    days = sorted(set.intersection(*(set(meter.steps_s) for meter in every)))[-_COMPARED_DAYS:]
    if not days:
        return None
    coarsest_s = max(meter.steps_s[day] for meter in every for day in days)
    step_s = DAY_S if coarsest_s > _HOUR_S else _HOUR_S if len(days) > 1 or coarsest_s > 900 else 900
    edges = np.unique(np.add.outer(np.array(days) * DAY_S, np.arange(0, DAY_S + 1, step_s)))
    found = buckets([channel.pk for meter in every for channel in meter.channels], edges)

    # Phases are netted over each interval here, so a two-way meter beside them must be too.
    netted = other.flow is Flow.DRAWS and all(each.flow == Flow.BOTH for meter in every for each in meter.channels)

    def mean_w(meter: Meter) -> Values:
        channels = [copy(channel) for channel in meter.channels]
        for channel in channels:
            channel.supply = ""
        energy = through(channels, meter.flow, found, len(edges) - 1)
        wh = energy.wh
        if netted:
            wh = np.maximum(wh - through(channels, Flow.FEEDS, found, len(edges) - 1).wh, 0)
        return wh * 3600 / np.where(energy.known_s > 0.5 * np.diff(edges), energy.known_s, np.nan)

    return likeness(np.sum([mean_w(meter) for meter in parts], axis=0), mean_w(other))
