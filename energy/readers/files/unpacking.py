"""The files inside an upload, which may be packed with gzip or ZIP."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from isal.igzip import IGzipFile
from isal.igzip_lib import IsalError

from households.refusal import Refusal

MOST_ENTRIES = 1000
MOST_UNPACKED_BYTES = 16 * 10**9
# A meter's file shrinks 10 to 80 times. Small files are let off, since they cost little however far they grow.
MOST_GROWTH = 250
HARMLESS_BYTES = 32 * 10**6
_DAMAGE: tuple[Any, ...] = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile)
_DAMAGE += zlib.error, IsalError, lzma.LZMAError


@dataclass(frozen=True)
class Entry:
    name: str
    open: Callable[[], IO[bytes]]  # from the start, each time
    among_others: bool = False  # its name then tells it from the other files of its archive

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)


def entries(file: IO[bytes], name: str) -> list[Entry]:
    size = file.seek(0, io.SEEK_END)

    def rewound() -> IO[bytes]:
        file.seek(0)
        return io.BufferedReader(_Guarded(file, size))

    whole = Entry(PurePosixPath(name).name, rewound)
    if whole.start(4) != b"PK\x03\x04":
        return [_unzipped(whole, size)]
    with damage_refused():
        archive = zipfile.ZipFile(file)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        return [whole]
    check_size(archive, _allowance(size))
    members = [each for each in archive.infolist() if each.file_size and not _hidden(each.filename)]
    if any(each.flag_bits & 1 for each in members):
        raise Refusal("The archive has a password. Unpack it first.")
    names = [PurePosixPath(each.filename).name for each in members]
    if len(set(names)) < len(names):
        names = [each.filename.replace("/", " ") for each in members]
    return [
        _unzipped(Entry(name, partial(_member, archive, each), len(names) > 1), each.compress_size)
        for name, each in zip(names, members, strict=True)
    ]


def check_size(archive: zipfile.ZipFile, most_bytes: int) -> None:
    if len(archive.infolist()) > MOST_ENTRIES:
        raise Refusal(f"The archive holds more than {MOST_ENTRIES:,} files. Split it.")
    if sum(each.file_size for each in archive.infolist()) > most_bytes:
        raise _too_large(most_bytes)


@contextmanager
def damage_refused() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Refusal("The file is damaged or cut short, and cannot be unpacked. Download it again.") from error


def _hidden(path: str) -> bool:
    return path.startswith("__MACOSX/") or PurePosixPath(path).name.startswith(".")


def _allowance(packed_bytes: int) -> int:
    return min(MOST_UNPACKED_BYTES, max(HARMLESS_BYTES, MOST_GROWTH * packed_bytes))


def _too_large(most_bytes: int) -> Refusal:
    return Refusal(f"The file unpacks to more than {most_bytes // 10**6:,} MB, which is the limit for it. Split it.")


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    with damage_refused():
        return io.BufferedReader(_Guarded(archive.open(member), member.file_size))


def _unzipped(entry: Entry, packed_bytes: int) -> Entry:
    if entry.start(2) != b"\x1f\x8b":
        return entry

    def opened() -> IO[bytes]:
        # ISA-L inflates three times as fast as zlib.
        return io.BufferedReader(_Guarded(IGzipFile(fileobj=entry.open()), _allowance(packed_bytes)))

    return replace(entry, name=entry.name.removesuffix(".gz"), open=opened)


class _Guarded(io.RawIOBase):
    """Refuses damage and excess. Closing it leaves the caller's file open."""

    def __init__(self, stream: Any, most_bytes: int) -> None:
        self._stream, self._most_bytes, self._bytes = stream, most_bytes, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with damage_refused():
            size: int = self._stream.readinto(buffer)
        self._bytes += size
        if self._bytes > self._most_bytes:
            raise _too_large(self._most_bytes)
        return size
