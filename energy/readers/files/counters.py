"""A running counter becomes the energy of each interval, through its glitches and resets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.readers.files.intervals import Seconds
from energy.readers.readings import MOST_POWER_W, PLAUSIBLE_POWER_W, Values

LONGEST_DIP_READINGS = 5000


@dataclass(frozen=True, eq=False)
class Counted:
    """All but `energy_wh` are places among the readings."""

    kept: NDArray[np.intp]
    energy_wh: Values  # from each kept reading to the next
    glitches: NDArray[np.intp]
    resets: NDArray[np.intp]
    leaps: NDArray[np.intp]


def rises_and_falls(values: Values) -> tuple[int, int]:
    steps = np.diff(values[~np.isnan(values)])
    return int((steps > 0).sum()), int((steps < 0).sum())


def counted(at_s: Seconds, total_wh: Values) -> Counted:
    """For known readings with strictly rising stamps."""
    sound = _sound(at_s, total_wh)
    kept = np.flatnonzero(sound)
    kept = kept[_informative(at_s[kept], total_wh[kept])]
    before, after = total_wh[kept[:-1]], total_wh[kept[1:]]
    fell = after < before
    # A counter that fell close to zero has counted from zero. One that fell less far says nothing of that interval.
    energy_wh = np.where(fell, np.where((after >= 0) & (after < before / 2), after, np.nan), after - before)
    leapt = energy_wh * 3600 > MOST_POWER_W * np.maximum(np.diff(at_s[kept]), 60)
    ends = kept[1:]
    return Counted(kept, np.where(leapt, np.nan, energy_wh), np.flatnonzero(~sound), ends[fell], ends[leapt & ~fell])


def _sound(at_s: Seconds, total_wh: Values) -> NDArray[np.bool_]:
    """False for a spike, and for a dip from which the counter comes back to where it was."""
    sound = np.ones(len(at_s), np.bool_)
    for fall in (np.flatnonzero(np.diff(total_wh) < 0) + 1).tolist():
        if not sound[fall]:
            continue
        high, low = total_wh[fall - 1], total_wh[fall]
        earlier = total_wh[max(fall - 4, 0) : fall][sound[max(fall - 4, 0) : fall]]
        if 0 < earlier[0] <= low and high - low > 10 * (low - earlier[earlier <= low][-1]):
            sound[fall - np.count_nonzero(earlier > low) : fall] = False
            continue
        recovered = total_wh[fall : fall + LONGEST_DIP_READINGS] >= high
        if recovered.any() and _is_dip(at_s, total_wh, fall, back := fall + int(np.argmax(recovered))):
            sound[fall:back] = False
    return sound


def _is_dip(at_s: Seconds, total_wh: Values, fall: int, back: int) -> bool:
    high, low = total_wh[fall - 1], total_wh[fall]
    if low >= high / 2 and back - fall <= 10:
        return True
    jump_wh = total_wh[back] - total_wh[back - 1]
    if jump_wh < (high - low) / 2:
        return False
    # A counter that starts each day at zero can also pass yesterday's total in one step, but only hours later.
    unlike_use = jump_wh * 3600 > PLAUSIBLE_POWER_W * (at_s[back] - at_s[back - 1])
    return bool(low >= high / 2 or unlike_use or at_s[back] - at_s[fall] <= 3 * 3600 or total_wh[back] == high)


def _informative(at_s: Seconds, total_wh: Values) -> NDArray[np.bool_]:
    """A counter that is read faster than its last digit turns would make each turn a spike, so only turns are kept."""
    steps = np.diff(total_wh)
    turns = np.flatnonzero(steps[1:] > 0) + 1
    informative = np.ones(len(at_s), np.bool_)
    if len(turns) >= 3 and np.median(np.diff(at_s)) <= 300:
        single = steps[turns] < 1.5 * steps[turns].min()
        waited = turns[single & (steps[turns - 1] == 0)]
        if 4 * len(waited) > len(turns):
            following = np.searchsorted(changes := np.flatnonzero(steps), np.arange(1, len(steps)))
            informative[1:-1] = (steps[:-1] != 0) | ~np.isin(np.append(changes, -1)[following], waited)
    return informative
