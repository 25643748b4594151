"""What every learned limit rests on: readings on a grid, days that vote, and round numbers."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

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


def days_apart(daily: NDArray[np.floating], far: float, share: float) -> int:
    """How many of the days, greatest first, stand this far above all the rest. At most this share of them can."""
    most = min(int(share * len(daily)), MOST_FAULTY_DAYS)
    return max((count for count in range(2, most + 1) if daily[count - 1] > far * daily[count]), default=0)


def trusted_rank(days: int) -> int:
    """How many of the most extreme days are set aside."""
    return min(max(1, round(FAULTY_SHARE * days)), MOST_FAULTY_DAYS)


def rounded(value: float, steps: Sequence[int] = ROUND_STEPS) -> float:
    """Up to a round number, so that a limit seldom moves as readings arrive: each move relabels history."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return round(unit * next(step for step in steps if step * unit >= value * (1 - 1e-6)), 3)
