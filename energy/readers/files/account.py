"""The record of what a reader made of a file."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from energy.readers.files.unfinished import Unfinished
from households.refusal import Refusal

ROWS_NAMED = 5


class NoReadings(Refusal):
    """Not a file of readings. Among others in an archive or a workbook, it is passed over."""


@dataclass
class Account:
    format: str = ""
    fingerprint: str = ""  # the same for files of the same layout
    rows: int = 0
    # Each has column, appliance, role, unit, number, sense, room and skipped, which is the reason or None.
    columns: list[dict[str, Any]] = field(default_factory=list)
    # Each has reason, count, and the first few rows.
    set_aside: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    clamp: bool = False  # its meter is taken for the whole house's, and neither the file nor a person says so
    unfinished: Unfinished = field(default_factory=Unfinished, compare=False)

    def put_aside(self, reason: str, rows: NDArray[np.int64]) -> None:
        if not len(rows):
            return
        entry = next((entry for entry in self.set_aside if entry["reason"] == reason), None)
        if entry is None:
            self.set_aside.append(entry := {"reason": reason, "count": 0, "rows": []})
        entry["count"] += len(rows)
        entry["rows"] = sorted({*entry["rows"], *np.sort(rows)[:ROWS_NAMED].tolist()})[:ROWS_NAMED]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "unfinished"}
