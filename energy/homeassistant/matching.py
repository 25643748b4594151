"""Which of a household's channels already has a finding's readings, from line protocol, MQTT or a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from energy.history.models import Feed
from energy.homeassistant.finding import Finding
from energy.homeassistant.inventory import short_id
from energy.homeassistant.models import Hub, Link
from energy.readers.live.entities import entity_sender
from households.models import Appliance, Household, Sensor


@dataclass
class Match:
    same: Appliance | Sensor | None = None  # the channel that its readings join
    repeats: list[Appliance] = field(default_factory=list)  # others, which then count only while it has no readings


def matches(hub: Hub, findings: Sequence[Finding]) -> dict[str, Match]:
    """By the findings' keys. No channel goes to two of them."""
    linked = {link.finding.key: link.channel_id for link in hub.links.all()}
    appliances = Appliance.with_merged.filter(household=hub.household).in_bulk()
    sensors = Sensor.objects.filter(household=hub.household).in_bulk()
    found = {}
    for finding in findings:
        pk = linked.get(finding.key) or 0
        found[finding.key] = Match(appliances.pop(pk, None) or sensors.pop(pk, None))

    first_senders = dict(Feed.objects.filter(pk__in=appliances).values_list("pk", "measures"))
    every = {short_id(each) for finding in findings for each in finding.sources}

    def named(finding: Finding, names: Sequence[str]) -> list[Appliance]:
        # Two ids may shorten to one name, as `inverter_power` and `inverter_load_power` do.
        foreign = every - set(map(short_id, finding.sources))
        free = [each for each in appliances.values() if first_senders.get(each.pk) not in foreign]
        spelt = [(each, {_letters(each.name), _letters(each.key.removeprefix("power:"))}) for each in free]
        return list(dict.fromkeys(each for name in names for each, own in spelt if _letters(name) in own))

    unlinked = sorted((each for each in findings if not found[each.key].same), key=lambda each: not each.wanted)
    for finding in unlinked:
        if finding.sense:
            namesakes = (pk for pk, each in sensors.items() if each.key.rpartition(":")[2] == finding.name)
            found[finding.key].same = sensors.pop(next(namesakes, 0), None)
        elif finding.is_power:
            names = [*(_names(finding) if finding.is_plain else ()), finding.name, finding.title]
            if alike := named(finding, names):
                found[finding.key].same = appliances.pop(alike[0].pk)
    for finding in findings:
        if finding.is_power:
            repeats = (appliances.pop(each.pk) for each in named(finding, _names(finding)))
            found[finding.key].repeats = [each for each in repeats if each.counts and not each.merged_into_id]
    return found


def followed_ids(household: Household) -> set[str]:
    """The ids, without their domains, of the entities that make up the channels of power that are followed."""
    findings = (link.finding for link in Link.objects.filter(hub=household.pk))
    return {short_id(each) for finding in findings if finding.is_power for each in finding.sources}


def _names(finding: Finding) -> list[str]:
    """Those that its entities get by line protocol or in a history file, its power's first."""
    senders = [entity_sender(short_id(each), "kWh" if each in finding.counters else "W") for each in finding.sources]
    return [name for sender in senders for name in (*sender.known_as, sender.origin.name)]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name
