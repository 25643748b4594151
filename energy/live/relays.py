"""Which relay each live channel is on, and how to switch it off.

An app that can reach relays names a module with `Driver`'s functions on its `AppConfig`:

    relay_drivers = {"mqtt": "energy.live.commands"}
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Protocol, cast

from django.db.models import Q

from energy.alerts.models import Alert
from energy.live.models import Relay
from households.jobs import declared
from households.models import Appliance, Household
from households.roles import Role

NONE = ""  # the address of a channel whose device has said that it has no relay of its own
_SWITCHABLE = (Alert.Kind.OVERLOAD, Alert.Kind.OVERRUN, Alert.Kind.VACANCY)


class Driver(Protocol):
    def reaches(self, household: Household, address: str) -> bool:
        """Whether that relay is still this household's. It must not use the network."""

    def switch_off(self, household: Household, address: str) -> None:
        """Send the command now or never. A `Refusal` says why it was not sent, and holds no secret."""


def driver_of(relay: Relay) -> Driver:
    return cast(Driver, import_module(declared("relay_drivers")[relay.via]))


def relays_of(appliance: Appliance) -> list[Relay]:
    """The ways to switch it off, that with the latest readings first. A merged duplicate may bring a second."""
    if appliance.role != Role.APPLIANCE or appliance.estimated:
        return []
    own = Relay.objects.filter(Q(channel=appliance) | Q(channel__merged_into=appliance), channel__feed__isnull=False)
    found = own.exclude(address=NONE).select_related("channel__feed").order_by("-channel__feed__heard_s", "pk")
    return [relay for relay in found if driver_of(relay).reaches(appliance.household, relay.address)]


def relay_for(alert: Alert) -> Relay | None:
    """The relay that would end an alert, for as long as that goes on."""
    appliance = getattr(alert.channel, "appliance", None)
    if appliance is None or alert.kind not in _SWITCHABLE or not alert.ongoing:
        return None
    return next(iter(relays_of(appliance)), None)


def record(household: Household, via: str, addresses: Mapping[int, str | None]) -> None:
    """Note the relay that cuts all the power of each of these channels, by channel id. None says that it has none.

    Channels with the same address are on the same relay. Only changes are written.
    """
    own = Relay.objects.filter(channel__household=household, via=via)
    known = dict(own.values_list("channel", "address"))
    changed = [pk for pk, address in addresses.items() if known.get(pk) != address]
    for pk in household.channels.filter(pk__in=changed).values_list("pk", flat=True):
        if (address := addresses[pk]) is not None:
            Relay.objects.update_or_create(channel_id=pk, via=via, defaults={"address": address})
        else:
            own.filter(channel=pk).delete()


def forget(household: Household, via: str) -> None:
    """Drop every relay that was reached that way, as when a hub is disconnected or gets another address."""
    Relay.objects.filter(channel__household=household, via=via).delete()
