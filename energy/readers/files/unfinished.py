"""Exports whose last interval was still under way, and that come in several files of different steps."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from energy.readers.readings import Origin, Readings, Timing

_LONGEST_WHOLE_S = 60  # a load changes as much from one such row to the next
_MOST_SHARE = 0.8  # a row that is nearer than this to those before it may well be whole
_ROWS_COMPARED = 3


def cut_short(chunks: Iterable[Readings], note: Callable[[str], None]) -> Iterator[Readings]:
    """A table's means, with the energy of its last row in as much of that interval as it seems to have lasted."""
    latest: dict[Origin, Readings] = {}
    for chunk in chunks:
        earlier, latest[chunk.origin] = sorted((latest.get(chunk.origin, chunk), chunk), key=_last_ms)
        if earlier is not latest[chunk.origin]:
            yield earlier
    last_ms = max(map(_last_ms, latest.values()), default=0)
    unfinished = {origin: chunk for origin, chunk in latest.items() if _last_ms(chunk) == last_ms}
    share = _share_passed([chunk for chunk in unfinished.values() if chunk.timing.step_s > _LONGEST_WHOLE_S])
    if share < _MOST_SHARE:
        note(f"The last row was still under way. Going by the rows before it, it covers {share:.0%} of its interval.")
    for origin, chunk in latest.items():
        yield _ended(chunk, share) if share < _MOST_SHARE and origin in unfinished else chunk


def _last_ms(chunk: Readings) -> int:
    return int(chunk.at_ms[~np.isnan(chunk.values)].max(initial=0))


def _share_passed(chunks: list[Readings]) -> float:
    """What the last row has of the rows just before it, but never so little that a channel would pass its own peak."""
    rows = [np.abs(chunk.values[~np.isnan(chunk.values)]) for chunk in chunks]
    rows = [each for each in rows if len(each) > 1 and each[:-1].any()]
    usual_w = sum(float(each[-1 - _ROWS_COMPARED : -1].min()) for each in rows)
    if not usual_w or not (last_w := sum(float(each[-1]) for each in rows)):
        return 1
    return max(last_w / usual_w, *(float(each[-1] / each[:-1].max()) for each in rows))


def _ended(chunk: Readings, share: float) -> Readings:
    last = int(np.flatnonzero(~np.isnan(chunk.values))[-1])
    start_ms = chunk.at_ms[last]
    whole_s = int(chunk.at_ms[-1] - start_ms) // 1000 or chunk.timing.tail_s
    passed_s = max(round(share * whole_s), 1)
    values = np.append(chunk.values[:last], [chunk.values[last] * whole_s / passed_s, np.nan]).astype(np.float32)
    return replace(chunk, at_ms=np.append(chunk.at_ms[: last + 1], start_ms + 1000 * passed_s), values=values)


class Unfinished:
    def __init__(self) -> None:
        self._reach_ms: dict[tuple[Origin, Timing], tuple[int, int]] = {}

    def note(self, readings: Readings) -> None:
        key = readings.origin, readings.timing
        stamps = [*readings.at_ms[~np.isnan(readings.values)].tolist(), *self._reach_ms.get(key, ())]
        if stamps:
            self._reach_ms[key] = min(stamps), max(stamps)

    def withdrawn(self, files: Iterable["Unfinished"]) -> Iterator[Readings]:
        """Unknown, for each last interval that a finer file reaches into. It would fill the time after that file."""
        others = [(*key, *reach) for file in files for key, reach in file._reach_ms.items()]
        for (origin, timing), (_, at_ms) in self._reach_ms.items():
            if any(
                same == origin and finer.step_s < timing.step_s and first_ms <= at_ms <= last_ms
                for same, finer, first_ms, last_ms in others
            ):
                yield Readings(origin, timing, np.array([at_ms]), np.array([np.nan], np.float32))
