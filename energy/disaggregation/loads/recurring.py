"""A home's recurring large loads, from the uses of all its days, and which load each use belongs to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from energy.disaggregation.features import Watts
from energy.disaggregation.loads.steps import DISTINCT_W
from energy.disaggregation.loads.uses import USE, Uses
from energy.disaggregation.targets import DAY_SLOTS
from energy.series.spans import Seconds

MOST_LOADS = 8

_CORE, _REACH = 0.05, 0.12  # how far a use's power may be from a load's: to be evidence of it, and to be counted in it
_DRIFT = 0.25
_LENGTH_RATIO = 4
_THERMOSTAT_BURSTS = 4
_LEAST_DAYS, _LEAST_DISTINCT_DAYS = 4, 2
_LEAST_SHARE_OF_DAYS, _LEAST_DISTINCT_SHARE_OF_DAYS = 0.1, 0.02
_LEAST_ON_S = 720  # too many things draw a kilowatt or two for less
_MOST_EXPLAINED = 0.3


@dataclass(frozen=True)
class Load:
    """Its figures are rounded, so that they seldom change as days are added."""

    watts: int
    least_w: int  # these differ from `watts` if its power has drifted
    most_w: int
    on_s: int  # in a usual use
    cycling: bool

    @property
    def rank(self) -> tuple[int, int, bool]:
        """Puts the greatest power first."""
        return -self.watts, self.on_s, self.cycling

    def distance(self, watts: Watts, on_s: Seconds, cycling: NDArray[np.bool_]) -> NDArray[np.float64]:
        """How unlike it these uses are. Infinite for those that cannot be its."""
        off_power = np.abs(np.log(watts / watts.clip(self.least_w, self.most_w))) / _REACH
        longer = np.log(on_s / self.on_s) / np.log(_LENGTH_RATIO)
        possible = (off_power <= 1) & ((self.watts >= DISTINCT_W) | ((longer >= -1) & (cycling == self.cycling)))
        return np.where(possible, off_power + np.abs(longer) + (cycling != self.cycling) / 2, np.inf)


def recurring(days: Mapping[int, NDArray[np.void]]) -> list[Load]:
    """From `Uses.uses` of each day that has readings, by its number. The greatest power comes first."""
    uses, day = all_uses(days)
    day, uses = day[uses["clear"]], uses[uses["clear"]]
    power, length, cycling = np.log(uses["watts"]), np.log(uses["on_s"]), _cycles(uses)
    shape = np.where(uses["watts"] >= DISTINCT_W, 2, cycling)
    found: list[tuple[Load, Seconds]] = []
    free = np.ones(len(uses), bool)
    for seed in _densest_first(power, length, shape):
        if not free[seed]:
            continue
        alike = free & (shape == shape[seed]) & (np.abs(length - length[seed]) <= np.log(_LENGTH_RATIO))
        core = alike & (np.abs(power - power[seed]) <= _CORE)
        watts = round(float(np.median(uses["watts"][core])) / 100) * 100
        members = core | (alike & (np.abs(power - np.log(watts)) <= _REACH))
        free &= ~members
        if _is_evidence(uses[core], day[core], len(days)):
            on_s = round(60 * 2 ** np.round(np.median(length[members] - np.log(60)) / np.log(2)))
            _add(found, Load(watts, watts, watts, on_s, bool(cycling[members].mean() > 0.5)), day[members])
    found.sort(key=lambda each: -each[0].watts * each[0].on_s * len(each[1]))
    return sorted((load for load, _ in found[:MOST_LOADS]), key=lambda load: load.rank)


def owners(uses: NDArray[np.void], loads: Sequence[Load]) -> NDArray[np.intp]:
    """For each use, the index of its load, or -1. What the network takes for a named appliance is no load's."""
    distances = [load.distance(uses["watts"], uses["on_s"], _cycles(uses)) for load in loads]
    nearest = np.argmin([np.full(len(uses), np.inf), *distances], axis=0) - 1
    return np.where(uses["target"] < 0, nearest, -1)


