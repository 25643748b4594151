"""Deleting a household for good. It is shut at once, and its rows go in batches so that no other writer waits long."""

import secrets
import time

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import CharField
from django.db.models.functions import Cast

from energy.operations.ownership import owned_by
from energy.site.database import forget_old_pages
from households import jobs
from households.models import Household, Job

_ROWS_AT_ONCE = 500
_WHILE_ASKED_S = 3


def erase(household: Household, *, with_accounts: bool) -> bool:
    """Gives whether it is gone already. If not, a job carries on, through a restart if need be."""
    with transaction.atomic():
        for way_in in (household.memberships, household.invitations, household.tokens, household.subscriptions):
            way_in.all().delete()
        if with_accounts:
            members = household.former_members.values("user")  # By now they all are.
            User.objects.filter(pk__in=members, memberships=None, is_staff=False, is_superuser=False).delete()
        for rows in owned_by(household):
            kind = ContentType.objects.filter(app_label=rows.model._meta.app_label, model=rows.model._meta.model_name)
            ids = rows.values_list(Cast("pk", CharField()))
            if (entries := LogEntry.objects.filter(content_type__in=kind)).exists():
                entries.filter(object_id__in=ids).delete()
        household.jobs.filter(state=Job.State.QUEUED).delete()
        Household.objects.filter(pk=household.pk).update(name="Being deleted", slug=secrets.token_hex(16))
        # Its lease runs out at once, so the sweeper starts it if this request cannot finish.
        job = Job.objects.create(household=household, kind="erase", lease_until=household.created_at)
    return _delete(job, time.monotonic() + _WHILE_ASKED_S)


def erase_job(job: Job, progress: jobs.Progress) -> None:
    _delete(job, float("inf"))


def _delete(job: Job, stop_at: float) -> bool:
    for rows in reversed(list(owned_by(job.household))):
        ids = rows.exclude(pk=job.pk) if rows.model is Job else rows
        while len(batch := list(ids.order_by().values_list("pk", flat=True)[:_ROWS_AT_ONCE])) == _ROWS_AT_ONCE:
            if time.monotonic() > stop_at:
                return False
            rows.model._base_manager.filter(pk__in=batch).delete()
    Household.objects.filter(pk=job.household_id).delete()
    transaction.on_commit(forget_old_pages)
    return True
