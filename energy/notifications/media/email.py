"""Email, to the resident's own address."""

from django.conf import settings
from django.core.mail import EmailMessage

from energy.notifications.message import Message
from energy.notifications.models import Subscription
from households.refusal import Refusal


def offers() -> dict[str, str]:
    return {"": "Email"} if settings.EMAIL_CONFIGURED else {}


def describe(subscription: Subscription) -> str:
    return f"Email to {subscription.user.email or 'no address'}"


def check(subscription: Subscription) -> None:
    if not settings.EMAIL_CONFIGURED:
        raise Refusal("This site is not set up to send email.")
    if not subscription.user.email:
        raise Refusal("Add an email address on your account page first.")


def send(subscription: Subscription, message: Message) -> None:
    check(subscription)
    subject, body = " ".join(message.subject.split()), f"{message.text}\n\n{message.url}\n"
    try:
        EmailMessage(subject, body, to=[subscription.user.email], headers={"Auto-Submitted": "auto-generated"}).send()
    except OSError as error:
        raise Refusal(f"The mail server did not take it ({type(error).__name__}).") from error
