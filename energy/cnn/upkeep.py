"""Deciding, with nobody asking, which models to train and which days to label."""

from dataclasses import asdict
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from energy.cnn import history
from energy.cnn.labelling import orphaned_days, unlabelled_days
from energy.cnn.models import Version, VersionQuerySet
from energy.history import profiles
from energy.series.models import Stale
from energy.series.spans import DAY_S
from households import jobs
from households.models import Appliance, Household, Job
from households.refusal import Refusal
from households.roles import Role

TRAIN, LABEL = "train_cnn", "label_cnn"
LEAST_AGREEMENT = 0.999
AGREEMENT_DAYS = 7
_REST_AFTER_FAILURE = timedelta(hours=1)


def sweep() -> None:
    # An appliance that an import or a new setting is still relabelling waits for that.
    settled = (
        Appliance.objects.filter(role=Role.APPLIANCE)
        .exclude(stale__cause__in=Stale.LEFT_TO_A_JOB)
        .select_related("household")
    )
    for appliance in settled:
        version = _versions(appliance).in_use()
        if version and (unlabelled_days(appliance, version).exists() or orphaned_days(appliance).exists()):
            _submit(appliance.household, LABEL, {})
        if reason_to_train(appliance):
            _submit(appliance.household, TRAIN, {"appliance": appliance.pk})


def reason_to_train(appliance: Appliance) -> str | None:
    if history.shortfall(appliance):
        return None
    # The latest attempt counts even if it was not adopted: the same days would only give the same result.
    latest = _versions(appliance).runnable().first()
    if latest is None:
        return "it has no model"
    if latest.thresholds != asdict(profiles.thresholds(appliance)):
        return "its thresholds changed"
    share = agreement(appliance, since_s=latest.tested_until_s)
    return "agreement with the rules fell" if share is not None and share < LEAST_AGREEMENT else None


def agreement(appliance: Appliance, since_s: int) -> float | None:
    """The share of recent seconds on which the CNN and the rules agree, sensor faults aside. None for too few."""
    recent = appliance.cnn_days.filter(day__gte=-(-since_s // DAY_S)).order_by("-day")[:AGREEMENT_DAYS]
    counts = list(recent.values_list("agreed_s", "labelled_s"))
    labelled_s = sum(labelled for _, labelled in counts)
    return sum(agreed for agreed, _ in counts) / labelled_s if labelled_s >= history.LEAST_HISTORY_S else None


def request_training(appliance: Appliance) -> Job:
    """For a person who asks. The job trains whether or not there is a reason to."""
    if reason := history.shortfall(appliance):
        raise Refusal(reason)
    under_way = training_jobs(appliance).filter(finished_at=None).first()
    return under_way or jobs.submit(appliance.household, TRAIN, {"appliance": appliance.pk, "asked": True})


def training_jobs(appliance: Appliance) -> QuerySet[Job]:
    return Job.objects.filter(household=appliance.household, kind=TRAIN, arguments__appliance=appliance.pk)


def _versions(appliance: Appliance) -> VersionQuerySet:
    return Version.objects.filter(appliance=appliance).defer("weights")


def _submit(household: Household, kind: str, arguments: dict[str, int]) -> None:
    failed = household.jobs.filter(
        kind=kind, state=Job.State.FAILED, finished_at__gt=timezone.now() - _REST_AFTER_FAILURE
    )
    if not any(job.arguments == arguments for job in failed):
        jobs.submit_once(household, kind, arguments)
