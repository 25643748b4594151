"""The drafts of backups and restores, and clearing away those whose process was killed."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp
from typing import IO

from django.conf import settings

RESTORE_PREFIX = "restoring-"
_PREFIX, _SUFFIX = ".wattward-", ".part"


@contextmanager
def backup_draft(folder: Path) -> Iterator[tuple[Path, IO[bytes]]]:
    """A file that is removed unless it was renamed. It is locked while in use, and the data folder links to it."""
    clear(folder)
    descriptor, name = mkstemp(_SUFFIX, _PREFIX, folder)
    path, link = Path(name), settings.DATA_DIR / f"{Path(name).name}.link"
    try:
        with os.fdopen(descriptor, "w+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            with suppress(OSError):  # A backup must work when the data folder's disk is full.
                link.symlink_to(path)
            yield path, file
    finally:
        path.unlink(missing_ok=True)
        link.unlink(missing_ok=True)


def clear(*folders: Path) -> None:
    """Remove abandoned drafts: this site's, and any backup's in these folders. No restore may be under way."""
    for restoring in settings.DATA_DIR.glob(f"{RESTORE_PREFIX}*"):
        shutil.rmtree(restoring, ignore_errors=True)
    for draft in (draft for folder in folders for draft in folder.glob(f"{_PREFIX}*{_SUFFIX}")):
        _remove_unless_locked(draft)
    for link in settings.DATA_DIR.glob(f"{_PREFIX}*{_SUFFIX}.link"):
        with suppress(OSError):
            _remove_unless_locked(draft := link.readlink().with_name(link.stem))
            if not draft.exists():
                link.unlink()


def _remove_unless_locked(draft: Path) -> None:
    with suppress(OSError), draft.open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        draft.unlink()
