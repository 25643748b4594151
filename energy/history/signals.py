"""However a setting is changed (a page, the API, a command or Django admin), history is marked stale."""

from typing import Any

from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from energy.detection.presence import HAND_STARTED
from energy.history.meter.marks import mark_from
from energy.history.split.marks import mark_split
from energy.history.staleness import mark_power, mark_presence
from households.models import Appliance, Household, Room, Sensor


@receiver(post_save, sender=Appliance)
def _appliance_saved(instance: Appliance, created: bool, raw: bool, update_fields: Any, **kwargs: Any) -> None:
    if not (created or raw or instance.estimated or update_fields == {"name"}):
        mark_power(instance.pk)


@receiver(post_delete, sender=Appliance)
def _appliance_removed(instance: Appliance, **kwargs: Any) -> None:
    mark_from(instance.household_id)
    mark_split(instance.household_id)


@receiver(post_save, sender=Household)
def _zone_changed(instance: Household, created: bool, raw: bool, **kwargs: Any) -> None:
    if not (created or raw):
        mark_presence(instance.pk)


@receiver(post_save, sender=Sensor)
def _sensor_saved(instance: Sensor, created: bool, raw: bool, **kwargs: Any) -> None:
    if not (created or raw):
        mark_presence(instance.household_id)


@receiver(post_delete, sender=Sensor)
@receiver(post_delete, sender=Room)
@receiver(post_delete, sender=Appliance)
def _presence_removed(instance: Sensor | Room | Appliance, origin: Any, **kwargs: Any) -> None:
    if isinstance(instance, Appliance) and (instance.estimated or instance.kind not in HAND_STARTED):
        return
    # When the whole household goes, there is nothing left to mark.
    if getattr(origin, "model", type(origin)) is not Household:
        mark_presence(instance.household_id)