def powers(day: Uses, loads: Sequence[Load], mains_w: Watts) -> list[Watts]:
    """Each load's watts in each slot of the day."""
    owner = owners(day.uses, loads)
    return [day.power_w(owner == index, mains_w) for index in range(len(loads))]


def matched(loads: Sequence[Load], earlier: Sequence[Load]) -> list[int | None]:
    """For each load, the index of the earlier one that it is, or None if it is new."""
    pairs = sorted(
        (distance, old, new)
        for new, load in enumerate(loads)
        for old, known in enumerate(earlier)
        if (distance := _apart(load, known)) < np.inf
    )
    found: list[int | None] = [None] * len(loads)
    for _, old, new in pairs:
        if found[new] is None and old not in found:
            found[new] = old
    return found


def all_uses(days: Mapping[int, NDArray[np.void]]) -> tuple[NDArray[np.void], Seconds]:
    """Each use once, in order, and the day of its middle, whose window shows most of it."""
    numbers = sorted(days)
    uses = np.concatenate([np.zeros(0, USE), *(days[number] for number in numbers)])
    day = np.repeat(np.array(numbers, np.int64), [len(days[number]) for number in numbers])
    own = (uses["start"] + uses["end"]) // 2 // DAY_SLOTS == 0
    return uses[own], day[own]


def _cycles(uses: NDArray[np.void]) -> NDArray[np.bool_]:
    return uses["bursts"] >= _THERMOSTAT_BURSTS


def _densest_first(power: NDArray[np.floating], length: NDArray[np.floating], shape: NDArray[np.integer]) -> list[int]:
    """Uses in order of how many others are like them. Both measures are logarithms."""
    points = np.column_stack((power / _CORE, length / np.log(2), 10 * shape))
    neighbours = KDTree(points).query_ball_point(points, 1, return_length=True)
    return list(np.argsort(-neighbours, kind="stable"))


def _is_evidence(uses: NDArray[np.void], day: Seconds, known_days: int) -> bool:
    """Whether uses that are alike recur too often for chance, and are not a named appliance's."""
    if (uses["target"] >= 0).mean() > _MOST_EXPLAINED:
        return False
    if np.median(uses["watts"]) >= DISTINCT_W:
        return len(set(day)) >= max(_LEAST_DISTINCT_DAYS, _LEAST_DISTINCT_SHARE_OF_DAYS * min(known_days, 365))
    often = len(set(day)) >= max(_LEAST_DAYS, _LEAST_SHARE_OF_DAYS * min(known_days, 365))
    return often and bool(np.median(uses["on_s"]) >= _LEAST_ON_S)


def _add(found: list[tuple[Load, Seconds]], load: Load, day: Seconds) -> None:
    """Adds a load, unless it is the rest of one that was found, or that one before or after its power drifted."""
    for index, (known, known_day) in enumerate(found):
        off_power = abs(np.log(load.watts / np.clip(load.watts, known.least_w, known.most_w)))
        if not _same_use(load, known):
            continue
        first, last = np.percentile(known_day, (5, 95))
        if off_power <= _REACH:
            return
        if off_power <= _DRIFT and ((day > first) & (day < last)).mean() < 0.2:
            wider = replace(known, least_w=min(known.least_w, load.watts), most_w=max(known.most_w, load.watts))
            found[index] = wider, np.append(known_day, day)
            return
    found.append((load, day))


def _same_use(one: Load, other: Load) -> bool:
    alike = one.cycling == other.cycling or min(one.watts, other.watts) >= DISTINCT_W
    return alike and max(one.on_s, other.on_s) <= _LENGTH_RATIO * min(one.on_s, other.on_s)


def _apart(one: Load, other: Load) -> float:
    off_power = np.log(max(one.least_w, other.least_w) / min(one.most_w, other.most_w))
    if off_power > _REACH or not _same_use(one, other):
        return np.inf
    return float(abs(np.log(one.watts / other.watts)) / _REACH + abs(np.log(one.on_s / other.on_s)) / 2)
