"""Email, to the resident's own address."""

from django.conf import settings
from django.core.mail import EmailMessage

from energy.notifications.media.medium import Medium
from energy.notifications.message import Message
from energy.notifications.models import Subscription
from households.models import Household
from households.refusal import Refusal


class Email(Medium):
    def offers(self, household: Household) -> dict[str, str]:
        return {"": "Email"} if settings.EMAIL_CONFIGURED else {}

    def describe(self, subscription: Subscription) -> str:
        return f"Email to {_address(subscription) or 'no address'}"

    def check(self, subscription: Subscription) -> None:
        if not settings.EMAIL_CONFIGURED:
            raise Refusal("This site is not set up to send email.")
        if not _address(subscription):
            raise Refusal("Add an email address on your account page first.")

    def send(self, subscription: Subscription, message: Message) -> None:
        self.check(subscription)
        subject, body = " ".join(message.subject.split()), f"{message.text}\n\n{message.url}\n"
        try:
            EmailMessage(
                subject, body, to=[_address(subscription)], headers={"Auto-Submitted": "auto-generated"}
            ).send()
        except OSError as error:
            raise Refusal(f"The mail server did not take it ({type(error).__name__}).") from error


def _address(subscription: Subscription) -> str:
    return subscription.user.email if subscription.user else ""
