"""The background work of identification. Each job is safe to run again."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

from django.db import transaction

from households.jobs import Progress
from households.models import Job
from households.refusal import Refusal
from households.uploads import on_disk
from identification import batches, results
from identification.learning import fetch_weights, identifier_for, lessons
from identification.methods import METHODS
from identification.methods.answer import Identifier
from identification.models import Batch, Capture
from identification.reading import captures_in, entry_for, refused_entry, surveyed
from identification.waveform.archive import Member


def identify(job: Job, progress: Progress) -> dict[str, Any]:
    """Bring a batch up to date: answer its stored captures again, and read those that have no result yet."""
    if batch := Batch.objects.filter(pk=job.arguments["batch"], job=job).first():
        with suppress(results.Superseded):
            bring_up_to_date(batch, progress)
    return {"batch": job.arguments["batch"]}


def bring_up_to_date(batch: Batch, progress: Progress) -> None:
    identifier = identifier_for(batch.household, batch.method, progress)
    results.revise(batch, identifier, _stored(batch, progress))
    results.add(batch, _outcomes(batch, identifier, progress))
    with transaction.atomic():
        results.hold(batch)
        if not batch.captures.exists():
            raise Refusal("The files of this upload are no longer kept. Upload them again.")
        if not batch.captures.filter(readable=False).exists():
            batch.uploads.all().delete()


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
    asked = Capture.objects.filter(pk=job.arguments["capture"])
    if capture := asked.first():
        found, opinions = batches.survey_of(capture), {}
        for done, method in enumerate(METHODS):
            try:
                if job.household.labels.count() > 1:
                    fetch_weights(method, progress)
                progress(done / len(METHODS), f"Asking: {METHODS[method].title}")
                opinions[method] = entry_for(identifier_for(job.household, method), capture.file, found)
            except Refusal as refusal:
                opinions[method] = refused_entry(capture.file, str(refusal))
            asked.update(opinions=opinions)
    return {"capture": job.arguments["capture"]}


def compare_methods(job: Job, progress: Progress) -> dict[str, Any]:
    from identification.evaluation.comparison import compare

    methods, library = job.arguments["methods"], lessons(job.household.examples.all())
    for method in methods:
        with suppress(Refusal):  # The method meets the same refusal, and the comparison shows it beside its name.
            fetch_weights(method, progress)
    stage = "Testing each method on the library"
    progress(0, stage)
    compared = compare(*library, methods=methods, progress=lambda share: progress(share, stage))
    return compared | {"examples": len(library.loads)}
