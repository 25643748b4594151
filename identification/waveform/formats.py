"""Telling a capture's format from its first bytes, and reading the binary ones."""

import io
import re
import zipfile
import zlib
from contextlib import suppress
from tokenize import TokenError

import numpy as np
import soundfile

from households.refusal import Refusal
from identification.waveform.recording import MAX_FILE_BYTES, Channel, Recording, channel, check_size
from identification.waveform.stated_rate import stated_rate_hz
from identification.waveform.text_table import read_text

ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_OTHER_ARCHIVES = (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")

# Volts and amperes at full scale, for each of the kits that recorded WHITED (Kahl et al. 2016).
_WHITED_KITS = {"1": (1033.64, 61.4835), "2": (861.15, 60.200), "3": (988.926, 60.9562)}


def read_recording(data: bytes, name: str = "") -> Recording:
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(f"This capture is larger than {MAX_FILE_BYTES // 2**20} MB. Save a shorter part of it.")
    if not data or data.isspace():
        raise Refusal("This file is empty.")
    if data.startswith((b"RIFF", b"RF64", b"fLaC")):
        return _read_audio(data, name)
    if data.startswith(_OTHER_ARCHIVES):
        raise Refusal(
            "This file is compressed, but not as a ZIP file. Unpack it, and give the captures or a ZIP of them."
        )
    if data.startswith(b"PK"):
        _refuse_inner_zip(data, name)
    if is_numpy(data):
        return _from_arrays(read_arrays(data))
    return read_text(data)


def refuse_document(archive: zipfile.ZipFile) -> None:
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise Refusal("This is a spreadsheet or a document. Save the capture as CSV.")


def _refuse_inner_zip(data: bytes, name: str) -> None:
    """An NPZ file is a ZIP of arrays, and is the only kind of ZIP that is a capture."""
    if name.lower().endswith(".npz"):
        return
    with suppress(*ZIP_FAULTS), zipfile.ZipFile(io.BytesIO(data)) as archive:
        refuse_document(archive)
        if name.lower().endswith(".zip") or not all(each.endswith(".npy") for each in archive.namelist()):
            raise Refusal("This is a ZIP file inside a ZIP file. Unpack the outer one, and give this by itself.")


def is_numpy(data: bytes) -> bool:
    return data.startswith((b"\x93NUMPY", b"PK"))


def read_arrays(data: bytes) -> dict[str, np.ndarray]:
    """An NPZ file's arrays of numbers, by name. An NPY file's one array has an empty name."""
    try:
        stored = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(stored, np.ndarray):
            arrays = {field: stored[field] for field in stored.dtype.names} if stored.dtype.names else {"": stored}
        elif sum(member.file_size for member in stored.zip.infolist()) > MAX_FILE_BYTES:
            raise Refusal(f"This file unpacks to more than {MAX_FILE_BYTES // 2**20} MB.")
        else:
            arrays = {key: np.asarray(stored[key]) for key in stored}
    except (*ZIP_FAULTS, MemoryError, SyntaxError, TokenError, TypeError) as fault:
        raise Refusal("This NumPy file is damaged, or holds Python objects instead of numbers.") from fault
    check_size(sum(values.size for values in arrays.values()))
    return {key: values for key, values in arrays.items() if values.dtype.kind in "iuf"}


def _from_arrays(arrays: dict[str, np.ndarray]) -> Recording:
    channels: list[Channel] = []
    settings = []
    for key, stored in arrays.items():
        values = stored.squeeze().astype(float)
        if values.ndim == 0:
            settings.append(f"{key} {values}")
        elif values.ndim > 2 or (values.ndim == 2 and min(values.shape) > 16):
            raise Refusal("This file holds many captures, or its arrays are not a row for each sample.")
        elif values.size:
            rows = np.atleast_2d(values.T if values.shape[0] > values.shape[-1] else values)
            channels += [channel(np.ascontiguousarray(row), key if len(rows) in (1, 3) else "") for row in rows]
    longest = max((len(each.values) for each in channels), default=0)
    channels = [each for each in channels if len(each.values) == longest]
    if len(channels) < 2:
        raise Refusal("This file does not hold two arrays of equal length. A capture needs both voltage and current.")
    return Recording(tuple(channels), stated_rate_hz(settings))


def _read_audio(data: bytes, name: str) -> Recording:
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as sound:
            check_size(sound.frames * sound.channels)
            rows = np.ascontiguousarray(sound.read(always_2d=True).T)
            rate_hz, bits = float(sound.samplerate), re.fullmatch(r"PCM_(\d+)", sound.subtype)
    except soundfile.SoundFileError as fault:
        raise Refusal("This audio file is damaged.") from fault
    if len(rows) < 2:
        raise Refusal("This audio file has one channel. A capture needs both voltage and current.")
    if len(rows) == 2 and (kit := re.search(r"_MK([123])_", name, re.I)):
        return Recording((channel(rows[0], "voltage"), channel(rows[1], "current")), rate_hz, _WHITED_KITS[kit[1]])
    return Recording(tuple(map(channel, rows)), rate_hz, full_scale=2 ** (int(bits[1]) - 1) if bits else None)
