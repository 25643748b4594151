"""Switching a plug off through Home Assistant."""

from energy.homeassistant.models import Hub, Link
from energy.live import relays
from energy.switching import rules
from energy.switching.models import Rule
from households.models import Household
from households.refusal import Refusal

_VIA = "homeassistant"


def record(hub: Hub) -> None:
    """Note the switch of each channel that is followed, and forget any others."""
    relays.forget(hub.household, _VIA)
    switches = {link.channel_id: link.finding.switch for link in hub.links.all() if link.channel_id}
    relays.record(hub.household, _VIA, switches)


def forget(household: Household, reason: str) -> None:
    """Drop the relays, and pause automatic switching with them, as the next hub may have other plugs of these names."""
    own = Rule.objects.filter(appliance__household=household)
    rules.pause(reason, household=household.pk, pk__in=[rule.pk for rule in own if _VIA in dict(rule.address)])
    relays.forget(household, _VIA)


def reaches(household: Household, address: str) -> bool:
    return Link.objects.filter(hub=household.pk, hub__seen__isnull=False, accepted__switch=address).exists()


def switch_off(household: Household, address: str) -> None:
    if not reaches(household, address):
        raise Refusal("That plug is no longer known through Home Assistant.")
    with Hub.objects.get(pk=household.pk).session() as session:
        session.ask("call_service", domain="switch", service="turn_off", service_data={"entity_id": [address]})
