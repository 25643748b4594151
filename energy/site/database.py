"""Upkeep of the database."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils.module_loading import import_string

from households import jobs

_MIGRATION_LOCK = 0x57415454
_SHORT_LOG_BYTES = 2**14


def migrate() -> None:
    """Safe when several processes start at once."""
    if _migrations() <= MigrationRecorder(connection).applied_migrations().keys():
        return
    from filelock import FileLock

    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        connection.close()


def _migrations() -> set[tuple[str, str]]:
    """Each one's app and name. Django's own check imports them all, which every command would wait for."""
    return {
        (app.label, path.stem) for app in apps.get_app_configs() for path in Path(app.path).glob("migrations/[0-9]*.py")
    }


def run_startup_work() -> None:
    """Call the functions that apps list as `startup`, once the tables are current."""
    for path in jobs.listed("startup"):
        import_string(path)()


def checkpoint() -> None:
    """Move SQLite's write-ahead log into the database while holding the write lock.

    Before 3.51.3, a checkpoint that starts just as another connection's commit restarts the log can lose pages (the
    "WAL-reset bug"). So automatic checkpoints are off and this is the only one, apart from that of the last connection
    to close, which has the file to itself.
    """
    if connection.vendor == "sqlite":
        with transaction.atomic(), closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
            other.execute("PRAGMA wal_checkpoint(PASSIVE)")


def checkpoint_long_log() -> None:
    """A busy site cannot wait for the usual one. A checkpoint cuts the log's file back, so its size tells."""
    if connection.vendor == "sqlite" and _log_bytes() > settings.SQLITE_LOG_BYTES:
        checkpoint()


def forget_old_pages() -> None:
    """`secure_delete` blanks deleted rows in the database, but their old pages stay in the log until it is cut.

    The first write after a whole checkpoint cuts it. A reader that is under way can put that off.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    for _ in range(10):
        checkpoint()
        connection.cursor().execute("PRAGMA journal_size_limit=0")
        connection.cursor().execute("PRAGMA user_version=0")  # a write that changes nothing
        connection.close()
        if _log_bytes() <= _SHORT_LOG_BYTES:
            return
        time.sleep(0.1)


def _log_bytes() -> int:
    with suppress(FileNotFoundError):
        return Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size
    return 0
