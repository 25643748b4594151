"""What every learned limit rests on: readings on a grid, days that vote, and round numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from energy.detection.rules import COARSEST_UNBROKEN_S, runs
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Quality, Trace

GRID_S = 10
BLOCK_S = 600
METER_NOISE_W = 2.5
FAULTY_SHARE = 0.1  # of days; this many may hold a fault without moving a limit
MOST_FAULTY_DAYS = 4  # what happens on more days than this is a habit, however long the history
ENOUGH_DAYS = 3
SETTLED_DAYS = 5  # with fewer, margins are wider
ROUND_STEPS = (10, 12, 15, 18, 20, 24, 30, 36, 42, 50, 60, 72, 90, 100)
FINE_STEPS = (*range(10, 30), *range(30, 60, 2), *range(60, 101, 5))

Watts = NDArray[np.float32]


_CELLS = np.arange(DAY_S // GRID_S + 1)
# The phase wanders, so that a thermostat's rhythm cannot hide between the readings.
_GRID = _CELLS * GRID_S + abs(_CELLS % (2 * GRID_S - 1) - (GRID_S - 1))


class DayOfReadings:
    """What the learning reads from one UTC day. It can be learned from many times at the cost of one."""

    def __init__(self, power: Trace) -> None:
        power = power.between(power.start, power.start + DAY_S)
        power = replace(power, edges=power.edges - power.start)
        self._edges, self._watts = power.edges.astype(np.int32), power.values  # months of these are held at once
        self._runs: dict[Thresholds, Spans] = {}
        self.grid = power.cut(_GRID)
        self.known = power.where(power.known)
        self.coarse = power.where((power.step_s > COARSEST_UNBROKEN_S) & (power.quality == np.uint8(Quality.AVERAGED)))

    def runs(self, limits: Thresholds) -> Spans:
        """From every reading, as the rules see them. The grid would miss a thermostat's brief bursts."""
        if limits not in self._runs:
            self._runs[limits] = runs(Trace.of(self._edges, self._watts), limits)
        return self._runs[limits]


def end_to_end(days: Sequence[Spans]) -> Spans:
    """Each day's spans, which count from its midnight, with the days laid one after another."""
    midnights = np.repeat(np.arange(len(days)) * DAY_S, [len(day) for day in days])
    start, end = np.concatenate([day.start for day in days]), np.concatenate([day.end for day in days])
    return Spans(midnights + start, midnights + end).bridged(1)


def days_apart(daily: NDArray[np.floating], far: float, most: int) -> int:
    """How many of the days, greatest first, stand this far above all the rest. No more than `most` can."""
    return max((count for count in range(2, most + 1) if daily[count - 1] > far * daily[count]), default=0)


def trusted_rank(days: int) -> int:
    """How many of the most extreme days are set aside."""
    return min(max(1, round(FAULTY_SHARE * days)), MOST_FAULTY_DAYS)


def rounded(value: float, steps: Sequence[int] = ROUND_STEPS) -> float:
    """Up to a round number, so that a limit seldom moves as readings arrive: each move relabels history."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return round(unit * next(step for step in steps if step * unit >= value * (1 - 1e-6)), 3)
