"""Training a new version of an appliance's model, and deciding whether it takes over."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import Max

from energy.cnn import history
from energy.cnn.models import Version
from energy.detection.cnn.detector import Detector
from energy.history import profiles
from households.jobs import Progress, no_progress
from households.models import Appliance

KEPT_VERSIONS = 20


def train_version(appliance: Appliance, until: int | None = None, progress: Progress = no_progress) -> Version:
    progress(0, f"Reading the history of {appliance}")
    limits = profiles.thresholds(appliance)
    course = history.course(appliance, until)

    from energy.detection.cnn import training  # TensorFlow, which a refusal above should not wait for

    def on_epoch(done: int) -> None:
        progress(done / (training.EPOCHS + 1), f"Training {appliance}: epoch {done} of {training.EPOCHS}")

    detector, curve = training.train(course.signal[: course.trained_s], limits, on_epoch=on_epoch)
    progress(training.EPOCHS / (training.EPOCHS + 1), f"Testing {appliance} on later days")
    validation = training.validate(detector, course.signal, limits, skip_s=course.trained_s)
    versions = Version.objects.filter(appliance=appliance)
    while True:
        rival, rival_score = versions.in_use(), None
        if rival:
            rival_detector = Detector.from_bytes(bytes(rival.weights))
            rival_score = training.validate(rival_detector, course.signal, limits, skip_s=course.trained_s).score
        with transaction.atomic():
            Appliance.objects.select_for_update().get(pk=appliance.pk)
            if versions.in_use() != rival:
                continue  # another training took over meanwhile, so that is the one to beat
            version = Version.objects.create(
                appliance=appliance,
                number=(versions.aggregate(last=Max("number"))["last"] or 0) + 1,
                weights=detector.to_bytes(),
                adopted=rival_score is None or validation.score >= rival_score,
                thresholds=asdict(limits),
                trained_from_s=course.trained_from_s,
                tested_from_s=course.tested_from_s,
                tested_until_s=course.tested_until_s,
                curve=[asdict(epoch) for epoch in curve],
                confusions=validation.to_counts(),
                rival_score=rival_score,
            )
            versions.filter(number__lte=version.number - KEPT_VERSIONS).exclude(pk=rival.pk if rival else 0).delete()
            return version
