"""Making a backup of a site that may be running."""

import os
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from energy.operations.backups import tables
from energy.operations.backups.archive import MANIFEST, Writer
from energy.operations.backups.drafts import backup_draft
from households.jobs import Progress
from households.refusal import Refusal


def back_up(path: Path, progress: Progress) -> set[str]:
    """Gives the names of stored files that have been lost, and so are not in it."""
    path, lost = path.resolve(), set[str]()
    if path.exists() and not (path.is_file() and _is_replaceable(path)):
        raise Refusal(f"{path} exists and is not a backup. Give another name.")
    try:
        with backup_draft(path.parent) as (draft, file):
            # A file that vanished after the snapshot was just imported, and the next snapshot has its readings.
            while not (missing := _write(file, lost, progress)) <= lost:
                lost |= missing
            file.flush()
            os.fsync(file.fileno())
            draft.replace(path)
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    except OSError as error:
        raise Refusal(f"The backup cannot be written to {path}: {error.strerror}.") from error
    return missing


def _is_replaceable(path: Path) -> bool:
    """An earlier backup, or an empty file such as `mktemp` makes."""
    with suppress(BadZipFile, OSError), ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return not (path.stat().st_size or path.is_relative_to(settings.DATA_DIR))


def _write(file: IO[bytes], lost: set[str], progress: Progress) -> set[str]:
    """Gives the stored files that are missing, and stops early unless all of those are known to be `lost`."""
    file.seek(0)
    file.truncate()
    with tables.snapshot(), ZipFile(file, "w") as archive:
        loader = MigrationLoader(connection)
        migrations = sorted(set(loader.applied_migrations) & set(loader.graph.nodes))
        if set(loader.applied_migrations) - known_migrations(loader):
            raise Refusal("This database was upgraded by a newer Wattward. Back it up with that one.")
        every = tables.tables_of(loader.project_state(migrations).apps)
        writer, names, missing = Writer(archive), tables.files_of(every.values()), set()
        for name in names:
            try:
                with default_storage.open(name) as stored:
                    writer.add(f"files/{name}", stored.chunks())
            except FileNotFoundError:
                missing.add(name)
        if not missing <= lost:
            return missing
        for done, (label, table) in enumerate(every.items()):
            progress(done / len(every), f"Saving {table._meta.verbose_name_plural}")
            writer.add(f"tables/{label}.jsonl", tables.dump(table))
        described = {
            label: {"columns": list(tables.fields_of(table)), "last_id": tables.last_id(table)}
            for label, table in every.items()
        }
        made = {"version": version("wattward"), "created_at": timezone.now().isoformat(timespec="seconds")}
        saved = [name for name in names if name not in missing]
        writer.finish(made | {"migrations": migrations, "tables": described, "files": saved})
    return missing


def known_migrations(loader: MigrationLoader) -> set[tuple[str, str]]:
    return {key for own, migration in loader.disk_migrations.items() for key in (own, *migration.replaces)}
