"""Phones and chat, through Apprise. It does its own networking, so its targets are the operator's."""

from django.conf import settings

from energy.notifications.media.medium import Medium
from energy.notifications.message import Message
from energy.notifications.models import Subscription
from households.models import Household
from households.refusal import Refusal


class Apprise(Medium):
    def offers(self, household: Household) -> dict[str, str]:
        return {name: f"Phone or chat: {name}" for name in _targets()}

    def describe(self, subscription: Subscription) -> str:
        return f"Phone or chat: {subscription.address}"

    def check(self, subscription: Subscription) -> None:
        if subscription.address not in _targets():
            raise Refusal("The site's operator no longer offers this target.")

    def send(self, subscription: Subscription, message: Message) -> None:
        import apprise

        self.check(subscription)
        sent = apprise.Apprise(_targets()[subscription.address]).notify(
            f"{message.text}\n{message.url}",
            message.subject,
            apprise.NotifyType.FAILURE if message.urgent else apprise.NotifyType.INFO,
            body_format=apprise.NotifyFormat.TEXT,
        )
        if not sent:
            raise Refusal(f"{subscription.address} did not take it.")


def _targets() -> dict[str, str]:
    return dict(entry.partition("=")[::2] for entry in settings.APPRISE_TARGETS)
