"""Mending an appliance's readings. Totals and alerts are current when each of these returns."""

from django.db import transaction
from django.utils import timezone

from energy.alerts.reconcile import hand_over, withdraw
from energy.history.models import SettingChange
from energy.history.refresh import refresh
from energy.history.staleness import mark_power
from households.models import Appliance, Channel, Repair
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
    """Where both have readings, the finer is used, or else those of `into`: they are never added."""
    if duplicate.pk == into.pk or duplicate.household_id != into.household_id:
        raise Refusal("Choose another of this household's appliances to merge it into.")
    if duplicate.merged.exists():
        raise Refusal(f"Others are merged into {duplicate}. Undo those merges first, or merge {into} into it instead.")
    with transaction.atomic():
        Channel.objects.filter(pk=duplicate.pk).update(merged_into=into, merged_at=timezone.now())
        withdraw(list(duplicate.alerts.all()), duplicate)
        duplicate.parts.exclude(pk=into.pk).update(part_of=into)
        for derived in (duplicate.days, duplicate.cnn_days, duplicate.uses, duplicate.stale):
            derived.all().delete()
        SettingChange.objects.create(appliance=into, field="merged", before=duplicate.name, after=into.name, by=by)
        mark_power(into.pk)
    refresh([into.pk])


def undo_merge(duplicate: Appliance, *, by: str) -> None:
    """The duplicate gets back all that came under its name, with its own settings, repairs and alerts."""
    into = Appliance.objects.get(merged=duplicate.pk)
    merged_at = Channel.objects.filter(pk=duplicate.pk).values("merged_at")
    raised_since = list(into.alerts.filter(created_at__gte=merged_at).values_list("pk", flat=True))
    with transaction.atomic():
        Channel.objects.filter(pk=duplicate.pk).update(merged_into=None, merged_at=None)
        withdraw(list(into.alerts.filter(merged_key=duplicate.key)), into)
        SettingChange.objects.create(appliance=into, field="unmerged", before=into.name, after=duplicate.name, by=by)
        mark_power(into.pk)
        mark_power(duplicate.pk)
    refresh([into.pk])
    # Those that went with the duplicate's readings were its own.
    with transaction.atomic():
        if hand_over(raised_since, duplicate):
            mark_power(duplicate.pk)
    refresh([duplicate.pk])
