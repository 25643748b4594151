"""The CNN's background work."""

from typing import Any

from energy.cnn.labelling import label_history
from energy.cnn.training import train_version
from energy.history.refresh import refresh
from households.jobs import Progress
from households.models import Appliance, Job


def train_job(job: Job, progress: Progress) -> dict[str, Any] | None:
    appliance = Appliance.objects.filter(household=job.household, pk=job.arguments["appliance"]).first()
    if appliance is None:
        return None
    version = train_version(appliance, progress=lambda share, stage: progress(0.9 * share, stage))
    refresh([appliance.pk])
    label_history(appliance, lambda share, stage: progress(0.9 + 0.1 * share, stage))
    return {"version": version.number, "adopted": version.adopted}


def label_job(job: Job, progress: Progress) -> dict[str, int]:
    # Every day brings some of these, and only the last is of any interest.
    job.household.jobs.filter(kind=job.kind, state=Job.State.DONE).delete()
    appliances = Appliance.objects.filter(household=job.household)
    return {"labelled_s": sum(label_history(appliance, progress) for appliance in appliances)}
