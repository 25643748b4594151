"""The background work of identification. Each job is safe to run again."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

from django.db import transaction

from households.jobs import Progress
from households.models import Job
from households.refusal import Refusal
from households.uploads import on_disk
from identification import batches, following, results
from identification.learning import fetch_weights, identifier_for, lessons
from identification.methods import DEFAULT, METHODS
from identification.methods.answer import Identifier
from identification.models import Batch, Capture, Samples
from identification.reading import captures_in, entry_for, refused_entry, surveyed
from identification.waveform.archive import Member


def identify(job: Job, progress: Progress) -> dict[str, Any]:
    """Bring the job's batches up to date: answer stored captures again, and read those that have no result yet.

    A job that was asked for has one `batch`, and fails if that is refused. One that follows the library may have many.
    """
    for pk in list(Batch.objects.filter(job=job).values_list("pk", flat=True)):
        if batch := Batch.objects.filter(pk=pk, job=job).first():
            with suppress(results.Superseded):
                bring_up_to_date(batch, progress)
                if batch.refusal and "batch" in job.arguments:
                    raise Refusal(batch.refusal)
    return {"batch": job.arguments.get("batch")}


def bring_up_to_date(batch: Batch, progress: Progress) -> None:
    """Answer by the batch's method. If that refuses, go back to the method in use before, and then to the default."""
    learnt = following.library_digest(batch.household)
    fallbacks = [*batch.captures.filter(readable=True).values_list("method", flat=True)[:1], DEFAULT]
    for method in dict.fromkeys([batch.method, *fallbacks]):
        batch.method = method
        try:
            identifier = identifier_for(batch.household, method, progress)
            break
        except Refusal as refusal:
            if method == DEFAULT:
                raise
            batch.refusal = f"{METHODS[method].title} could not be used. {refusal}"
    results.revise(batch, identifier, _stored(batch, progress))
    results.add(batch, _outcomes(batch, identifier, progress))
    with transaction.atomic():
        results.hold(batch)
        if not batch.captures.exists():
            batch.refusal = "The files of this upload are no longer kept. Upload them again."
        if not batch.captures.filter(readable=False).exists():
            batch.uploads.all().delete()
        batch.working, batch.learnt = False, learnt
        batch.save(update_fields=["method", "refusal", "working", "learnt"])
        following.follow(batch.household)


def _stored(batch: Batch, progress: Progress) -> Iterator[Capture]:
    captures = list(batch.captures.filter(readable=True))
    for done, capture in enumerate(captures):
        progress(done / len(captures), f"Answering again: {done + 1:,} of {len(captures):,}")
        yield capture


def _outcomes(batch: Batch, identifier: Identifier, progress: Progress) -> Iterator[results.Outcome]:
    with ExitStack() as copies:
        for place, file, found in surveyed(_waiting(batch, copies, progress), batch.hints()):
            yield results.outcome_of(batch, identifier, place, file, found)


def _waiting(batch: Batch, copies: ExitStack, progress: Progress) -> Iterator[tuple[tuple[int, int], Member]]:
    present, uploads = results.places_done(batch), list(batch.uploads.order_by("pk"))
    for done, upload in enumerate(uploads):
        listed = captures_in(on_disk(upload, copies), upload.name)
        for place, member in enumerate(listed):
            if (upload.pk, place) not in present:
                count = f"{place + 1:,} of {len(listed):,} in " if len(listed) > 1 else ""
                progress((done + place / len(listed)) / len(uploads), f"Reading {count}{upload.name}")
                yield (upload.pk, place), member


def ask_methods(job: Job, progress: Progress) -> dict[str, Any]:
    """Fill in the opinions of the captures that still wait for this job."""
    waiting = Capture.objects.filter(opinions_job=job)
    captures = list(waiting)
    for done, method in enumerate(METHODS if captures else ()):
        identifier: Identifier | Refusal
        try:
            if job.household.labels.count() > 1:
                fetch_weights(method, progress)
            progress(done / len(METHODS), f"Asking: {METHODS[method].title}")
            identifier = identifier_for(job.household, method)
        except Refusal as refusal:
            identifier = refusal
        for capture in captures:
            with suppress(Samples.DoesNotExist):  # Its upload was deleted meanwhile.
                capture.opinions[method] = (
                    refused_entry(capture.file, str(identifier))
                    if isinstance(identifier, Refusal)
                    else entry_for(identifier, capture.file, batches.survey_of(capture))
                )
                waiting.filter(pk=capture.pk).update(opinions=capture.opinions)
    return {"capture": captures[0].pk if len(captures) == 1 else None}


def compare_methods(job: Job, progress: Progress) -> dict[str, Any]:
    from identification.evaluation.comparison import compare

    learnt = following.library_digest(job.household)
    methods, library = job.arguments["methods"], lessons(job.household.examples.all())
    for method in methods:
        with suppress(Refusal):  # The method meets the same refusal, and the comparison shows it beside its name.
            fetch_weights(method, progress)
    stage = "Testing each method on the library"
    progress(0, stage)
    compared = compare(*library, methods=methods, progress=lambda share: progress(share, stage))
    return compared | {"examples": len(library.loads), "library": learnt}
