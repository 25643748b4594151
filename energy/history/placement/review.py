"""Checking how a household's channels count, whenever one is new or has been learned again."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
from django.db import transaction

from energy.history.buckets import buckets, even_edges
from energy.history.days import QUARTER_S
from energy.history.periods import recorded
from energy.history.placement.choosing import is_presumed, presume
from energy.history.placement.clamps import meters_of_one_circuit
from energy.history.placement.likeness import Values, is_on_circuit
from energy.history.placement.meters import Proposal, place_meters
from energy.history.placement.roles import REVIEWED_S, kept_roles, reversed_senders, unnamed_generation
from energy.readers.meaning.claims import names_appliance
from energy.readers.meaning.words import words_in
from households.models import Appliance, Household
from households.roles import Placement, Role

_MOST_PAIRED = 60  # appliances, of those that use most


def review(household_id: int) -> bool:
    """Place meters by their readings, and leave a question wherever a total looks wrong.

    Until it is answered the likelier reading counts, except where an upgrade kept the totals. True if that changed a
    channel, which then needs a refresh.
    """
    unchecked = Appliance.objects.filter(household=household_id, proposal__isnull=True)
    if not unchecked.exists():
        return False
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
        edges = even_edges(known[1] - REVIEWED_S, known[1], REVIEWED_S // QUARTER_S)
        mean_w = {pk: found.mean_w for pk, found in buckets([each.pk for each in appliances], edges).items()}
        proposals |= _circuits(appliances, mean_w)
    proposals |= meters_of_one_circuit(channels, household)
    proposals |= reversed_senders(channels, household)
    proposals |= kept_roles(channels, household)
    proposals |= unnamed_generation(appliances, household)

    changed = False
    with transaction.atomic():
        for channel in channels:
            was_role, placement, *was = before[channel.pk]
            proposal = channel.proposal if is_presumed(channel) else proposals.get(channel.pk, {})
            if (now := [channel.supply, channel.part_of_id, proposal]) != was:
                # A person may have chosen meanwhile.
                unchosen = Appliance.objects.filter(pk=channel.pk, role=was_role, placement=placement)
                unchosen.update(supply=now[0], part_of=now[1], proposal=now[2])
            if proposal and "meanwhile" in proposal:
                changed |= presume(channel, proposal)
    return changed


def _netting(channels: Sequence[Appliance]) -> dict[int, Proposal]:
    """An upgrade keeps phases that both draw and feed apart, as registers."""
    why = "What one phase sends out is not set against what another draws, as most meters do."
    kept = (each for each in channels if each.placement == Placement.KEPT and each.phase and each.register)
    return {each.pk: {"fields": {"register": ""}, "why": why} for each in kept}


def _circuits(appliances: Sequence[Appliance], mean_w: dict[int, Values]) -> dict[int, Proposal]:
    """Each plug that seems to be on a circuit, with the smallest such circuit."""
    largest = sorted(appliances, key=lambda each: -np.nansum(mean_w[each.pk]))[:_MOST_PAIRED]
    return {
        plug.pk: {
            "fields": {"part_of": circuit.key},
            "why": f"“{plug}” seems to be measured in “{circuit}” too.",
            **({"meanwhile": "It is counted once."} if _may_feed_others(circuit) else {}),
        }
        for circuit, plug in permutations(largest, 2)
        if plug.placement != Placement.CHOSEN
        and not plug.part_of_id
        and not _is_inside(circuit, plug)
        and is_on_circuit(mean_w[plug.pk], mean_w[circuit.pk])
    }


def _may_feed_others(channel: Appliance) -> bool:
    """One that is named after an appliance more likely just keeps the same hours as a plug."""
    words = words_in(channel.name)
    return words.has("circuit") or not names_appliance(words)


def _is_inside(channel: Appliance, circuit: Appliance) -> bool:
    return channel.part_of_id == circuit.pk or bool(channel.part_of and _is_inside(channel.part_of, circuit))
