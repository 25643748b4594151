"""Where Wattward keeps its state."""

import fcntl
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from households.refusal import Refusal


def data_dir() -> Path:
    folder = Path(os.environ.get("WATTWARD_DATA_DIR") or user_data_path("wattward")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"The data folder {folder} cannot be used: {error.strerror}.") from error
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        from filelock import FileLock

        with FileLock(folder / "secret-key.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text()


def share_use(folder: Path) -> None:
    """Until this process ends. It waits for a restore that is under way."""
    fcntl.flock(os.open(folder / "in-use.lock", os.O_CREAT | os.O_RDWR, 0o600), fcntl.LOCK_SH)


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    with (folder / "in-use.lock").open("a") as lock:
        for _ in range(30):  # A server that was just stopped may still be leaving.
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.1)
        else:
            raise Refusal("Wattward is running on this data folder. Stop it first.")
        yield
