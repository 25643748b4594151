"""Putting a backup in a site's place, wholly or not at all."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from energy.operations.backups import drafts, tables
from energy.operations.backups.archive import Reader, too_new, verified
from energy.operations.backups.writing import known_migrations
from energy.site.folders import sole_use
from energy.switching.rules import distrust_restored
from households.jobs import Progress
from households.models import Household
from households.refusal import Refusal


def restore(path: Path, progress: Progress, *, overwrite: bool) -> str:
    """Gives the time at which the backup was made."""
    progress(0, "Verifying")
    with verified(path) as backup:
        migrations = [(app, name) for app, name in backup.manifest["migrations"]]
        if set(migrations) - known_migrations(MigrationLoader(None)):
            raise too_new(backup)
        _protect(overwrite)
        with sole_use(settings.DATA_DIR):
            _protect(overwrite)
            drafts.clear()
            old_files = _files_in_use()
            replacing = _replacing_file if connection.vendor == "sqlite" else _replacing_tables
            try:
                with _files_added(backup), replacing():
                    _rebuild(backup, migrations, progress)
            except (DatabaseError, OSError, ValidationError) as error:
                raise Refusal(f"The restore failed, and nothing was changed: {error}") from error
            for name in set(old_files) - set(backup.manifest["files"]):
                default_storage.delete(name)
        return str(backup.manifest["created_at"])


def _protect(overwrite: bool) -> None:
    if overwrite:
        return
    try:
        present = connection.introspection.table_names()
        used = any(model._meta.db_table in present and model._base_manager.exists() for model in (Household, User))
    except DatabaseError as error:
        if connection.vendor != "sqlite":
            raise
        raise Refusal(f"This site's database cannot be read ({error}). Give --overwrite to replace it.") from error
    if used:
        raise Refusal("This site already has data. Give --overwrite to replace all of it with the backup.")


def _files_in_use() -> list[str]:
    with suppress(DatabaseError):  # The database may be empty, or damaged.
        return tables.files_of(tables.tables_of(apps).values())
    return []


def _rebuild(backup: Reader, migrations: list[tuple[str, str]], progress: Progress) -> None:
    """In an empty database: build the tables as the backup's version had them, fill them, and migrate forward."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    # Each brings those that it depends on. Naming those too would ask to go back to them.
    known = {key for key in migrations if key in graph.nodes}
    state = executor.migrate(sorted(known - {parent.key for key in known for parent in graph.node_map[key].parents}))
    every, saved = tables.tables_of(state.apps), backup.manifest["tables"]
    columns = {label: set(table["columns"]) for label, table in saved.items()}
    if columns != {label: set(tables.fields_of(table)) for label, table in every.items()}:
        raise Refusal("This backup's tables are not those of the migrations that it names. Nothing was changed.")
    with transaction.atomic():
        connection.check_constraints()  # On PostgreSQL this also defers those that a migration made immediate.
        for done, (label, table) in enumerate(every.items()):
            progress(done / len(every), f"Restoring {table._meta.verbose_name_plural}")
            with backup.open(f"tables/{label}.jsonl") as lines:
                tables.load(table, saved[label]["columns"], lines)
            if saved[label]["last_id"]:
                tables.count_on_from(table, saved[label]["last_id"])
        connection.check_constraints()
    # PostgreSQL alters no table that has checks pending, and here every migration shares one transaction.
    executor = MigrationExecutor(connection, lambda *_: connection.check_constraints())
    executor.migrate(executor.loader.graph.leaf_nodes())
    emit_post_migrate_signal(0, False, connection.alias)
    distrust_restored()


@contextmanager
def _files_added(backup: Reader) -> Iterator[None]:
    """A stored file's name is random and its content never changes, so one that is there already is the same."""
    added = []
    try:
        for name in backup.manifest["files"]:
            if not default_storage.exists(name):
                added.append(name)
                with backup.open(f"files/{name}") as packed, TemporaryFile(dir=settings.DATA_DIR) as seekable:
                    shutil.copyfileobj(packed, seekable)
                    seekable.seek(0)
                    default_storage.save(name, File(seekable))
        yield
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise


@contextmanager
def _replacing_file() -> Iterator[None]:
    real = connection.settings_dict["NAME"]
    connection.close()
    with TemporaryDirectory(dir=Path(real).parent, prefix=drafts.RESTORE_PREFIX) as folder:
        draft = connection.settings_dict["NAME"] = Path(folder, "draft.sqlite3")
        try:
            yield
            connection.cursor().execute("PRAGMA journal_mode=DELETE")  # folds the log in, or fails
        finally:
            connection.close()
            connection.settings_dict["NAME"] = real
        # The old log must not be replayed into the new file, nor be lost if the power fails before the rename.
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(real)) as old:
            old.execute("PRAGMA journal_mode=DELETE")
        for suffix in ("-wal", "-shm", "-journal"):
            Path(f"{real}{suffix}").unlink(missing_ok=True)
        draft.replace(real)


@contextmanager
def _replacing_tables() -> Iterator[None]:
    """Drops only what Wattward made, as the database may hold other tables too."""
    loader = MigrationLoader(connection)
    applied = [key for key in loader.applied_migrations if key in loader.graph.nodes]
    if set(loader.applied_migrations) - known_migrations(loader):
        raise Refusal("This database was made by a newer Wattward or another program. Restore into an empty one.")
    made = loader.project_state(applied).apps.get_models(include_auto_created=True)
    with transaction.atomic():
        for table in {"django_migrations", *(model._meta.db_table for model in made)}:
            connection.cursor().execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} CASCADE")
        yield
