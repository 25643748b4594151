"""An imported download can bring an "I'm away" that ended long ago, which must not switch anything off."""

from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from energy.presence.models import Away
from energy.switching.rules import pause
from households.times import second_of


@receiver(post_save, sender=Away)
def _absence_imported(instance: Away, raw: bool, **kwargs: Any) -> None:
    if raw and instance.end_s > second_of(timezone.now()):
        pause("an imported download said that you are away", household=instance.household_id, on_vacancy=True)
