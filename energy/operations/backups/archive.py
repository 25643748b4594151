"""A backup's file: a ZIP of zstd members, with a manifest that lists each one's SHA-256."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import zstandard

from households.refusal import Refusal

FORMAT = 1
MANIFEST = "manifest.json"


class Writer:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.checksums: dict[str, str] = {}

    def add(self, name: str, chunks: Iterable[bytes]) -> None:
        checksum = hashlib.sha256()
        with (
            self.archive.open(f"{name}.zst", "w", force_zip64=True) as member,
            zstandard.ZstdCompressor().stream_writer(member, closefd=False) as packed,
        ):
            for chunk in chunks:
                checksum.update(chunk)
                packed.write(chunk)
        self.checksums[name] = checksum.hexdigest()

    def finish(self, manifest: dict[str, Any]) -> None:
        self.archive.writestr(MANIFEST, json.dumps({"format": FORMAT, **manifest, "sha256": self.checksums}, indent=1))


class Reader:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))

    def open(self, name: str) -> "io.BufferedReader[Any]":
        member: IO[bytes] = self.archive.open(f"{name}.zst")
        return io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(member))


@contextmanager
def verified(path: Path) -> Iterator[Reader]:
    """Reads every byte before it gives the backup."""
    try:
        archive = ZipFile(path)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise Refusal(f"{path} is not a Wattward backup, or is damaged or cut short.") from error
    with archive:
        try:
            backup = Reader(archive)
            if backup.manifest["format"] > FORMAT:
                raise too_new(backup)
            _compare(backup)
        except Refusal:
            raise
        except Exception as error:  # Damage can surface as almost any error of zipfile, zstd or json.
            raise Refusal(f"{path} is not a Wattward backup, or is damaged: {error}. Nothing was changed.") from error
        yield backup


def too_new(backup: Reader) -> Refusal:
    return Refusal(f"This backup was made by a newer Wattward ({backup.manifest.get('version')}). Upgrade to open it.")


def _compare(backup: Reader) -> None:
    manifest = backup.manifest
    for name in [
        *(f"tables/{table}.jsonl" for table in manifest["tables"]),
        *(f"files/{f}" for f in manifest["files"]),
    ]:
        with backup.open(name) as member:
            if hashlib.file_digest(member, "sha256").hexdigest() != manifest["sha256"][name]:
                raise ValueError(f"{name} does not match its checksum")
