"""The captures in an upload: a single file, a ZIP of them, or a NumPy file that stacks many."""

import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath

import numpy as np

from households.refusal import Refusal
from identification.waveform.formats import ZIP_FAULTS, is_numpy, read_arrays, refuse_document
from identification.waveform.recording import MAX_FILE_BYTES

MAX_ENTRIES = 5_000
MAX_UNPACKED_BYTES = 4 * 2**30
_NOT_CAPTURES = {".md", ".json", ".pdf", ".png", ".jpg", ".jpeg", ".db", ".ini"}


@dataclass(frozen=True)
class Member:
    """`name` is text to show, never a path to write to. `read` refuses a bad member and leaves the others readable."""

    name: str
    read: Callable[[], bytes]


def members(source: bytes | Path, name: str) -> list[Member]:
    """List an upload's captures without unpacking them. A ZIP given by its path is never held in memory whole."""
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            if file.read(2) == b"PK" and not name.lower().endswith(".npz"):
                return _zipped(zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source))
            file.seek(0)
            data = file.read(MAX_FILE_BYTES + 1)  # One byte past the limit is enough for the reader to refuse it.
    except (FileNotFoundError, IsADirectoryError, PermissionError) as fault:
        raise Refusal(f"{name} cannot be opened: {fault.strerror}.") from fault
    except ZIP_FAULTS as fault:
        raise Refusal(f"{name} is a damaged ZIP file.") from fault
    return _stacked(data, name) or [Member(name, lambda: data)]


def _zipped(archive: zipfile.ZipFile) -> list[Member]:
    refuse_document(archive)
    entries = [entry for entry in archive.infolist() if not entry.is_dir() and _may_be_capture(entry.filename)]
    if not entries:
        raise Refusal("This ZIP file holds no captures.")
    _check_count(len(entries))
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise Refusal(f"This ZIP file unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GB. Split it into several.")

    @lru_cache(maxsize=1)  # Only the stack that is being read stays in memory.
    def stack(entry: zipfile.ZipInfo) -> list[Member]:
        with suppress(Refusal):  # Reading it as a capture gives the refusal, beside its name.
            if entry.filename.lower().endswith((".npy", ".npz")):
                return _stacked(_unzip(archive, entry), entry.filename)
        return []

    def record(entry: zipfile.ZipInfo, at: int) -> bytes:
        return stack(entry)[at].read()

    found: list[Member] = []
    for entry in entries:
        records = [Member(each.name, partial(record, entry, at)) for at, each in enumerate(stack(entry))]
        found += records or [Member(entry.filename, partial(_unzip, archive, entry))]
        _check_count(len(found))
    return found


def _check_count(captures: int) -> None:
    if captures > MAX_ENTRIES:
        raise Refusal(f"This file holds more than {MAX_ENTRIES:,} captures. Split it into several.")


def _may_be_capture(name: str) -> bool:
    path = PurePosixPath(name.replace("\\", "/").lower())
    return not ("__macosx" in path.parts or path.name.startswith((".", "readme")) or path.suffix in _NOT_CAPTURES)


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.file_size > MAX_FILE_BYTES:
        raise Refusal(f"This capture is larger than {MAX_FILE_BYTES // 2**20} MB. Save a shorter part of it.")
    # Python bounds its memory only while it unpacks these two kinds.
    if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("This file has a password or an unusual compression. Put it in a plain ZIP file.")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except ZIP_FAULTS as fault:
        raise Refusal("This file is damaged inside its ZIP file.") from fault


def _stacked(data: bytes, name: str) -> list[Member]:
    """Arrays shaped (captures, samples, channels), or a voltage and a current each shaped (captures, samples)."""
    try:
        arrays = read_arrays(data) if is_numpy(data) and len(data) <= MAX_FILE_BYTES else {}
    except Refusal:
        return []  # Reading it as a capture gives the same refusal, beside its name.
    stacks = {
        key: values
        for key, values in arrays.items()
        if values.ndim == 3 or (values.ndim == 2 and min(values.shape) > 16)
    }
    count = min(map(len, stacks.values()), default=0)
    _check_count(count)
    settings = {key: values for key, values in arrays.items() if values.size == 1}
    return [
        Member(f"{name}[{at}]", partial(_saved, settings | {key: each[at] for key, each in stacks.items()}))
        for at in range(count)
    ]


def _saved(arrays: dict[str, np.ndarray]) -> bytes:
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:  # np.savez would take an array named "file" for its own argument.
        for key, values in arrays.items():
            with archive.open(f"{key}.npy", "w") as file:
                np.save(file, values)
    return saved.getvalue()
