"""Connecting a household to its Home Assistant, looking at what it has, and disconnecting."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.views.decorators.debug import sensitive_variables

from energy.history.live import feeds
from energy.homeassistant import feeding, media, relays
from energy.homeassistant.accepting import restart
from energy.homeassistant.discovery import discover
from energy.homeassistant.energy_settings import import_price
from energy.homeassistant.inventory import take_inventory
from energy.homeassistant.models import Hub
from energy.readers.prices.series import DEAREST
from households.models import Household
from households.refusal import Refusal

_PATIENCE_S = 20


@sensitive_variables()
def connect(household: Household, address: str, token: str, user: Any) -> Hub:
    """Keep an address and a token, if they work. Nothing is counted until an admin accepts what was found."""
    access = {"address": address, "secret": token, "given_by": user}
    found = _look(Hub(household=household, **access))
    with transaction.atomic():
        moved = Hub.objects.filter(household=household).exclude(address=address).exists()
        hub = Hub.objects.update_or_create(household=household, defaults=access | found)[0]
        if moved:
            # It may be another home's, so nothing is read from it or switched until an admin has looked.
            relays.forget(household, "Home Assistant has a new address")
            hub.seen = None
            hub.save(update_fields=["seen"])
        media.follow_alerts(hub)
        restart(hub)
    return hub


def look_again(hub: Hub) -> None:
    Hub.objects.filter(pk=hub.pk).update(**_look(hub))


@transaction.atomic
def disconnect(hub: Hub) -> None:
    """Forget the token, the relays and the phones. The readings stay."""
    feeds.locked_source(hub.pk)
    feeding.release(hub, list(hub.links.all()))
    relays.forget(hub.household, "Home Assistant was disconnected")
    media.forget(hub.household)
    hub.delete()


def _look(hub: Hub) -> dict[str, Any]:
    with hub.session(patience_s=_PATIENCE_S) as session:
        try:
            inventory = take_inventory(session)
            findings, price = discover(inventory), import_price(inventory.settings)
        except (AttributeError, LookupError, TypeError) as error:
            raise Refusal(f"Wattward does not understand the answers of Home Assistant {session.version}.") from error
    return {
        "version": session.version,
        "found": list(map(asdict, findings)),
        "phones": inventory.phones,
        "currency": inventory.currency[:3].upper(),
        "fixed_price": price if isinstance(price, int | float) and 0 < price < DEAREST else None,
        "may_fire_events": bool(inventory.may_fire_events),
    }
