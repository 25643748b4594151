"""Training a new version of an appliance's model, and deciding whether it takes over."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import Max

from energy.cnn import history
from energy.cnn.models import Version
from energy.detection.cnn import training
from energy.detection.cnn.inputs import Scale
from energy.history import profiles
from energy.history.cnn_labelling import SHIPPED_VERSION, detector_of
from energy.history.staleness import mark_power
from energy.series.models import Stale
from households.jobs import Progress, no_progress
from households.models import Appliance

KEPT_VERSIONS = 20


def train_version(appliance: Appliance, until: int | None = None, progress: Progress = no_progress) -> Version:
    training.TRAINER.check()
    progress(0, f"Reading the history of {appliance}")
    limits = profiles.thresholds(appliance)
    course = history.course(appliance, until)
    taught, epochs = course.signal[: course.trained_s], training.SCHEDULE.epochs

    def on_epoch(done: int) -> None:
        progress(done / (epochs + 1), f"Training {appliance}: epoch {done} of {epochs}")

    progress(0, f"Training {appliance}: preparing examples")
    scale = Scale.of(taught.power_w, limits)
    detector, curve = training.train([(taught, limits)], scale, training.SCHEDULE, on_epoch=on_epoch)
    progress(epochs / (epochs + 1), f"Testing {appliance} on later days")
    validation = training.validate(detector, course.signal, limits, skip_s=course.trained_s)
    versions = Version.objects.filter(appliance=appliance)
    while True:
        rival = versions.in_use()
        rival_detector = detector_of(appliance, rival.number if rival else SHIPPED_VERSION)
        rival_score = training.validate(rival_detector, course.signal, limits, skip_s=course.trained_s).score
        with transaction.atomic():
            Appliance.objects.select_for_update().get(pk=appliance.pk)
            if versions.in_use() != rival:
                continue  # another training took over meanwhile, so that is the one to beat
            version = Version.objects.create(
                appliance=appliance,
                number=(versions.aggregate(last=Max("number"))["last"] or 0) + 1,
                weights=detector.to_bytes(),
                adopted=rival is None or validation.score >= rival_score,
                thresholds=asdict(limits),
                trained_from_s=course.trained_from_s,
                tested_from_s=course.tested_from_s,
                tested_until_s=course.tested_until_s,
                curve=[asdict(epoch) for epoch in curve],
                confusions=validation.to_counts(),
                rival_score=rival_score,
            )
            versions.filter(number__lte=version.number - KEPT_VERSIONS).exclude(pk=rival.pk if rival else 0).delete()
            if version.adopted:
                _find_alerts_again(appliance)
            return version


@transaction.atomic
def use_shipped(appliance: Appliance) -> None:
    """Go back to the shipped network. The appliance's own versions stay on record."""
    Version.objects.filter(appliance=appliance).update(adopted=False)
    _find_alerts_again(appliance)


def _find_alerts_again(appliance: Appliance) -> None:
    if Appliance.objects.filter(pk=appliance.pk, alert_source=Appliance.AlertSource.CNN).exists():
        mark_power(appliance.pk, cause=Stale.Cause.RELABEL)
