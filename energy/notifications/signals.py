"""However a membership ends, its subscriptions end too. They must not wake up if that person joins again."""

from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver

from energy.notifications.models import FinishRequest, Subscription
from households.models import Membership


@receiver(post_delete, sender=Membership)
def _membership_ended(instance: Membership, **kwargs: Any) -> None:
    Subscription.objects.filter(household=instance.household_id, user=instance.user_id).delete()
    FinishRequest.objects.filter(appliance__household=instance.household_id, user=instance.user_id).delete()
