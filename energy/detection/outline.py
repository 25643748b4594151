"""What the rules found, as stretches of time over which nothing changes. Labels and episodes are both read off it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from energy.series.spans import Seconds, Spans

UNLABELLED = -1
_LONGEST_STRETCH_S = 2**31 - 1

STRETCH = np.dtype(
    [("length_s", "<i4"), ("flags", "<u2"), ("filled_s", "<i4"), ("energy_wh", "<f4"), ("peak_w", "<f4")]
)


class Label(IntEnum):
    GOOD = 0
    SWITCH_ON = 1
    SWITCH_OFF = 2
    OVERLOAD = 3
    VACANCY = 4

    @property
    def key(self) -> str:
        return self.name.lower()


class Flag:
    """The conditions that can hold in a stretch. They are stored, so their values never change."""

    KNOWN = 1
    ON = 2
    HIGH = 4  # at or above the overload limit
    LONG = 8  # on for longer than the longest run
    EMPTY = 16  # the room, else the home, is known to be empty
    VACANT = 32  # on and empty, for an appliance that needs someone present
    SWITCH_ON = 64
    SWITCH_OFF = 128
    AVERAGED = 256  # read from means over intervals
    COARSE = 512  # read at a step too long to show a break in a run
    OCCUPIED = 1024  # somebody is known to be there


@dataclass(frozen=True, eq=False)
class Outline:
    """Consecutive `STRETCH` records from `start`. None crosses midnight UTC, unless it is unknown."""

    start: int
    stretches: NDArray[np.void]

    @classmethod
    def joined(cls, parts: "list[Outline]", start: int, end: int) -> "Outline":
        """Parts of the period in order; what lies between them is unknown."""
        pieces, at = [], start
        for part in [*parts, cls(end, np.empty(0, STRETCH))]:
            for gap in range(at, part.start, _LONGEST_STRETCH_S):
                pieces.append(np.array([(min(part.start - gap, _LONGEST_STRETCH_S), 0, 0, 0, np.nan)], STRETCH))
            pieces.append(part.stretches)
            at = part.end
        # Joining bytes skips numpy's slow promotion of record types.
        return cls(start, np.frombuffer(b"".join(piece.tobytes() for piece in pieces), STRETCH))

    @property
    def end(self) -> int:
        return self.start + int(self.stretches["length_s"].sum())

    @property
    def edges(self) -> Seconds:
        return self.start + np.append(0, np.cumsum(self.stretches["length_s"], dtype=np.int64))

    def has(self, flags: int) -> NDArray[np.bool_]:
        """For each stretch, whether all of `flags` hold."""
        return self.stretches["flags"] & flags == flags

    def where(self, flags: int) -> Spans:
        return Spans.where(self.edges, self.has(flags))

    def labels(self) -> NDArray[np.int8]:
        """A `Label` for each stretch; the first match wins."""
        cases = [
            (~self.has(Flag.KNOWN), UNLABELLED),
            (self.has(Flag.SWITCH_ON), Label.SWITCH_ON),
            (self.has(Flag.SWITCH_OFF), Label.SWITCH_OFF),
            (self.has(Flag.HIGH) | self.has(Flag.LONG), Label.OVERLOAD),
            (self.has(Flag.VACANT), Label.VACANCY),
        ]
        return np.select([case for case, _ in cases], [int(label) for _, label in cases], 0).astype(np.int8)

    def lengths_within(self, start: int, end: int) -> Seconds:
        """How many seconds of each stretch lie in a period."""
        return np.diff(self.edges.clip(start, end))

    def second_labels(self, start: int, end: int) -> NDArray[np.int8]:
        return np.repeat(self.labels(), self.lengths_within(start, end))

    def label_seconds(self, start: int, end: int) -> list[int]:
        """The seconds of each `Label` in a period."""
        return np.bincount(self.labels() + 1, self.lengths_within(start, end), len(Label) + 1)[1:].astype(int).tolist()
