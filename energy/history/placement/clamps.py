"""Meters that were taken for the whole home's, though they read less than one of its appliances."""

from collections.abc import Sequence

import numpy as np

from energy.history.buckets import buckets
from energy.history.models import Day, Feed
from energy.history.periods import recorded
from energy.history.placement.likeness import misses_some
from energy.history.placement.meters import Proposal
from energy.history.placement.roles import REVIEWED_S
from energy.history.supplies import Values, through
from energy.readers.meaning.curves import HOUR_S
from energy.readers.meaning.words import words_in
from energy.series.models import Source
from energy.series.spans import DAY_S, Seconds
from households.models import Appliance, Household
from households.roles import Flow, Placement, Role
from households.times import instant


def meters_of_one_circuit(channels: Sequence[Appliance], household: Household) -> dict[int, Proposal]:
    """Of a home's only meter, with its phases and its export, if nothing but its make spoke for the mains."""
    meter = [each for each in channels if each.role == Role.GRID]
    plugs = [each for each in channels if each.role == Role.APPLIANCE]
    phases = {each.phase for each in meter}
    if (
        not (meter and plugs)
        or phases not in ({None}, {1, 2, 3})
        or any(each.role == Role.BATTERY for each in channels)
    ):
        return {}
    if not all(map(_may_be_on_a_circuit, meter)) or not (known := recorded(meter[0])):
        return {}
    edges, hours = last_hours(known, household)
    days = Day.objects.filter(appliance__in=meter + plugs, day__gte=edges[0] // DAY_S)
    coarse = set(days.filter(step_s__gt=HOUR_S).values_list("appliance", flat=True))
    if coarse & {each.pk for each in meter}:
        return {}
    plugs = [each for each in plugs if each.pk not in coarse]
    found = buckets([each.pk for each in meter + plugs], edges)
    drawn, fed = (through(meter, flow, found, len(hours)) for flow in (Flow.DRAWS, Flow.FEEDS))
    with_solar = fed.wh.any() or any(each.role == Role.SOLAR for each in channels)
    meter_w = np.where(drawn.known_s >= HOUR_S, drawn.wh, np.nan)
    if not misses_some(meter_w, [found[each.pk].energy_wh for each in plugs], hours, with_solar=bool(with_solar)):
        return {}
    why = f"“{meter[0]}” reads less than an appliance does, so it does not seem to measure the whole home."
    asked = {"why": why, "meanwhile": "It is counted as one circuit."}
    circuit = {"role": Role.APPLIANCE.value, "flow": Flow.BOTH.value, "phase": None}
    export = {"role": Role.IGNORED.value}
    return {each.pk: asked | {"fields": export if each.only_feeds else circuit} for each in meter}


def last_hours(period: tuple[int, int], household: Household) -> tuple[Seconds, Values]:
    """The edges of a period's last whole hours, and each one's time of day."""
    edges = np.arange(max(period[0], period[1] - REVIEWED_S) // HOUR_S, period[1] // HOUR_S + 2) * HOUR_S
    return edges, (instant(int(edges[0]), household.zone).hour + np.arange(len(edges) - 1.0)) % 24


def _may_be_on_a_circuit(channel: Appliance) -> bool:
    """Whether it has only a clamp's files, or a device whose name does not say that it is on the mains."""
    if channel.placement != Placement.GUESSED or not channel.kind_guessed or channel.replaced:
        return False
    words = words_in(channel.name).without("make")
    unnamed = not words.has("grid", "house", "import", "export", "net", "meter", "total")
    by_make = unnamed and Feed.objects.filter(pk=channel.pk).exclude(measures="").exists()
    sources = Source.objects.filter(pk__in=channel.segments.values("source"))
    return all(by_make if source.live else source.summary.get("clamp") for source in sources)
