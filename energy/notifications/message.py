"""What a delivery says. It is written when it is sent, so one that waited out quiet hours is not stale."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.urls import reverse

from energy.live.relays import relay_for
from energy.money.prices import Prices
from energy.notifications.models import Delivery
from energy.reports.report import alert_entries, report
from energy.reports.text import costs_of, in_brief
from households.models import Household
from households.site_address import site_url
from households.times import instant, second_of


@dataclass(frozen=True)
class Message:
    id: str  # the same on every attempt, so that a receiver can drop a repeat
    event: str
    household: str
    subject: str
    text: str
    url: str
    urgent: bool = False
    data: dict[str, Any] = field(default_factory=dict)


def compose(delivery: Delivery) -> Message | None:
    """None if there is nothing left to say."""
    household = delivery.subscription.household
    if delivery.event == Delivery.Event.TEST:
        text = f"Alerts for {household} will reach you here."
        parts: dict[str, Any] | None = {
            "subject": "A test from Wattward",
            "text": text,
            "url": household.get_absolute_url(),
        }
    elif delivery.notice:
        parts = delivery.notice
    elif delivery.event == Delivery.Event.WEEKLY:
        parts = _week(household, delivery.at_s)
    else:
        parts = _alert(household, delivery)
    if parts is None:
        return None
    name = f"{delivery.event}-{delivery.key}-{delivery.subscription_id}"
    return Message(name, delivery.event, household.slug, **parts | {"url": site_url() + parts["url"]})


def _alert(household: Household, delivery: Delivery) -> dict[str, Any] | None:
    alert = delivery.current_alert
    if alert is None or (delivery.event == Delivery.Event.ALERT and alert.acknowledged_at):
        return None
    if delivery.event == Delivery.Event.ALERT and delivery.subscription.user is None and not alert.ongoing:
        return None  # a hub acts on what it hears, so old news would do harm
    entry = alert_entries(household, [alert])[0]
    text = f"{household}, from {instant(alert.start_s, household.zone):%a %d %b %H:%M}. {entry['reason']}"
    text += costs_of(entry, Prices(household).currency or "")
    if delivery.event == Delivery.Event.ALERT and relay_for(alert):
        text += " You can switch it off on the alert's page."
    urgent = delivery.subscription.is_urgent(alert) and delivery.event == Delivery.Event.ALERT
    prefix = "Urgent: " if urgent else "All clear: " if delivery.event == Delivery.Event.CLEAR else ""
    subject = prefix + entry["headline"]
    return {
        "subject": subject,
        "text": text,
        "url": alert.get_absolute_url(),
        "urgent": urgent,
        "data": {"alert": entry},
    }


def _week(household: Household, end: int) -> dict[str, Any]:
    start = second_of(instant(end, household.zone) - timedelta(weeks=1))
    body = report(household, (start, end))
    lines = in_brief(body)
    first, last = (instant(second, household.zone).date() for second in (start, end))
    url = f"{reverse('report', args=[household.slug])}?from={first}&to={last}"
    return {"subject": f"Last week at {household}", "text": "\n".join(lines), "url": url, "data": {"report": body}}
