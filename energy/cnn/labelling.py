"""Bringing the CNN's stored labels up to date with the readings, the settings and the version in use."""

import time
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from energy.cnn.models import Version
from energy.detection.cnn.comparison import runs_of
from energy.detection.cnn.labelling import faultless_labels
from energy.history import days, profiles
from energy.history.cnn_labelling import (
    SHIPPED_VERSION,
    days_affected,
    detector_of,
    fine_days,
    label_days,
    labels_of_day,
    version_in_use,
)
from energy.history.models import Day, LabelledDay
from energy.series import store
from energy.series.codec import zstd
from energy.series.spans import DAY_S
from households.jobs import Progress, no_progress
from households.models import Appliance


def due_days() -> QuerySet[Day]:
    """Those that a worker should label. Live readings change today all day, so whoever reads it labels the rest."""
    in_use = Version.objects.adopted().filter(appliance=OuterRef("appliance")).values("number")[:1]
    begun = LabelledDay.objects.filter(appliance=OuterRef("appliance"), day=OuterRef("day"))
    return (
        fine_days()
        .alias(version=Coalesce(Subquery(in_use), SHIPPED_VERSION))
        .exclude(Exists(labels_of_day().filter(version=OuterRef("version"))))
        .exclude(Exists(begun.filter(day__gte=int(time.time()) // DAY_S, version=OuterRef("version"))))
    )


def orphaned_days() -> QuerySet[LabelledDay]:
    """Those whose readings are gone."""
    return LabelledDay.objects.exclude(Exists(fine_days().filter(appliance=OuterRef("appliance"), day=OuterRef("day"))))


def label_history(appliance: Appliance, progress: Progress = no_progress) -> int:
    """Label the days that are due, and give the number of seconds labelled."""
    orphaned_days().filter(appliance=appliance).delete()
    limits = profiles.thresholds(appliance)
    due = due_days().filter(appliance=appliance).values_list("day", flat=True)
    affected = {each for day in due for each in days_affected(day, day, limits)}
    affected &= {*fine_days().filter(appliance=appliance).values_list("day", flat=True)}
    periods, labelled_s = list(store.windows(sorted(affected))), 0
    for done, period in enumerate(periods):
        progress(done / len(periods), f"Labelling {appliance} with the CNN")
        rows = list(_labelled(appliance, *period))
        with transaction.atomic():
            if not Appliance.objects.select_for_update().filter(pk=appliance.pk).values_list("pk"):
                break
            appliance.cnn_days.filter(day__in=[row.day for row in rows]).delete()
            LabelledDay.objects.bulk_create(rows)
        labelled_s += sum(row.labelled_s for row in rows)
    return labelled_s


def _labelled(appliance: Appliance, start: int, end: int) -> Iterator[LabelledDay]:
    # Revisions are read first, so that whatever changes from here on leaves its day waiting.
    revisions = dict(days.stored_days(appliance.pk, start, end).values_list("day", "revision"))
    if not revisions:
        return
    appliance.refresh_from_db()
    limits, version = profiles.thresholds(appliance), version_in_use(appliance)
    rules = days.outline(appliance.pk, start, end).second_labels(start, end)
    (part,) = label_days(appliance, detector_of(appliance, version), limits, range(start // DAY_S, end // DAY_S))
    clean = faultless_labels(part.signal, limits)[part.past_s :]
    for day, today in part.days():
        if day in revisions:
            answers = part.labels[today]
            yield LabelledDay(
                appliance=appliance,
                day=day,
                version=version,
                revision=revisions[day],
                labelled_s=int((answers >= 0).sum()),
                agreed_s=int(((answers >= 0) & (answers == clean[today])).sum()),
                runs=zstd.compress(runs_of(answers, rules[today]).tobytes()),
            )
