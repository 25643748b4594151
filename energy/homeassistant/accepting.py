"""Following the findings that an admin has chosen, and no longer following the others."""

import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import chain, count
from typing import Any

from django.db import transaction

from energy.history.live import feeds
from energy.history.placement.choosing import choose
from energy.homeassistant import feeding, media, relays
from energy.homeassistant.filling import HISTORY_S
from energy.homeassistant.finding import Finding
from energy.homeassistant.matching import Match, matches
from energy.homeassistant.models import Gap, Hub, Link
from energy.live.writing import MOST_SENDERS
from energy.readers.options import ROLES
from energy.readers.readings import Origin
from energy.series.channels import channel_for, find_channel
from households import jobs
from households.kinds import Kind, Sense, guess_kind
from households.models import Appliance, Channel, Household, Room, Sensor
from households.refusal import Refusal
from households.roles import Flow, Role


def role_word(appliance: Appliance) -> str:
    """The word of `ROLES` for how it counts now, or nothing if it does not."""
    flow = appliance.flow if appliance.role in (Role.GRID, Role.BATTERY) and appliance.flow != Flow.BOTH else None
    return next((word for word, meant in ROLES.items() if meant == (appliance.role, flow) and appliance.counts), "")


@transaction.atomic
def accept(hub: Hub, chosen: Mapping[str, str], *, by: str) -> None:
    """`chosen` has the key of each finding to follow, with a word of `ROLES` where it is a channel of power."""
    findings = hub.findings
    if sum(each.key in chosen and not each.price_unit for each in findings) > MOST_SENDERS:
        raise Refusal(f"Wattward can follow at most {MOST_SENDERS} devices and sensors. Leave some out.")
    feeds.locked_source(hub.pk)
    links, matched = {link.finding.key: link for link in hub.links.all()}, matches(hub, findings)
    _leave_out(hub, [link for key, link in links.items() if key not in chosen], by)
    placed: dict[str, Appliance] = {}
    for finding in (each for each in findings if each.key in chosen):
        match, link = matched[finding.key], links.get(finding.key)
        is_new = link is None or link.finding.sources != finding.sources
        unused = match.same is None or (isinstance(match.same, Appliance) and not match.same.counts)
        channel: Channel | None = None
        if finding.sense:
            channel = _sensor(hub.household, finding, match, is_new=is_new)
        elif finding.is_power:
            channel = placed[finding.key] = _appliance(hub.household, finding, chosen[finding.key], match, is_new, by)
        if link is None:
            link = Link.objects.create(hub=hub, channel=channel, accepted={}, made_channel=unused)
            Gap.objects.create(link=link, start_s=int(time.time()) - (HISTORY_S if channel else 0))
        link.accepted = asdict(finding)
        link.save()
    for finding in findings:
        inner, outer = placed.get(finding.key), placed.get(finding.inside)
        if inner and outer and finding.key not in links and not (inner.part_of_id or inner.merged_into_id):
            _put_inside(inner, outer, by)
    hub.seen = [each.key for each in findings]
    hub.save(update_fields=["seen"])
    relays.record(hub)
    media.follow_alerts(hub)
    restart(hub)
    jobs.submit_once(hub.household, "refresh")


def restart(hub: Hub) -> None:
    """Have the listener connect afresh. The moment that this takes is a gap like any other."""
    with transaction.atomic():
        feeds.locked_source(hub.pk)
        hub.refresh_from_db(fields=["revision"])
        hub.revision, hub.connected, hub.trouble = hub.revision + 1, False, ""
        hub.save(update_fields=["revision", "connected", "trouble"])
        feeding.interrupt(hub, int(time.time() * 1000))


def _leave_out(hub: Hub, links: list[Link], by: str) -> None:
    """A channel that only the hub has fed stops counting too, unless the hub merely no longer has it."""
    feeding.release(hub, links)
    offered = {each.key for each in hub.findings}
    made = [link.channel_id for link in links if link.made_channel and link.finding.key in offered]
    for appliance in Appliance.objects.filter(pk__in=made):
        choose(appliance, {"role": Role.IGNORED.value}, by=by)


def _sensor(household: Household, finding: Finding, match: Match, *, is_new: bool) -> Sensor:
    sensor: Any = match.same or _new_channel(household, Origin(finding.name, Sense(finding.sense)))
    if match.same is None:
        sensor.name = finding.title
    if is_new and finding.area and (match.same is None or not (sensor.whole_home or sensor.room_id)):
        sensor.room, sensor.one_room = Room.named(household, finding.area), True
    if is_new:
        sensor.save()
    return sensor


def _appliance(household: Household, finding: Finding, word: str, match: Match, is_new: bool, by: str) -> Appliance:
    role, flow = ROLES[word]
    parts = {"phase": finding.phase, "register": finding.register, "supply": finding.supply}
    parts |= {"inverted": finding.inverted} if match.same is None else {}
    described: dict[str, Any] = {"role": role, "flow": flow or Flow.BOTH, **(parts if word == finding.role else {})}
    appliance: Any = match.same
    if appliance is None:
        kinds = (
            kind for kind in map(guess_kind, (finding.title, finding.name)) if kind not in (Kind.OTHER, Kind.MAINS)
        )
        origin = Origin(finding.name, kind=next(kinds, Kind.OTHER), **described)
        appliance = _new_channel(household, origin)
        if Appliance.receiving(household, finding.title) in (None, appliance):
            appliance.name = finding.title
            appliance.save(update_fields=["name"])
    elif not appliance.merged_into_id and (role_word(appliance) != word or (is_new and finding.stated)):
        _change(appliance, described, by)
    if is_new and finding.area and not appliance.room_id and role is Role.APPLIANCE:
        appliance.room = Room.named(household, finding.area)
        appliance.save(update_fields=["room"])
    for repeat in match.repeats if is_new else ():
        if not repeat.part_of_id:
            _change(repeat, {"role": role}, by)
            _put_inside(repeat, appliance, by)
    return appliance


def _change(appliance: Appliance, fields: dict[str, Any], by: str) -> None:
    if changes := {name: value for name, value in fields.items() if getattr(appliance, name) != value}:
        choose(appliance, changes, by=by)


def _put_inside(inner: Appliance, outer: Appliance, by: str) -> None:
    around: Appliance | None = Appliance.objects.get(pk=outer.merged_into_id or outer.pk)
    circuit = around
    while around and around.pk != inner.pk:
        around = around.part_of
    if around is None:  # otherwise each would be inside the other
        choose(inner, {"part_of": circuit}, by=by)


def _new_channel(household: Household, origin: Origin) -> Appliance | Sensor:
    """Number its name if need be, as a namesake that was not matched measures something else."""
    numbered = (replace(origin, name=f"{origin.name[:110]} {number}") for number in count(2))
    free = next(each for each in chain([origin], numbered) if not find_channel(household, each))
    return channel_for(household, free)[0]
