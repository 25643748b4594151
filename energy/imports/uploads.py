"""Uploaded files become an import job."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from django.db import transaction

from energy.imports import importing
from energy.readers.files import Options
from energy.series.models import Source
from households import jobs
from households.models import Household, Job, Upload
from households.refusal import Question, Refusal


def start_import(household: Household, uploads: Sequence[Upload], options: Options, user: Any = None) -> Job:
    arguments = {"uploads": [u.pk for u in uploads], "names": [u.name for u in uploads], "options": options.as_dict()}
    return jobs.submit(household, "import", arguments, user=user)


def import_job(job: Job, progress: jobs.Progress) -> dict[str, Any]:
    if "kept" not in job.arguments:
        _store(job, progress)
    sources = Source.objects.in_bulk([pk for pk, _ in job.arguments["kept"]])
    kept = [(sources[pk], new) for pk, new in job.arguments["kept"] if pk in sources]
    return {"files": importing.finish(job.household, kept, progress)}


def _store(job: Job, progress: jobs.Progress) -> None:
    """The files are discarded once stored or refused, as they may name their owner. A question keeps them waiting."""
    uploads = job.household.uploads.filter(pk__in=job.arguments["uploads"]).order_by("pk")
    if len(uploads) < len(job.arguments["uploads"]):
        raise Refusal("The uploaded files are no longer here. Upload them again.")
    try:
        with ExitStack() as stack:
            options = importing.settled(Options.from_dict(job.arguments["options"]), job.household)
            files = [(stack.enter_context(upload.file.open("rb")).file, upload.name) for upload in uploads]
            spools = stack.enter_context(importing.reading(files, options, progress))
            with transaction.atomic():
                kept = importing.keep(job.household, spools, options)
                job.arguments["kept"] = [(source.pk, new) for source, new in kept]
                job.save(update_fields=["arguments"])
                uploads.delete()
    except Question:
        raise
    except Refusal:
        uploads.delete()
        raise
