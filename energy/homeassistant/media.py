"""Telling Home Assistant of each alert, and the phones that have its companion app."""

from typing import Any

from energy.homeassistant.models import Hub
from energy.notifications import notices
from energy.notifications.media.medium import Medium
from energy.notifications.message import Message
from energy.notifications.models import Subscription
from households.models import Household
from households.refusal import Refusal

EVENT = "wattward_alert"
_OF_THE_ALERT = ("kind", "appliance", "urgent", "estimated", "start", "end", "peak_w", "energy_wh", "cost")


class Phone(Medium):
    """Its address is the name of a phone's `notify` action."""

    def offers(self, household: Household) -> dict[str, str]:
        phones = Hub.objects.filter(pk=household.pk).values_list("phones", flat=True).first() or {}
        return {action: f"{label}, through Home Assistant" for action, label in phones.items()}

    def describe(self, subscription: Subscription) -> str:
        return self.offers(subscription.household).get(
            subscription.address, "A phone that Home Assistant no longer has"
        )

    def check(self, subscription: Subscription) -> None:
        if subscription.address not in self.offers(subscription.household):
            raise Refusal("Home Assistant has no such phone. An admin can look again on its page in Settings.")

    def send(self, subscription: Subscription, message: Message) -> None:
        self.check(subscription)
        # iOS opens `url` and Android `clickAction`. The tag lets an all-clear, or a repeat, replace its alert.
        about = message.data.get("alert", {}).get("id", message.id)
        data: dict[str, Any] = {"url": message.url, "clickAction": message.url, "tag": f"wattward-{about}"}
        data |= {"priority": "high", "ttl": 0} if message.event != "weekly" else {}
        data |= {"push": {"interruption-level": "time-sensitive"}} if message.urgent else {}
        told = {"title": message.subject, "message": message.text, "data": data}
        with _hub(subscription).session() as session:
            session.ask("call_service", domain="notify", service=subscription.address, service_data=told)


class Event(Medium):
    def describe(self, subscription: Subscription) -> str:
        return "An event in Home Assistant"

    def send(self, subscription: Subscription, message: Message) -> None:
        alert = message.data.get("alert", {})
        told = {name: getattr(message, name) for name in ("id", "event", "household", "subject", "text", "url")}
        told |= {"alert_id": alert.get("id"), **{name: alert.get(name) for name in _OF_THE_ALERT}}
        with _hub(subscription).session() as session:
            session.ask("fire_event", event_type=EVENT, event_data=told)


def follow_alerts(hub: Hub) -> None:
    wanted = hub.may_fire_events and hub.seen is not None
    (notices.follow if wanted else notices.unfollow)(hub.household, "ha_event")


def forget(household: Household) -> None:
    household.subscriptions.filter(medium__in=("ha_event", "ha_phone")).delete()


def _hub(subscription: Subscription) -> Hub:
    if hub := Hub.objects.filter(pk=subscription.household_id).first():
        return hub
    raise Refusal("Home Assistant is no longer connected.")
