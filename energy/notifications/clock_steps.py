"""Keeping notifications going after the clock steps back."""

from datetime import timedelta

from django.utils import timezone

from energy.notifications.models import Delivery, Subscription
from energy.notifications.sending import RETRY_AFTER


def pull_in() -> None:
    """No message waits longer than its retry would, and `send` holds again those that quiet hours or a snooze hold."""
    now = timezone.now()
    Subscription.objects.filter(created_at__gt=now).update(created_at=now)
    waiting = Delivery.objects.filter(state=Delivery.State.WAITING)
    for attempts, wait in enumerate([timedelta(0), *RETRY_AFTER]):
        waiting.filter(attempts=attempts, due_at__gt=now + wait).update(due_at=now + wait)
