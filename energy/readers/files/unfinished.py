"""Exports whose last interval was still under way, and that come in several files of different steps."""

from collections.abc import Iterable, Iterator

import numpy as np

from energy.readers.readings import Origin, Readings, Timing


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
