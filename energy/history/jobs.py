from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from energy.history.refresh import refresh_household
from energy.history.stuck import review_history
from energy.series.models import Stale
from households import jobs
from households.models import Household, Job


def refresh_job(job: Job, progress: jobs.Progress) -> None:
    refresh_household(job.household, progress)
    review_history(job.household)


def sweep() -> None:
    """Finish what a crash, or a change in Django admin, left stale."""
    before = timezone.now() - timedelta(seconds=settings.JOB_LEASE_S)
    behind = Household.objects.filter(
        channels__appliance__stale__cause__in=Stale.LEFT_TO_A_JOB, channels__appliance__stale__created_at__lt=before
    )
    busy = Job.objects.filter(kind__in=["import", "refresh"]).exclude(finished_at__lt=before)
    for household in behind.exclude(pk__in=busy.values("household")).distinct():
        jobs.submit(household, "refresh")
