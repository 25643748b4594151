"""Phones and chat, through Apprise. It does its own networking, so its targets are the operator's."""

from django.conf import settings

from energy.notifications.message import Message
from energy.notifications.models import Subscription
from households.refusal import Refusal


def _targets() -> dict[str, str]:
    return dict(entry.partition("=")[::2] for entry in settings.APPRISE_TARGETS)


def offers() -> dict[str, str]:
    return {name: f"Phone or chat: {name}" for name in _targets()}


def describe(subscription: Subscription) -> str:
    return f"Phone or chat: {subscription.address}"


def check(subscription: Subscription) -> None:
    if subscription.address not in _targets():
        raise Refusal("The site's operator no longer offers this target.")


def send(subscription: Subscription, message: Message) -> None:
    from apprise import Apprise, NotifyFormat, NotifyType

    check(subscription)
    sent = Apprise(_targets()[subscription.address]).notify(
        f"{message.text}\n{message.url}",
        message.subject,
        NotifyType.FAILURE if message.urgent else NotifyType.INFO,
        body_format=NotifyFormat.TEXT,
    )
    if not sent:
        raise Refusal(f"{subscription.address} did not take it.")
