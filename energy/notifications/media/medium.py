from abc import ABC, abstractmethod

from energy.notifications.media.details import Details, place_of
from energy.notifications.message import Message
from energy.notifications.models import Subscription
from energy.site import outbound
from households.models import Household


class Medium(ABC):
    """`check` and `send` raise a `Refusal` that its resident may read, and that holds no secret."""

    details: type[Details] = Details

    def offers(self, household: Household) -> dict[str, str]:
        """The choices that a resident gets: an address, or "" where they type one or need none, and its label."""
        return {}

    @abstractmethod
    def describe(self, subscription: Subscription) -> str:
        """Where its messages go, without any secret."""

    def check(self, subscription: Subscription) -> None:  # noqa: B027
        """Refuse a subscription that cannot work, before it is saved."""

    @abstractmethod
    def send(self, subscription: Subscription, message: Message) -> None:
        """Send it now. A refused message is tried again later."""


class ServerMedium(Medium):
    """A service that has a public server, and that a household can also run itself."""

    public_server: str

    def check(self, subscription: Subscription) -> None:
        if (server := place_of(subscription)[0]) != self.public_server:
            outbound.allowed_addresses(outbound.parsed(server), by_site_admin=subscription.of_site_admin)
