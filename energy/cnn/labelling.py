"""Bringing the CNN's labels up to date with the readings, the settings and the version in use."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from energy.cnn.history import fine_days, signal_of
from energy.cnn.models import Version
from energy.detection.cnn.comparison import runs_of
from energy.detection.cnn.detector import Detector
from energy.detection.cnn.glitches import repaired
from energy.detection.cnn.inputs import AHEAD_S, memory_s
from energy.history import days, profiles
from energy.history.models import Day, LabelledDay
from energy.history.refresh import refresh
from energy.history.staleness import mark_power
from energy.series.codec import zstd
from energy.series.models import Stale
from energy.series.spans import DAY_S, Spans
from households.jobs import Progress, no_progress
from households.models import Appliance

DAYS_AT_ONCE = 32


def unlabelled_days(appliance: Appliance, version: Version) -> QuerySet[Day]:
    current = appliance.cnn_days.filter(day=OuterRef("day"), revision=OuterRef("revision"), version=version.number)
    return fine_days(appliance).exclude(Exists(current))


def orphaned_days(appliance: Appliance) -> QuerySet[LabelledDay]:
    """Those whose readings are gone."""
    return appliance.cnn_days.exclude(day__in=fine_days(appliance).values("day"))


def label_history(appliance: Appliance, progress: Progress = no_progress) -> int:
    """Gives the number of seconds labelled. If the CNN is the source of alerts, they are current on return."""
    version = Version.objects.filter(appliance=appliance).in_use()
    if version is None:
        return 0
    orphaned_days(appliance).delete()
    waiting = set(unlabelled_days(appliance, version).values_list("day", flat=True))
    # The last seconds of the day before were judged without seeing what came next.
    waiting |= set(appliance.cnn_days.filter(day__in=[day - 1 for day in waiting]).values_list("day", flat=True))
    batches = [
        range(day, min(day + DAYS_AT_ONCE, after))
        for first, after in Spans.of((day, day + 1) for day in waiting)
        for day in range(first, after, DAYS_AT_ONCE)
    ]
    labelled_s = 0
    for done, batch in enumerate(batches):
        progress(done / len(batches), f"Labelling {appliance} with the CNN")
        rows = list(_labelled(appliance, version, batch))
        _save(appliance, rows)
        labelled_s += sum(row.labelled_s for row in rows)
    if appliance.alert_source == Appliance.AlertSource.CNN:
        refresh([appliance.pk])
    return labelled_s


def _labelled(appliance: Appliance, version: Version, batch: range) -> Iterator[LabelledDay]:
    from energy.detection.cnn.labelling import label  # TensorFlow

    start, end = batch.start * DAY_S, batch.stop * DAY_S
    # Revisions are read first, so that whatever changes from here on leaves its day waiting.
    revisions = dict(days.stored_days(appliance.pk, start, end).values_list("day", "revision"))
    appliance.refresh_from_db()
    limits = profiles.thresholds(appliance)
    rules = days.outline(appliance.pk, start, end).second_labels(start, end)
    past_s = memory_s(limits)
    signal = signal_of(appliance, start - past_s, end + AHEAD_S)
    answers = label(Detector.from_bytes(bytes(version.weights)), signal, limits, skip_s=past_s)
    clean = repaired(signal, limits).rule_labels(limits)[past_s:]
    for day, revision in revisions.items():
        today = slice(day * DAY_S - start, (day + 1) * DAY_S - start)
        given = answers[today] >= 0
        yield LabelledDay(
            appliance=appliance,
            day=day,
            version=version.number,
            revision=revision,
            labelled_s=int(given.sum()),
            agreed_s=int((given & (answers[today] == clean[today])).sum()),
            runs=zstd.compress(runs_of(answers[today], rules[today]).tobytes()),
        )


@transaction.atomic
def _save(appliance: Appliance, rows: list[LabelledDay]) -> None:
    source = Appliance.objects.select_for_update().get(pk=appliance.pk).alert_source
    replaced = appliance.cnn_days.filter(day__in=[row.day for row in rows])
    if source == Appliance.AlertSource.CNN:
        # Finding alerts again gives these days a new revision. Only changed labels ask for it, or it would never end.
        before = {day: bytes(runs) for day, runs in replaced.values_list("day", "runs")}
        for period in Spans.of(
            (row.day * DAY_S, (row.day + 1) * DAY_S) for row in rows if row.runs != before.get(row.day)
        ):
            mark_power(appliance.pk, period, Stale.Cause.RELABEL)
    replaced.delete()
    LabelledDay.objects.bulk_create(rows)
