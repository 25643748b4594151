"""Where Wattward keeps its state."""

import os
import secrets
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
