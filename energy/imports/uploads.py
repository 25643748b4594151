"""The two jobs of uploaded files: a preview that stores nothing, and the import."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from django.db import transaction

from energy.imports import importing
from energy.readers.files.reading import Options
from energy.series.models import Source
from energy.series.preview import preview
from households import jobs
from households.models import Household, Job, Upload
from households.refusal import Refusal


def start_preview(household: Household, uploads: Sequence[Upload], options: Sequence[Options] | None, user: Any) -> Job:
    """With no options, each file takes those remembered for its layout."""
    return jobs.submit(household, "preview", _arguments(uploads, options), user=user)


def start_import(household: Household, uploads: Sequence[Upload], options: Sequence[Options], user: Any) -> Job:
    return jobs.submit(household, "import", _arguments(uploads, options), user=user)


def remember(household: Household, fingerprint: str, options: Options) -> None:
    # Files of one layout hold different appliances and rooms, so those names are not carried over.
    given: dict[str, Any] = options.as_dict() | {"appliance": None, "room": None, "kinds": {}}
    household.layouts.update_or_create(fingerprint=fingerprint, defaults={"options": given})


def waiting(job: Job) -> list[Upload]:
    uploads = job.household.uploads.in_bulk(job.arguments["uploads"])
    if len(uploads) < len(job.arguments["uploads"]):
        raise Refusal("These files were already imported or discarded. Upload them again if you need to.")
    return [uploads[pk] for pk in job.arguments["uploads"]]


def discard(job: Job) -> None:
    job.household.uploads.filter(pk__in=job.arguments["uploads"]).delete()


def preview_job(job: Job, progress: jobs.Progress) -> dict[str, Any]:
    files, uploads = [], waiting(job)
    for index, upload in enumerate(uploads):
        progress(index / len(uploads), f"Looking through {upload.name}")
        given = job.arguments["options"][index] if job.arguments["options"] else {}
        found = _preview(upload, given)
        if not job.arguments["options"]:
            layout = job.household.layouts.filter(fingerprint=found.get("fingerprint") or "?").first()
            if layout and Options.from_dict(layout.options) != Options():
                found = _preview(upload, layout.options) | {"remembered": True}
        files.append(found)
    return {"files": files}


def _preview(upload: Upload, given: dict[str, Any]) -> dict[str, Any]:
    entry = {"name": upload.name, "options": given}
    try:
        with upload.file.open("rb") as file:
            return entry | preview(
                file.file, upload.name, importing.settled(Options.from_dict(given), upload.household)
            )
    except Refusal as refusal:
        return entry | {"error": str(refusal)}


def import_job(job: Job, progress: jobs.Progress) -> dict[str, Any]:
    """The files are discarded once they are stored or refused, as they may name their owner."""
    if "kept" not in job.arguments:
        try:
            _store(job, progress)
        except Exception as error:
            # A worker that was taken for dead may have stored the files, and so discarded them, meanwhile.
            if not _is_stored(job):
                if isinstance(error, Refusal):
                    discard(job)
                raise
    sources = Source.objects.in_bulk([pk for pk, _ in job.arguments["kept"]])
    kept = [(sources[pk], new) for pk, new in job.arguments["kept"] if pk in sources]
    return {"files": importing.finish(job.household, kept, progress)}


def _store(job: Job, progress: jobs.Progress) -> None:
    with ExitStack() as stack:
        files = [
            (
                stack.enter_context(upload.file.open("rb")).file,
                upload.name,
                importing.settled(Options.from_dict(given), job.household),
            )
            for upload, given in zip(waiting(job), job.arguments["options"], strict=True)
        ]
        spools = stack.enter_context(importing.reading(files, progress))
        with transaction.atomic():
            Household.objects.select_for_update(no_key=True).get(pk=job.household_id)
            if not _is_stored(job):
                job.arguments["kept"] = [(source.pk, new) for source, new in importing.keep(job.household, spools)]
                job.save(update_fields=["arguments"])
                discard(job)


def _is_stored(job: Job) -> bool:
    job.refresh_from_db(fields=["arguments"])
    return "kept" in job.arguments


def _arguments(uploads: Sequence[Upload], options: Sequence[Options] | None) -> dict[str, Any]:
    return {
        "uploads": [upload.pk for upload in uploads],
        "names": [upload.name for upload in uploads],
        "options": options and [each.as_dict() for each in options],
    }
