from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from energy.history.models import METER_FORMAT, MeterState
from energy.history.refresh import refresh_household
from energy.history.split.upkeep import split
from energy.history.stuck import review_history
from energy.series import rows
from energy.series.models import Stale
from households import jobs
from households.models import Appliance, Household, Job
from households.roles import Role


def refresh_job(job: Job, progress: jobs.Progress) -> None:
    refresh_household(job.household, progress)
    review_history(job.household)
    split(job.household, progress)


def sweep() -> None:
    """Finish what a crash, or a change in Django admin, left stale."""
    if not rows.select(_left_to_a_job):
        return
    before = timezone.now() - timedelta(seconds=settings.JOB_LEASE_S)
    behind = Household.objects.filter(
        channels__appliance__stale__cause__in=Stale.LEFT_TO_A_JOB, channels__appliance__stale__created_at__lt=before
    )
    busy = Job.objects.filter(kind__in=["import", "refresh"]).exclude(finished_at__lt=before)
    for household in behind.exclude(pk__in=busy.values("household")).distinct():
        jobs.submit(household, "refresh")


def _left_to_a_job() -> QuerySet[Stale, tuple[int]]:
    return Stale.objects.filter(cause__in=Stale.LEFT_TO_A_JOB).values_list("pk")[:1]


def judge_new_meters() -> None:
    """Give the meters of an upgrade or an older backup their alerts, with nobody having to open a page."""
    current = MeterState.objects.filter(format=METER_FORMAT).values("pk")
    meters = Appliance.objects.filter(role__in=(Role.GRID, Role.HOME), days__isnull=False).exclude(
        household__in=current
    )
    for household in Household.objects.filter(pk__in=meters.values("household")):
        jobs.submit_once(household, "refresh")
