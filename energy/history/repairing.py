"""Mending an appliance's readings. Totals and alerts are current when each of these returns."""

from django.db import transaction

from energy.history.models import SettingChange
from energy.history.refresh import refresh
from energy.history.staleness import mark_power
from households.models import Alias, Appliance, Repair
from households.refusal import Refusal


def add_repair(appliance: Appliance, action: str, period: tuple[int, int]) -> Repair:
    if period[0] >= period[1]:
        raise Refusal("The stretch must end after it starts.")
    with transaction.atomic():
        repair = Repair.objects.create(channel=appliance, action=action, start_s=period[0], end_s=period[1])
        mark_power(appliance.pk, period)
    refresh([appliance.pk])
    return repair


def undo_repair(repair: Repair) -> None:
    with transaction.atomic():
        repair.delete()
        mark_power(repair.channel_id, (repair.start_s, repair.end_s))
    refresh([repair.channel_id])


def merge(duplicate: Appliance, into: Appliance, *, by: str) -> None:
    """Where both have readings, one is used, as for any two sources: they are never added."""
    if duplicate.pk == into.pk or duplicate.household_id != into.household_id:
        raise Refusal("Choose another of this household's appliances to merge it into.")
    if duplicate.repairs.exists():
        raise Refusal(f"Undo the repairs of {duplicate} first: after the merge they would apply to both.")
    with transaction.atomic():
        duplicate.segments.update(channel=into)
        duplicate.aliases.update(appliance=into)
        duplicate.labels.update(appliance=into)
        Alias.objects.create(appliance=into, key=duplicate.key)
        SettingChange.objects.create(appliance=into, field="merged", before=duplicate.name, after=into.name, by=by)
        duplicate.delete()
        mark_power(into.pk)
    refresh([into.pk])
