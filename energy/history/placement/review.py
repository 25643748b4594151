"""Checking how a household's channels count, whenever one is new or has been learned again."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import permutations

import numpy as np
from django.db import transaction

from energy.history.buckets import buckets, even_edges
from energy.history.days import QUARTER_S
from energy.history.periods import recorded
from energy.history.placement.likeness import Values, is_on_circuit
from energy.history.placement.meters import Proposal, place_meters
from energy.readers.meaning.claims import names_appliance
from energy.readers.meaning.decision import propose
from energy.readers.meaning.evidence import Evidence
from energy.readers.meaning.words import words_in
from energy.series.spans import DAY_S
from households.models import Appliance, Household
from households.roles import Flow, Placement, Role
from households.times import instant

_REVIEWED_S = 14 * DAY_S
_HOUR_S = 3600
_SEEMS = {
    Role.GRID: "the whole home, and not one appliance",
    Role.HOME: "all that the home uses, and not one appliance",
    Role.SOLAR: "generation, and not use",
    Role.BATTERY: "a home battery, and not use",
    Role.APPLIANCE: "one appliance or circuit, and not the whole home",
    Role.IGNORED: "something other than power that was used",
}
_MOST_PAIRED = 60  # appliances, of those that use most


def review(household_id: int) -> None:
    """Place meters by their readings, and leave a proposal wherever a total looks wrong."""
    unchecked = Appliance.objects.filter(household=household_id, proposal__isnull=True)
    if not unchecked.exists():
        return
    channels = list(Appliance.objects.filter(household=household_id))
    before = {each.pk: (each.role, each.placement, each.supply, each.part_of_id, each.proposal) for each in channels}
    proposals: dict[int, Proposal] = {}
    for role in (Role.GRID, Role.SOLAR, Role.BATTERY):
        if len(alike := [each for each in channels if each.role == role]) > 1:
            proposals |= place_meters(alike)
    proposals |= _netting(channels)
    appliances = [each for each in channels if each.role == Role.APPLIANCE]
    household = Household.objects.get(pk=household_id)
    if len(appliances) > 1 and (known := recorded(household)):
        edges = even_edges(known[1] - _REVIEWED_S, known[1], _REVIEWED_S // QUARTER_S)
        mean_w = {pk: found.mean_w for pk, found in buckets([each.pk for each in appliances], edges).items()}
        proposals |= _circuits(appliances, mean_w)
    for channel in filter(_role_unchosen, channels):
        proposals |= _role(channel, household)
    proposals |= _generation(appliances, household)

    with transaction.atomic():
        for channel in channels:
            role, placement, *was = before[channel.pk]
            now = [channel.supply, channel.part_of_id, proposals.get(channel.pk, {})]
            if now != was:
                # A person may have chosen meanwhile.
                unchosen = Appliance.objects.filter(pk=channel.pk, role=role, placement=placement)
                unchosen.update(supply=now[0], part_of=now[1], proposal=now[2])


def _role_unchosen(channel: Appliance) -> bool:
    return channel.placement == Placement.KEPT and channel.kind_guessed


def _role(channel: Appliance, household: Household, title: str = "") -> dict[int, Proposal]:
    """Where an upgrade kept a role that the channel would not be given today."""
    if not (known := recorded(channel)):
        return {}
    step_s = max(_HOUR_S, min(channel.days.values_list("step_s", flat=True)))
    edges = np.arange(max(known[0], known[1] - _REVIEWED_S), known[1] + step_s, step_s) // QUARTER_S * QUARTER_S
    offset = instant(known[1], household.zone).utcoffset() or timedelta()
    mean_w = buckets([channel.pk], edges)[channel.pk].mean_w
    evidence = Evidence(
        title or channel.name, "W", values=mean_w, at_ms=edges[:-1] * 1000, utc_offset_s=int(offset.total_seconds())
    )
    (meaning,) = propose([evidence])
    role, flow = meaning.role, Flow.FEEDS if meaning.flow is Flow.FEEDS else Flow(channel.flow)
    if (
        role is None
        or (role, flow) == (channel.role, channel.flow)
        or {role, Role(channel.role or "")} == {Role.GRID, Role.HOME}
    ):
        return {}
    fields = {"role": role.value, "flow": flow.value, "phase": meaning.phase, "register": meaning.register}
    what = "what is sent to the grid" if role is Role.GRID and flow is Flow.FEEDS else _SEEMS[role]
    return {channel.pk: {"fields": fields, "why": f"“{channel}” seems to measure {what}."}}


def _generation(appliances: Sequence[Appliance], household: Household) -> dict[int, Proposal]:
    """Live channels that follow the sun. They got their roles from a name, such as a plug's id, before that showed."""
    guessed = Appliance.objects.filter(household=household, placement=Placement.GUESSED, kind_guessed=True)
    live = set(guessed.exclude(feed=None).values_list("pk", flat=True))
    unnamed = (each for each in appliances if each.pk in live and not names_appliance(words_in(each.name)))
    found = (item for each in unnamed for item in _role(each, household, title="Power").items())
    return {pk: proposal for pk, proposal in found if proposal["fields"]["role"] == Role.SOLAR}


def _netting(channels: Sequence[Appliance]) -> dict[int, Proposal]:
    """An upgrade keeps phases that both draw and feed apart, as registers."""
    why = "What one phase sends out is not set against what another draws, as most meters do."
    kept = (each for each in channels if each.placement == Placement.KEPT and each.phase and each.register)
    return {each.pk: {"fields": {"register": ""}, "why": why} for each in kept}


def _circuits(appliances: Sequence[Appliance], mean_w: dict[int, Values]) -> dict[int, Proposal]:
    """Each plug that seems to be on a circuit, with the smallest such circuit."""
    largest = sorted(appliances, key=lambda each: -np.nansum(mean_w[each.pk]))[:_MOST_PAIRED]
    return {
        plug.pk: {"fields": {"part_of": circuit.key}, "why": f"“{plug}” seems to be measured in “{circuit}” too."}
        for circuit, plug in permutations(largest, 2)
        if plug.placement != Placement.CHOSEN
        and not plug.part_of_id
        and is_on_circuit(mean_w[plug.pk], mean_w[circuit.pk])
    }
