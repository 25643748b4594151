"""What the model page and the API say of an appliance's CNN."""

from dataclasses import dataclass
from typing import Any

from energy.cnn import history, upkeep
from energy.cnn.labelling import unlabelled_days
from energy.cnn.models import Version
from households.models import Appliance, Job


@dataclass(frozen=True)
class Summary:
    versions: list[Version]
    in_use: Version | None
    job: Job | None  # a training that is waiting or under way
    obstacle: str | None
    agreement: float | None
    unlabelled_days: int

    @property
    def state(self) -> str:
        return "training" if self.job else "ready" if self.in_use else "unavailable" if self.obstacle else "waiting"


def summarise(appliance: Appliance) -> Summary:
    versions = Version.objects.filter(appliance=appliance).defer("weights")
    in_use, job = versions.in_use(), upkeep.training_jobs(appliance).first()
    listed = list(versions)
    failed = job and job.state == Job.State.FAILED and not (listed and listed[0].created_at > job.created_at)
    return Summary(
        versions=listed,
        in_use=in_use,
        job=job if job and not job.finished else None,
        obstacle=history.shortfall(appliance) or (job.error if job and failed else None),
        agreement=upkeep.agreement(appliance, since_s=in_use.tested_until_s) if in_use else None,
        unlabelled_days=unlabelled_days(appliance, in_use).count() if in_use else 0,
    )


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
