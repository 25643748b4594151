"""Taking files from a request into storage."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from households.models import Household, Job, Upload
from households.models.jobs import upload_path
from households.refusal import Refusal

KEPT_FOR = timedelta(days=2)


def receive(household: Household, files: Sequence["UploadedFile[Any]"]) -> list[Upload]:
    if not files:
        raise Refusal("Choose at least one file.")
    if sum(file.size or 0 for file in files) > settings.LARGEST_UPLOAD_BYTES:
        raise too_large()
    uploads = []
    with ExitStack() as unless_kept:  # A file with no row would never be deleted, and could keep the disk full.
        for file in files:
            upload = Upload(household=household, name=(file.name or "upload")[-255:])
            path = upload_path(upload, upload.name)
            unless_kept.callback(upload.file.storage.delete, path)
            upload.file.name = upload.file.storage.save(path, file)
            uploads.append(upload)
        Upload.objects.bulk_create(uploads)
        unless_kept.pop_all()
    return uploads


def too_large() -> Refusal:
    return Refusal(f"An upload can be at most {settings.LARGEST_UPLOAD_BYTES // 2**20:,} MB. Compress or split it.")


def on_disk(upload: Upload, copies: ExitStack) -> Path:
    """For a reader that needs a path. From a storage that has none, it is a copy that lasts until `copies` closes."""
    with suppress(NotImplementedError):
        return Path(upload.file.path)
    copy = copies.enter_context(NamedTemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR))  # noqa: SIM115
    with upload.file.open("rb") as stored:
        copy.writelines(stored.chunks())
    copy.flush()
    return Path(copy.name)


def discard_abandoned() -> None:
    """Files that were previewed but never imported, whose job failed for good, or whose row a crash lost."""
    busy = Job.objects.filter(finished_at=None).values("household")
    Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).exclude(household__in=busy).delete()
    with suppress(FileNotFoundError, NotImplementedError):
        stored = {f"uploads/{name}" for name in default_storage.listdir("uploads")[1]}
        for name in stored - set(Upload.objects.values_list("file", flat=True)):
            if default_storage.get_modified_time(name) < timezone.now() - KEPT_FOR:
                default_storage.delete(name)
