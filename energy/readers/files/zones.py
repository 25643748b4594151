"""Local times become UTC, with row order telling the two passes of a repeated hour apart."""

from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from energy.readers.files.stamps import DAY_MS, UNREADABLE, Instants
from households.refusal import Question
from households.times import zone_named

_SPAN_MS = 100 * DAY_MS


def zone_or_question(name: str | None) -> ZoneInfo:
    if not name:
        raise Question("The times carry no zone. Which were they recorded in, such as Europe/Berlin?", "timezone")
    return zone_named(name)


class Clock:
    """Follows one series of local times from block to block."""

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone
        self._newest_first = False
        self._seen: dict[int, Instants] = {}  # the stamps so far of each repeated hour

    def starts(self, local_ms: Instants) -> Instants:
        """`UNREADABLE` for a time that the clocks skipped."""
        early, late = self._candidates(local_ms)
        if early is late:
            return early
        if len(local_ms) > 3:
            self._newest_first = bool(np.sign(np.diff(local_ms)).sum() < 0)
        at_ms = np.where(early > late, UNREADABLE, early)
        repeated = np.flatnonzero(early < late)
        days = local_ms[repeated] // DAY_MS
        for day in np.unique(days).tolist():
            rows = repeated[days == day]
            seen = self._seen[day] = np.append(self._seen.get(day, local_ms[:0]), local_ms[rows])
            second = _second_pass(-seen if self._newest_first else seen)[-len(rows) :]
            at_ms[rows] = np.where(second != self._newest_first, late[rows], early[rows])
        return at_ms

    def ends(self, local_ms: Instants, starts_ms: Instants) -> Instants:
        """The first time after each start that the clock showed this, or would have but for a change."""
        early, late = self._candidates(local_ms)
        return np.where(early > starts_ms, early, late)

    def _candidates(self, local_ms: Instants) -> tuple[Instants, Instants]:
        """By the offset before a change of the clocks, and after it. They differ only within the hour concerned."""
        first, last = int(local_ms.min()) - DAY_MS, int(local_ms.max()) + DAY_MS
        spans = range(first // _SPAN_MS, last // _SPAN_MS + 1)
        changes = [change for span in spans for change in _changes(self._zone, span) if first < change <= last]
        offsets = np.array([_offset_ms(self._zone, at_ms) for at_ms in (first, *changes)])
        if not changes:
            at_ms = local_ms - offsets[0]
            return at_ms, at_ms
        low, high = (changes + pick(offsets[:-1], offsets[1:]) for pick in (np.minimum, np.maximum))
        before, after = np.searchsorted(high, local_ms, "right"), np.searchsorted(low, local_ms, "right")
        return local_ms - offsets[before], local_ms - offsets[after]


def _second_pass(stamps: Instants) -> NDArray[np.bool_]:
    """Rows after the clock's jump back or, in a file that was sorted by its stamps, the second of each pair."""
    steps = np.diff(stamps)
    if len(steps) and steps.min() < 0:
        return np.arange(len(stamps)) > np.argmin(steps)
    paired = len(stamps) % 2 == 0 and not steps[::2].any()
    return (np.arange(len(stamps)) % 2 == 1) & paired


def _offset_ms(zone: ZoneInfo, at_ms: int) -> int:
    offset = datetime.fromtimestamp(at_ms // 1000, zone).utcoffset()
    return int(offset.total_seconds()) * 1000 if offset else 0


@lru_cache(maxsize=1024)
def _changes(zone: ZoneInfo, span: int) -> list[int]:
    changes = []
    for day in range(span * _SPAN_MS, (span + 1) * _SPAN_MS, DAY_MS):
        if (offset := _offset_ms(zone, day)) != _offset_ms(zone, day + DAY_MS):
            changes.append(next(at for at in range(day, day + 2 * DAY_MS, 900_000) if _offset_ms(zone, at) != offset))
    return changes
