"""The ways that a message can travel. A new one is a module like these, and a line in `MEDIA`."""

from typing import Protocol

from energy.notifications.media import apprise, email, webhook
from energy.notifications.message import Message
from energy.notifications.models import Subscription


class Medium(Protocol):
    """`check` and `send` raise a `Refusal` that its resident may read, and that holds no secret."""

    def offers(self) -> dict[str, str]:
        """The choices that a resident gets: an address, or "" where they type one or need none, and its label."""

    def describe(self, subscription: Subscription) -> str: ...

    def check(self, subscription: Subscription) -> None: ...

    def send(self, subscription: Subscription, message: Message) -> None: ...


MEDIA: dict[str, Medium] = {"email": email, "apprise": apprise, "webhook": webhook}
