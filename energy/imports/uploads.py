"""The two jobs of uploaded files: a preview that stores nothing, and the import."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.db import transaction

from energy.imports import importing, memory
from energy.imports.download.archive import Archive
from energy.imports.download.loading import Download, read_download
from energy.imports.memory import Attempt, Given
from energy.imports.preview import objection, preview, preview_download
from energy.imports.spool import spool
from energy.readers.files.reading import Account, Options
from energy.series.models import Source
from households import jobs
from households.access import Level, enter
from households.models import Household, Job, Upload
from households.refusal import Refusal


def start_preview(household: Household, uploads: Sequence[Upload], options: Sequence[Options] | None, user: Any) -> Job:
    """With no options, each file takes the remembered answers that fit it."""
    return jobs.submit(household, "preview", _arguments(uploads, options, user), user=user)


def start_import(
    household: Household, uploads: Sequence[Upload], options: Sequence[Options], user: Any, previewed: Job | None = None
) -> Job:
    """With no user, it is on an admin's authority. Files that were previewed outlast a refusal."""
    arguments = _arguments(uploads, options, user)
    if previewed:
        totals = (previewed.result or {})["totals"]
        arguments |= {"previewed": True, "period": totals and [totals["start"], totals["end"]]}
    return jobs.submit(household, "import", arguments, user=user)


def import_after(job: Job) -> Job | None:
    """The later import that has taken a job's files, unless it failed."""
    later = job.household.jobs.filter(kind="import", pk__gt=job.pk).exclude(state=Job.State.FAILED).order_by("pk")
    files = set(job.arguments["uploads"])
    return next((each for each in later.defer("result") if files & set(each.arguments["uploads"])), None)


def waiting(job: Job) -> list[Upload]:
    uploads = job.household.uploads.in_bulk(job.arguments["uploads"])
    if len(uploads) < len(job.arguments["uploads"]):
        raise Refusal("These files were already imported or discarded. Upload them again if you need to.")
    return [uploads[pk] for pk in job.arguments["uploads"]]


def discard(job: Job) -> None:
    job.household.uploads.filter(pk__in=job.arguments["uploads"]).delete()


def preview_job(job: Job, progress: jobs.Progress) -> dict[str, Any]:
    uploads, files, spools = waiting(job), [], {}
    with TemporaryFile(dir=settings.DATA_DIR) as scratch:
        for index, upload in enumerate(uploads):
            progress(index / len(uploads), f"Looking through {upload.name}")
            if found := _as_download(job, upload, scratch):
                files.append({"name": upload.name, "options": {}} | found)
                continue
            read, options = partial(_attempt, upload, scratch), job.arguments["options"]
            attempt = read(options[index]) if options else memory.recalled(job.household, read)
            entry = {"name": upload.name, "options": attempt.given, "remembered": bool(attempt.given and not options)}
            files.append(attempt.account.as_dict() | entry | (objection(attempt.refusal) if attempt.refusal else {}))
            if attempt.spool:
                spools[index] = attempt.spool
                files[-1]["lessons"] = memory.lessons(attempt.spool, attempt.given)
        shown, totals = preview(job.household, list(spools.values()))
    for index, found in zip(spools, shown, strict=True):
        files[index] |= found
    return {"files": files, "totals": totals or files[0].get("period")}


def _attempt(upload: Upload, scratch: IO[bytes], given: Given) -> Attempt:
    account = Account()
    try:
        with upload.file.open("rb") as file:
            options = importing.settled(Options.from_dict(given), upload.household)
            return Attempt(given, account, spool(file.file, upload.name, options, account, scratch, jobs.no_progress))
    except Refusal as refusal:
        return Attempt(given, account, refusal=refusal)


def _as_download(job: Job, upload: Upload, scratch: IO[bytes]) -> dict[str, Any] | None:
    try:
        with upload.file.open("rb") as file:
            if not (archive := Archive.of(file.file)):
                return None
            importing.check_alone(upload.name, len(job.arguments["uploads"]))
            _check_may_restore(job)
            return preview_download(job.household, read_download(archive, upload.name, scratch, jobs.no_progress))
    except Refusal as refusal:
        return objection(refusal)


def _check_may_restore(job: Job) -> None:
    if not job.arguments.get("by_admin"):
        raise Refusal("A download of “Your data” holds thresholds and tariffs, so only an admin can import it.")


def import_job(job: Job, progress: jobs.Progress) -> dict[str, Any]:
    """The files are discarded once they are stored, or refused with nobody to ask, as they may name their owner."""
    if "kept" not in job.arguments:
        try:
            _store(job, progress)
        except Exception as error:
            # A worker that was taken for dead may have stored the files, and so discarded them, meanwhile.
            if not _is_stored(job):
                if isinstance(error, Refusal) and not job.arguments.get("previewed"):
                    discard(job)
                raise
    sources = Source.objects.in_bulk([pk for pk, _ in job.arguments["kept"]])
    kept = [(sources[pk], new) for pk, new in job.arguments["kept"] if pk in sources]
    return {"files": importing.finish(job.household, kept, progress), "notes": job.arguments.get("notes", [])}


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
        read = stack.enter_context(importing.reading(files, progress))
        if isinstance(read, Download):
            _check_may_restore(job)
        with transaction.atomic():
            Household.objects.select_for_update(no_key=True).get(pk=job.household_id)
            if not _is_stored(job):
                job.arguments["notes"] = read.notes(job.household) if isinstance(read, Download) else []
                job.arguments["kept"] = [(source.pk, new) for source, new in importing.keep(job.household, read)]
                job.save(update_fields=["arguments"])
                discard(job)


def _is_stored(job: Job) -> bool:
    job.refresh_from_db(fields=["arguments"])
    return "kept" in job.arguments


def _arguments(uploads: Sequence[Upload], options: Sequence[Options] | None, user: Any) -> dict[str, Any]:
    household = uploads[0].household
    return {
        "uploads": [upload.pk for upload in uploads],
        "names": [upload.name for upload in uploads],
        "options": options and [each.as_dict() for each in options],
        "by_admin": user is None or enter(user, household.slug, Level.RESIDENT)[1] == Level.ADMIN,
    }
