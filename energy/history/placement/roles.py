"""Stored channels whose readings would be given another role or sign if they came in a file today."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from energy.history.buckets import buckets
from energy.history.days import QUARTER_S
from energy.history.periods import recorded
from energy.history.placement.likeness import Values
from energy.history.placement.meters import Proposal
from energy.history.supplies import through
from energy.readers.meaning.claims import names_appliance
from energy.readers.meaning.decision import propose
from energy.readers.meaning.evidence import Evidence, Meaning
from energy.readers.meaning.words import words_in
from energy.series.spans import DAY_S, Seconds
from households.models import Appliance, Household
from households.roles import Flow, Placement, Role, only_feeds
from households.times import instant

REVIEWED_S = 14 * DAY_S
_HOUR_S = 3600
_SEEMS = {
    Role.GRID: "the whole home, and not one appliance",
    Role.HOME: "all that the home uses, also from its own supply",
    Role.SOLAR: "generation, and not use",
    Role.BATTERY: "a home battery, and not use",
    Role.APPLIANCE: "one appliance or circuit, and not the whole home",
    Role.IGNORED: "something other than power that was used",
}


def kept_roles(channels: Sequence[Appliance], household: Household) -> dict[int, Proposal]:
    """Where an upgrade kept a role that the channel would not be given today."""
    unchosen = [each for each in channels if each.placement == Placement.KEPT and each.kind_guessed]
    evidence = {each: found for each in unchosen if (found := _evidence(each, household))}
    meanings = {each: propose([found])[0] for each, found in evidence.items()}
    # Beside solar, "consumption" is no longer the meter's.
    feeding = [
        found
        for each in channels
        if (only_feeds(meanings[each].role, meanings[each].flow) if each in meanings else each.only_feeds)
        and (found := evidence.get(each) or _evidence(each, household))
    ]
    for each, meaning in meanings.items():
        if feeding and meaning.role is Role.GRID and evidence[each] not in feeding:
            meanings[each] = propose([evidence[each], *feeding])[0]
    return {each.pk: proposal for each, meaning in meanings.items() if (proposal := _proposal(each, meaning))}


def unnamed_generation(appliances: Sequence[Appliance], household: Household) -> dict[int, Proposal]:
    """Live channels that follow the sun. They got their roles from a name, such as a plug's id, before that showed.

    They may be panels or a load that runs on them, so they go back among the new devices.
    """
    guessed = Appliance.objects.filter(household=household, placement=Placement.GUESSED, kind_guessed=True)
    # A feed has no title where its sender stated its role.
    unstated = guessed.exclude(feed=None).exclude(feed__measures="").exclude(setting_changes__field="role")
    live = set(unstated.values_list("pk", flat=True))
    unnamed = (
        each for each in appliances if each.pk in live and not (each.replaced or names_appliance(words_in(each.name)))
    )
    evidence = {each: replace(found, title="Power") for each in unnamed if (found := _evidence(each, household))}
    waiting = {"fields": {"role": None}, "why": "It follows the sun.", "meanwhile": "It is not counted."}
    return {each.pk: waiting for each, found in evidence.items() if propose([found])[0].role is Role.SOLAR}


def reversed_senders(channels: Sequence[Appliance], household: Household) -> dict[int, Proposal]:
    """Live meters and batteries whose readings fit the home's other supplies only with the opposite sign."""
    two_way = Appliance.objects.filter(household=household, role__in=(Role.GRID, Role.BATTERY), flow=Flow.BOTH)
    senders = list(two_way.exclude(feed=None).exclude(placement=Placement.CHOSEN))
    supplies = [each for each in channels if each.counts and each.role != Role.APPLIANCE and not each.part_of_id]
    roles = sorted({Role(each.role) for each in supplies if each.role})
    if not senders or len(roles) < 2 or not (known := recorded(household)):
        return {}
    edges = _edges(known, QUARTER_S)
    found = buckets([each.pk for each in supplies], edges)

    def net(role: Role) -> Evidence:
        alike = [each for each in supplies if each.role == role]
        drawn, fed = (through(alike, flow, found, len(edges) - 1) for flow in (Flow.DRAWS, Flow.FEEDS))
        known_s = np.maximum(drawn.known_s, fed.known_s)
        mean_w = (drawn.wh - fed.wh) * 3600 / np.where(known_s > QUARTER_S / 2, known_s, np.nan)
        return replace(_of_means(role, mean_w, edges, household), stated=Meaning(role, role, "W", role=role))

    turned = {meaning.role for meaning in propose([net(role) for role in roles]) if meaning.inverted}
    why = {
        Role.GRID: "The meter seems to report what is drawn as sent out, and the other way round.",
        Role.BATTERY: "The battery seems to report charging as discharging, and the other way round.",
    }
    likely = {"meanwhile": "Its readings are turned round."} if known[1] - known[0] >= DAY_S else {}
    return {
        each.pk: {"fields": {"inverted": not each.inverted}, "why": why[role], **likely}
        for role in why.keys() & turned
        for each in senders
        if each.role == role
    }


def _proposal(channel: Appliance, meaning: Meaning) -> Proposal:
    """Empty if the channel already counts as the meaning says."""
    role, flow = meaning.role, Flow.FEEDS if meaning.flow is Flow.FEEDS else Flow(channel.flow)
    if role is None or (role, flow) == (channel.role, channel.flow):
        return {}
    fields = {"role": role.value, "flow": flow.value, "phase": meaning.phase, "register": meaning.register}
    if role is Role.GRID and meaning.flow is Flow.DRAWS and channel.role != Role.GRID:
        fields["flow"] = Flow.DRAWS.value
    if role is Role.GRID and (meaning.phase or meaning.register):
        # One answer for all of them, since one alone would be taken for the whole meter.
        return {"fields": fields, "why": "Some channels seem to be phases or tariff registers of the grid meter."}
    what = "what is sent to the grid" if role is Role.GRID and flow is Flow.FEEDS else _SEEMS[role]
    return {"fields": fields, "why": f"“{channel}” seems to measure {what}."}


def _evidence(channel: Appliance, household: Household) -> Evidence | None:
    if not (known := recorded(channel)):
        return None
    edges = _edges(known, max(_HOUR_S, min(channel.days.values_list("step_s", flat=True))))
    evidence = _of_means(channel.name, buckets([channel.pk], edges)[channel.pk].mean_w, edges, household)
    # Only energy is counted by tariff: beside watts, "high" and "low" would say nothing.
    by_tariff = words_in(channel.name).has("tariff")
    return replace(evidence, unit="Wh", values=None, at_ms=None) if by_tariff else evidence


def _edges(known: tuple[int, int], step_s: int) -> Seconds:
    return np.arange(max(known[0], known[1] - REVIEWED_S), known[1] + step_s, step_s) // QUARTER_S * QUARTER_S


def _of_means(title: str, mean_w: Values, edges: Seconds, household: Household) -> Evidence:
    offset = instant(int(edges[-1]), household.zone).utcoffset() or timedelta()
    return Evidence(title, "W", values=mean_w, at_ms=edges[:-1] * 1000, utc_offset_s=int(offset.total_seconds()))
