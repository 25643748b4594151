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

    def __init__(self, zone: ZoneInfo, *, marks_end: bool = False) -> None:
        self._zone, self._marks_end = zone, marks_end
        self._newest_first = False
        self._seen: dict[int, Instants] = {}  # the stamps so far of each repeated hour

    def starts(self, local_ms: Instants) -> Instants:
        """Gives each stamp's instant, or `UNREADABLE` for a time that the clocks skipped."""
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
        rows = slice(None, None, -1 if self._newest_first else 1)
        for change_ms in _changes_near(self._zone, local_ms):
            self._place_change(change_ms, local_ms[rows], at_ms[rows])
        return at_ms

    def ends(self, local_ms: Instants, starts_ms: Instants) -> Instants:
        """The first time after each start that the clock showed this, or would have but for a change."""
        early, late = self._candidates(local_ms)
        by_old_clock = self._candidates(local_ms - 1)[0] + 1
        ends_ms = np.where(early > starts_ms, early, late)
        return np.where(by_old_clock > starts_ms, np.minimum(by_old_clock, ends_ms), ends_ms)

    def numbered(self, day_ms: Instants, past_ms: Instants) -> tuple[Instants, NDArray[np.bool_]]:
        """Times the numbered periods of each day, and says which of those times are still local.

        On a day that the clocks change, the numbers either follow the clock or count on from midnight, to 23 or 25.
        """
        at_ms, local = day_ms + past_ms, np.ones(len(day_ms), np.bool_)
        for change_ms in _changes_near(self._zone, day_ms):
            before, after = _offset_ms(self._zone, change_ms - 1), _offset_ms(self._zone, change_ms)
            rows = np.flatnonzero(day_ms == (change_ms + min(before, after)) // DAY_MS * DAY_MS)
            reach_ms = past_ms[rows] + (not self._marks_end)
            if before > after:
                counts_on = (reach_ms > DAY_MS).any()
            else:
                edges = np.isin([change_ms + before, change_ms + after], at_ms[rows])
                counts_on = edges.all() and (reach_ms <= DAY_MS - (after - before)).all()
            if counts_on:
                at_ms[rows], local[rows] = at_ms[rows] - before, False
        return at_ms, local

    def _place_change(self, change_ms: int, local_ms: Instants, at_ms: Instants) -> None:
        """Corrects `at_ms` where the instant of a change is stamped by the clock as it was before it."""
        old, new = (change_ms + _offset_ms(self._zone, at) for at in (change_ms - 1, change_ms))
        by_old, by_new = np.flatnonzero(local_ms == old), np.flatnonzero(local_ms == new)
        if not len(by_old):
            return
        if old > new:
            following = local_ms[by_old[0] + 1 :][:1]
            if len(by_new) < 2 and ((new < following) & (following <= old)).any():
                at_ms[by_old[0]], at_ms[by_new] = change_ms, change_ms - (old - new)
        elif self._marks_end or not len(by_new):
            at_ms[by_old], at_ms[by_new] = change_ms, UNREADABLE

    def _candidates(self, local_ms: Instants) -> tuple[Instants, Instants]:
        """By the offset before a change of the clocks, and after it. They differ only within the hour concerned."""
        changes = _changes_near(self._zone, local_ms)
        offsets = np.array([_offset_ms(self._zone, at_ms) for at_ms in (int(local_ms.min()) - DAY_MS, *changes)])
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
    again = np.append(False, steps == 0)
    return again & (again.sum() == len(stamps) // 2 and not (again[1:] & again[:-1]).any())


def is_midnight(at_ms: int, zone: ZoneInfo) -> bool:
    return not (at_ms + _offset_ms(zone, at_ms)) % DAY_MS


def _changes_near(zone: ZoneInfo, local_ms: Instants) -> list[int]:
    first, last = int(local_ms.min()) - DAY_MS, int(local_ms.max()) + DAY_MS
    spans = range(first // _SPAN_MS, last // _SPAN_MS + 1)
    return [change for span in spans for change in _changes(zone, span) if first < change <= last]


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
