"""What the model page and the API say of an appliance's CNN."""

from dataclasses import dataclass
from typing import Any

from energy.cnn import history, upkeep
from energy.cnn.labelling import due_days
from energy.cnn.models import Version
from energy.history.cnn_labelling import fine_days
from energy.series.spans import DAY_S
from households.models import Appliance, Job

AGREEMENT_DAYS = 7


@dataclass(frozen=True)
class Summary:
    versions: list[Version]
    in_use: Version | None  # None for the shipped network
    labels: bool  # the appliance has readings that a CNN can label
    job: Job | None  # a training that is waiting or under way
    obstacle: str | None  # to a training
    failure: str | None  # of the last training
    agreement: float | None
    unlabelled_days: int

    @property
    def state(self) -> str:
        return "training" if self.job else "ready" if self.labels else "unavailable"

    @property
    def fingerprint(self) -> str:
        """Changes whenever the page has to be drawn again."""
        newest = self.versions[0].number if self.versions else 0
        in_use, job = (each and each.pk for each in (self.in_use, self.job))
        return repr((self.state, newest, in_use, job, self.obstacle, self.failure))


def summarise(appliance: Appliance) -> Summary:
    job = upkeep.training_jobs(appliance).first()  # first, so that a job which has ended is seen with its version
    versions = Version.objects.filter(appliance=appliance).defer("weights")
    in_use, listed = versions.in_use(), list(versions)
    failed = job and job.state == Job.State.FAILED and not (listed and listed[0].created_at > job.created_at)
    return Summary(
        versions=listed,
        in_use=in_use,
        labels=fine_days().filter(appliance=appliance).exists(),
        job=job if job and not job.finished else None,
        obstacle=history.obstacle(appliance),
        failure=job.error if job and failed else None,
        agreement=_agreement(appliance, since_s=in_use.tested_until_s if in_use else 0),
        unlabelled_days=due_days().filter(appliance=appliance).count(),
    )


def _agreement(appliance: Appliance, since_s: int) -> float | None:
    """The share of recent seconds on which the CNN and the rules agree, sensor faults aside. None for too few."""
    recent = appliance.cnn_days.filter(day__gte=-(-since_s // DAY_S)).order_by("-day")[:AGREEMENT_DAYS]
    counts = list(recent.values_list("agreed_s", "labelled_s"))
    labelled_s = sum(labelled for _, labelled in counts)
    return sum(agreed for agreed, _ in counts) / labelled_s if labelled_s >= history.LEAST_HISTORY_S else None


def curve_figure(version: Version) -> dict[str, Any]:
    epochs = list(range(1, len(version.curve) + 1))
    lines = {"loss": ("Hard examples being learned", "dot"), "held_out_loss": ("Examples held out", "solid")}
    data: list[dict[str, Any]] = [
        {
            "x": epochs,
            "y": [epoch[key] for epoch in version.curve],
            "name": name,
            "mode": "lines",
            "line": {"dash": dash},
        }
        for key, (name, dash) in lines.items()
    ]
    loss, best = min(zip(data[1]["y"], epochs, strict=True))
    data.append({"x": [best], "y": [loss], "name": "Kept", "mode": "markers", "marker": {"symbol": "star", "size": 13}})
    return {
        "data": data,
        "layout": {
            "xaxis": {"title": {"text": "Round of training (epoch)"}, "fixedrange": True},
            "yaxis": {
                "title": {"text": "Error (loss)"},
                "type": "log",
                "dtick": "D2",
                "tickformat": "~g",
                "fixedrange": True,
            },
        },
    }
