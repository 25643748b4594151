"""An admin's choices of what is switched off automatically, and when such a choice stops holding."""

from datetime import timedelta
from typing import Any

from django.urls import reverse
from django.utils import timezone

from energy.live.models import Relay
from energy.live.relays import relays_of
from energy.notifications.models import Delivery
from energy.notifications.notices import Notice, tell
from energy.switching.loads import why_never
from energy.switching.models import Countdown, Rule, SwitchOff
from households.models import Appliance
from households.refusal import Refusal

TRIGGERS = ("on_vacancy", "on_overrun", "on_overload")


def choose(appliance: Appliance, choices: dict[str, Any], user: Any) -> Rule | None:
    """Save an appliance's rule for the appliance as it now is, or delete it if nothing is chosen."""
    if not any(choices.get(trigger) for trigger in TRIGGERS):
        Rule.objects.filter(pk=appliance.pk).delete()
        return None
    if not (relays := relays_of(appliance)):
        raise Refusal(f"Wattward knows no way to switch off {appliance}.")
    if reason := why_never(appliance, relays[0]):
        raise Refusal(f"{appliance} is never switched off automatically, as {reason}.")
    seen = {"kind": appliance.kind, "address": [[relay.via, relay.address] for relay in relays], "paused": ""}
    chosen = {"chosen_by": user, "chosen_at": timezone.now()}
    return Rule.objects.update_or_create(appliance=appliance, defaults=choices | seen | chosen)[0]


def why_idle(rule: Rule, relay: Relay | None) -> str:
    """Why a rule does not hold at present, if it does not."""
    if relay is None:
        return "Wattward knows no way to switch it off"
    if reason := why_never(rule.appliance, relay) or rule.paused:
        return reason
    if rule.kind != rule.appliance.kind:
        return "its kind has changed"
    return "" if [relay.via, relay.address] in rule.address else "its plug has changed"


def pause(reason: str, *, household: int, **which: Any) -> None:
    """Make a household's rules wait for an admin to confirm them, and tell its residents."""
    rules, now = Rule.objects.filter(appliance__household=household, paused="", **which), timezone.now()
    if first := rules.first():
        home = first.appliance.household
        rules.update(paused=reason)
        text = f"{home}. Nothing is switched off by itself until an admin confirms it, as {reason}."
        notice = Notice("Automatic switch-off is paused", text, reverse("switching", args=[home.slug]))
        tell(home, Delivery.Event.SWITCHING, f"paused-{now.timestamp()}", notice, until=now + timedelta(days=1))


def distrust_restored() -> None:
    """A backup may hold a rule that was since withdrawn, or a warning that was since cancelled."""
    reason, now = "a backup was restored", timezone.now()
    Countdown.objects.filter(state=Countdown.State.RUNNING).update(state=Countdown.State.STOOD_DOWN, reason=reason)
    SwitchOff.objects.filter(state=SwitchOff.State.SENT).update(state=SwitchOff.State.UNCONFIRMED)
    SwitchOff.objects.filter(followed=True).update(followed=False)
    Delivery.objects.filter(event=Delivery.Event.SWITCHING, state=Delivery.State.WAITING).update(expires_at=now)
    for household in set(Rule.objects.values_list("appliance__household", flat=True)):
        pause(reason, household=household)
