"""The layout of a download, which the export writes and an import reads."""

import json
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from energy.readers.files.unpacking import HARMLESS_BYTES, MOST_GROWTH, MOST_UNPACKED_BYTES, damage_refused
from energy.readers.readings import Form, Timing
from energy.series.tracing import Points
from households.refusal import Refusal

FORMAT = 1  # raise it when an older Wattward would misread the download
MANIFEST = "manifest.json"
_MOST_RECORD_BYTES = 256 * 10**6
_BLOCK_BYTES = 16 * 10**6
_LATEST_MS = 2**42  # in the year 2109
_LONGEST_S = 2**31 - 1


def records_name(label: str) -> str:
    return f"records/{label}.json"


def weights_name(version_id: int) -> str:
    return f"models/{version_id}.safetensors"


@dataclass(frozen=True)
class ReadingsFile:
    """A line of the manifest. Each run is a number of consecutive rows, then the fields of their `Timing`."""

    name: str
    channel: int
    source: int
    runs: list[list[Any]]  # empty in a download of 0.1.0

    def add(self, timing: Timing, rows: int) -> None:
        timed = [timing.form.value, timing.step_s, timing.hold_s, timing.tail_s]
        if self.runs and self.runs[-1][1:] == timed:
            self.runs[-1][0] += rows
        else:
            self.runs.append([rows, *timed])


class Archive:
    def __init__(self, zipped: ZipFile, folder: str) -> None:
        self._zip, self._folder = zipped, folder

    @classmethod
    def of(cls, file: IO[bytes]) -> "Archive | None":
        """The download in a file, perhaps unpacked and zipped again in a folder. None for any other file."""
        size = file.seek(0, 2)
        file.seek(0)
        if file.read(4) != b"PK\x03\x04":
            return None
        with damage_refused():
            zipped = ZipFile(file)
        mark = records_name("households.household")
        found = next((name for name in zipped.namelist() if f"/{name}".endswith(f"/{mark}")), None)
        if found is None:
            return None
        most_bytes = min(MOST_UNPACKED_BYTES, max(HARMLESS_BYTES, MOST_GROWTH * size))
        if sum(each.file_size for each in zipped.infolist()) > most_bytes:
            raise Refusal(f"The download unpacks to more than {most_bytes // 10**6:,} MB, which is the limit for it.")
        return cls(zipped, found.removesuffix(mark))

    @property
    def has_manifest(self) -> bool:
        """0.1.0 wrote none."""
        return self._has(MANIFEST)

    def read(self, name: str) -> bytes:
        with self._open(name) as member, damage_refused():
            data = member.read(_MOST_RECORD_BYTES + 1)
        if len(data) > _MOST_RECORD_BYTES:
            raise Refusal(f"{name} is larger than {_MOST_RECORD_BYTES // 10**6} MB, which is the limit for it.")
        return data

    def records(self, label: str) -> list[dict[str, Any]]:
        """A table's rows. An earlier Wattward's download lacks the newer tables."""
        name = records_name(label)
        rows = self._json(name) if self._has(name) else []
        if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
            raise changed(name)
        return rows

    def readings_files(self) -> list[ReadingsFile]:
        if not self.has_manifest:
            pattern = re.compile(rf"{re.escape(self._folder)}(readings/.*-(\d{{1,18}})-(\d{{1,18}})\.csv)")
            named = filter(None, map(pattern.fullmatch, self._zip.namelist()))
            return [ReadingsFile(found[1], int(found[2]), int(found[3]), []) for found in named]
        try:
            manifest = self._json(MANIFEST)
            if manifest["format"] > FORMAT:
                raise Refusal("This download was made by a newer Wattward. Upgrade to import it.")
            return [
                ReadingsFile(str(each["name"]), int(each["channel"]), int(each["source"]), list(each["runs"]))
                for each in manifest["readings"]
            ]
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise changed(MANIFEST) from error

    def points(self, file: ReadingsFile) -> Iterator[Points]:
        """A file's readings in bounded chunks, each with the timing that it was stored with, if the manifest has it."""
        if not self.has_manifest:
            yield from (Points.ordered(Timing.regular(1), *block) for block in self._blocks(file.name))
            return
        runs, left = deque(map(_run, file.runs)), 0
        for at_ms, values in self._blocks(file.name):
            while len(at_ms):
                if not left:
                    if not runs:
                        raise changed(file.name)
                    left, timing = runs.popleft()
                size = min(left, len(at_ms))
                yield Points.ordered(timing, at_ms[:size], values[:size])
                at_ms, values, left = at_ms[size:], values[size:], left - size
        if left or runs:
            raise changed(file.name)

    def _blocks(self, name: str) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float32]]]:
        layout = csv.ReadOptions(column_names=["time", "value"], skip_rows_after_names=1, block_size=_BLOCK_BYTES)
        types = csv.ConvertOptions(column_types={"time": pa.timestamp("ms", "UTC"), "value": pa.float32()})
        with self._open(name) as member, damage_refused():
            try:
                for block in csv.open_csv(member, layout, convert_options=types):
                    at_ms = block["time"].cast(pa.int64()).fill_null(0).to_numpy()
                    values = block["value"].to_numpy(zero_copy_only=False)
                    if ((at_ms <= 0) | (at_ms > _LATEST_MS) | np.isinf(values)).any():
                        raise changed(name)
                    if len(at_ms):
                        yield at_ms, values
            except pa.ArrowInvalid as error:
                raise changed(name) from error

    def _has(self, name: str) -> bool:
        return self._folder + name in self._zip.NameToInfo

    def _open(self, name: str) -> IO[bytes]:
        if not self._has(name):
            raise Refusal(f"The download lacks {name}. Download it again.")
        with damage_refused():
            return self._zip.open(self._folder + name)

    def _json(self, name: str) -> Any:
        try:
            return json.loads(self.read(name))
        except (ValueError, RecursionError) as error:
            raise changed(name) from error


def changed(name: str, cause: str = "") -> Refusal:
    return Refusal(f"{name} is not as Wattward wrote it{f' ({cause})' * bool(cause)}. Download your data again.")


def _run(given: Any) -> tuple[int, Timing]:
    match given:
        case [int(rows), str(form), int(step_s), int(hold_s), int(tail_s)] if (
            form in list(Form) and min(rows, step_s) > 0 and all(0 <= s <= _LONGEST_S for s in (step_s, hold_s, tail_s))
        ):
            return rows, Timing(Form(form), step_s, hold_s, tail_s)
    raise changed(MANIFEST)
