"""When a household's use is split: after an import, in commands, and in the workers. Never in a request."""

import time
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from energy.history.meter.loads import FAST_S, meter_among
from energy.history.models import Day, SplitDay, SplitState
from energy.history.split.channels import show_what_is_found
from energy.history.split.version import version
from energy.series import rows
from households import jobs
from households.models import Appliance, Household, Job
from households.roles import Role

_RETRY_S = 600  # after which a split that never finished is due again


def split(household: Household, progress: jobs.Progress = jobs.no_progress) -> None:
    """Bring the estimates up to date with the last refresh. It can take half a minute for each year."""
    retry_s = int(time.time()) + _RETRY_S
    SplitState.objects.update_or_create(pk=household.pk, defaults={"due_s": retry_s})
    done_by = ""
    if _has_work(household):
        # The finders are slow to import, and most households have no use for them.
        from energy.history.split.splitting import split_days

        split_days(household, progress)
        done_by = version()
    show_what_is_found(household)
    SplitState.objects.filter(pk=household.pk).update(version=done_by)
    SplitState.objects.filter(pk=household.pk, due_s=retry_s).update(due_s=None)


def fast_days(channels: Iterable[Appliance]) -> list[int]:
    """The UTC days on which the whole home was read at least once a minute."""
    rows = Day.objects.filter(appliance__in=[each for each in channels if meter_among([each])], step_s__lte=FAST_S)
    return sorted(set(rows.values_list("day", flat=True)))


def split_job(job: Job, progress: jobs.Progress) -> None:
    split(job.household, progress)
    # A live meter has one every few minutes, which would bury the jobs that people started.
    job.household.jobs.filter(kind=job.kind, state=Job.State.DONE).delete()


def sweep() -> None:
    """Start the splits that are due, and those of meters that an upgrade or an older backup brought."""
    ids = {pk for (pk,) in [*rows.select(_due, int(time.time())), *rows.select(_new_meters)]}
    if finished := rows.select(_finished):
        current = version()
        ids |= {pk for pk, done_by in finished if done_by != current}
    for household in Household.objects.filter(pk__in=ids) if ids else ():
        if _has_work(household):
            jobs.submit_once(household, "split")
        else:
            split(household)  # which only notes that


def _due(now_s: int) -> QuerySet[SplitState, Any]:
    return SplitState.objects.filter(due_s__lte=now_s).values_list("pk")


def _finished() -> QuerySet[SplitState, Any]:
    return SplitState.objects.filter(due_s=None).exclude(version="").values_list("pk", "version")


def _new_meters() -> QuerySet[Appliance, Any]:
    meters = Appliance.objects.filter(role__in=(Role.GRID.value, Role.HOME.value)).order_by()
    return meters.exclude(household__in=SplitState.objects.values("pk")).values_list("household")


def _has_work(household: Household) -> bool:
    stored = SplitDay.objects.filter(household=household)
    return stored.exists() or bool(fast_days(Appliance.objects.filter(household=household)))
