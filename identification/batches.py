"""What a page or the API can ask for. The work itself is in `jobs`, which the web process does not import."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from households import jobs, uploads
from households.models import Appliance, Household, Job
from households.names import tidy
from households.refusal import Refusal
from identification import following, library
from identification.methods import DEFAULT, METHODS
from identification.models import HINT_FIELDS, LONGEST_FILE_NAME, Batch, Capture, Samples

if TYPE_CHECKING:
    from identification.waveform.survey import Survey

_HAS_LABEL = Q(captures__sure=True) & ~Q(captures__answer__label=None)


def batches_of(household: Household) -> QuerySet[Any]:
    counted = household.batches.select_related("job").annotate(
        captures_count=Count("captures"),
        unread_count=Count("captures", filter=Q(captures__readable=False)),
        waiting_count=Count("captures", filter=Q(captures__needs__gt="")),
        named_count=Count("captures", filter=_HAS_LABEL | Q(captures__example__isnull=False)),
        unsure_count=Count("captures", filter=Q(captures__readable=True, captures__sure=False, captures__example=None)),
    )
    return counted.order_by("-pk")


def captures_of(household: Household) -> QuerySet[Capture]:
    captures = Capture.objects.filter(batch__household=household)
    related = captures.select_related("batch__household", "recognised__appliance", "example__label__appliance")
    return related.defer("example__load", "example__counterpart")


def name_for(files: Sequence[str]) -> str:
    first = "".join(filter(str.isprintable, files[0]))[-LONGEST_FILE_NAME:]
    return first if len(files) == 1 else f"{first} and {len(files) - 1:,} more"


def start(household: Household, files: Sequence["UploadedFile[Any]"], **settings: Any) -> Batch:
    batch = Batch(household=household, **settings)
    if batch.label:  # Another method could refuse the very library that this upload is about to fill.
        batch.label, batch.method = tidy(batch.label), DEFAULT
    batch.hints()
    received = uploads.receive(household, files)
    batch.name = name_for([upload.name for upload in received])
    with transaction.atomic():
        batch.save()
        batch.uploads.set(received)
        return again(batch)


@transaction.atomic
def again(batch: Batch, **changes: Any) -> Batch:
    """Answer a batch afresh from the library. A new rate or scale also gives its unread files another try."""
    following.lock(batch.household)
    batch = Batch.objects.get(pk=batch.pk)
    retry = any(name in changes and changes[name] != getattr(batch, name) for name in HINT_FIELDS)
    vars(batch).update(changes)
    if retry:
        batch.hints()
        if not batch.uploads.exists():
            raise Refusal("The files of this upload are no longer kept. Upload them again with the new settings.")
        batch.captures.filter(readable=False).delete()
    batch.job = jobs.submit(batch.household, following.job_kind(batch.method), {"batch": batch.pk})
    batch.working, batch.refusal = True, ""
    batch.save()
    following.follow(batch.household)
    return batch


@transaction.atomic
def discard(batch: Batch) -> None:
    """What its captures taught stays in the library."""
    batch.uploads.all().delete()
    batch.delete()


def survey_of(capture: Capture) -> "Survey":
    from identification import kept

    if not capture.readable:
        raise Refusal(f"This capture could not be read. {capture.answer['error']}")
    found = kept.unpack(Samples.objects.get(capture=capture).data)
    scales = found.capture.scales or (capture.voltage_scale or 1, capture.current_scale or 1)
    return replace(found, capture=replace(found.capture, scales=scales))


def correct(capture: Capture, name: str, appliance: Appliance | None = None) -> None:
    """Teach the capture under a name, and answer the other captures again in that light."""
    found = survey_of(capture)
    with transaction.atomic():
        following.lock(capture.batch.household)
        label = library.label_named(capture.batch.household, name, appliance)
        capture.example = library.teach(label, capture.file, found, replacing=capture.example)
        capture.save(update_fields=["example"])
        again(capture.batch)


def ask_every_method(capture: Capture) -> Job:
    if not capture.readable:
        raise Refusal("This capture could not be read, so no method can answer.")
    job = capture.opinions_job
    return job if job and not job.finished else following.ask(capture.batch.household, [capture.pk])


def compare(household: Household, methods: Sequence[str]) -> Job:
    if household.labels.count() < 2:
        raise Refusal("A comparison needs at least two appliances in the library.")
    return jobs.submit_once(household, "compare-methods", {"methods": [name for name in METHODS if name in methods]})


def latest_comparison(household: Household) -> Job | None:
    return household.jobs.filter(kind="compare-methods").first()
