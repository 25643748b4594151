"""An undone import deletes a channel. Its alerts' ids are kept, as its readings may come back."""

from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from energy.alerts.models import Alert
from energy.alerts.reconcile import withdraw
from households.models import Channel, Household


@receiver(pre_delete, sender=Channel)
def _channel_deleted(instance: Channel, origin: Any, **kwargs: Any) -> None:
    if getattr(origin, "model", type(origin)) is not Household:
        withdraw(list(Alert.objects.filter(channel_id=instance.pk)), instance)
