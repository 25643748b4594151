"""Queueing the CNN's work: labelling with nobody asking, and training on request."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from energy.cnn import history
from energy.cnn.labelling import due_days, orphaned_days
from energy.series.models import Stale
from households import jobs
from households.models import Appliance, Household, Job
from households.refusal import Refusal

TRAIN, LABEL = "train_cnn", "label_cnn"
_REST_AFTER_FAILURE = timedelta(hours=1)


def sweep() -> None:
    # An appliance that an import or a new setting is still relabelling waits for that.
    unsettled = Stale.objects.filter(cause__in=Stale.LEFT_TO_A_JOB).values("appliance")
    behind = {
        household_id
        for rows in (due_days().exclude(appliance__in=unsettled), orphaned_days())
        for household_id in rows.values_list("appliance__household", flat=True).distinct()
    }
    since = timezone.now() - _REST_AFTER_FAILURE
    failed = Job.objects.filter(kind=LABEL, state=Job.State.FAILED, finished_at__gt=since).values("household")
    for household in Household.objects.filter(pk__in=behind).exclude(pk__in=failed):
        jobs.submit_once(household, LABEL)


def request_training(appliance: Appliance) -> Job:
    if reason := history.obstacle(appliance):
        raise Refusal(reason)
    return jobs.submit_once(appliance.household, TRAIN, {"appliance": appliance.pk})


def training_jobs(appliance: Appliance) -> QuerySet[Job]:
    return Job.objects.filter(household=appliance.household, kind=TRAIN, arguments__appliance=appliance.pk)
