"""Adding loads to real homes' readings, and seeing what a detector makes of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from energy.detection.meter.findings import find_episodes, unusual
from energy.detection.meter.load import HOUR_S, QUARTER_S, QUARTERS, Load
from energy.detection.meter.long_loads import long_loads
from energy.detection.meter.resting import resting_w
from energy.detection.meter.usual import Usual
from energy.detection.meter.windows import before, mean, onwards, quantile
from energy.evaluation.meter.homes import Home
from energy.series.spans import DAY_S, Spans

MONTH_S = 30.44 * DAY_S
_DAY = 24 * QUARTERS
_HISTORY_DAYS = 28
_APART_DAYS = 60  # so that one added load is never in the four weeks before another
_COVERAGE = 0.9


class Found(NamedTuple):
    start: int
    end: int
    due: int
    energy_wh: float


Detector = Callable[[Load], list[Found]]
Size = Callable[[np.random.Generator, float], tuple[float, float]]  # watts and hours, given the recent mean


@dataclass(frozen=True)
class Outcome:
    """Of one added load."""

    alerts: int
    error: float  # of the excess, as a share of the energy added
    delay_s: float


def target_size(random: np.random.Generator, recent_w: float) -> tuple[float, float]:
    return random.uniform(1, 2) * max(500, recent_w), float(np.exp(random.uniform(np.log(16), np.log(96))))


def wattward(load: Load) -> list[Found]:
    usual = Usual(load)
    return [Found(each.start, each.end, each.due, each.energy_wh) for each in unusual(usual, long_loads(usual))]


def baseline(load: Load) -> list[Found]:
    """The least of ten hourly means, above 100 W and 1.2 times the 90th percentile of its recent daily greatest."""
    least_w = np.roll(before(load.hourly_w, 10).min(axis=1), -1)
    limit_w = 100 + 1.2 * quantile(before(np.fmax.reduce(load.by_day(least_w), axis=1), 28), 0.9, 7)
    over = Spans.where(load.edges[::QUARTERS], least_w > limit_w[load.day])
    # Bridged, so that a missing hour or a brief dip does not count against it as a second alert.
    return [Found(start - 9 * HOUR_S, end, start + HOUR_S, np.nan) for start, end in over.bridged(12 * HOUR_S)]


def outcomes(home: Home, detector: Detector, size: Size, seed: int, repeats: int) -> list[Outcome]:
    """Each repeat adds a load every two months, all to one copy of the readings."""
    results = []
    for repeat in range(repeats):
        extra_w, added = np.zeros(len(home.load.mean_w)), []
        for first, last, power_w in _places(home.load, size, np.random.default_rng([seed, repeat])):
            extra_w[first:last] = power_w
            added.append((*home.load.edges[[first, last]], power_w))
        # A load may start within an hour, but an hourly meter shows only the hour's mean.
        if np.isnan(home.load.least_w).all():
            extra_w = np.repeat(mean(extra_w.reshape(-1, QUARTERS)), QUARTERS)
        found = detector(home.plus(extra_w))
        for start, end, power_w in added:
            own = [each for each in found if each.start < end and each.end > start]
            error = sum(each.energy_wh for each in own) / (power_w * (end - start) / HOUR_S) - 1
            results.append(Outcome(len(own), error, own[0].due - start if own else np.inf))
    return results


def drift_dues(load: Load) -> list[int]:
    return [each.due for each in find_episodes(load, Spans.of()) if each.kind == "drift"]


def rises_found(home: Home, seed: int, repeats: int) -> list[bool]:
    """For lasting rises of 40 W from days on which the always-on load was under 300 W, whether a month found each."""
    load, daily_w = home.load, resting_w(home.load)
    seen = np.count_nonzero(~np.isnan(onwards(daily_w, 30)), axis=1) >= 24
    days = np.flatnonzero(seen & (quantile(before(daily_w, _HISTORY_DAYS), 0.5, 24) < 300))
    chosen = np.random.default_rng(seed).choice(days, min(2 * repeats, len(days)), replace=False)
    starts = map(load.midnight, chosen)
    return [
        any(0 < due - at <= MONTH_S for due in drift_dues(home.plus(40.0 * (load.edges[:-1] >= at)))) for at in starts
    ]


def flattened(load: Load, random: np.random.Generator) -> Load:
    """With its weeks shuffled, so that it keeps its noise and has no trend."""
    weeks = np.arange(len(load.mean_w) // (7 * _DAY) * 7 * _DAY).reshape(-1, 7 * _DAY)
    order = random.permutation(weeks).ravel()
    return replace(load, mean_w=load.mean_w[order], least_w=load.least_w[order], exported=load.exported[order])


def months(load: Load) -> float:
    """With readings, after the first week."""
    return float(np.count_nonzero(~np.isnan(load.mean_w[7 * _DAY :])) * QUARTER_S / MONTH_S)


def _places(load: Load, size: Size, random: np.random.Generator) -> Iterator[tuple[int, int, float]]:
    earliest = _HISTORY_DAYS * _DAY + int(random.integers(min(_APART_DAYS * _DAY, len(load.mean_w) // 6)))
    for due in range(earliest, len(load.mean_w), _APART_DAYS * _DAY):
        first = due + int(random.integers(min(20 * _DAY, len(load.mean_w) - due)))
        recent_w = load.mean_w[first - _HISTORY_DAYS * _DAY : first]
        power_w, hours = size(random, float(mean(recent_w)))
        last = first + round(hours * QUARTERS)
        seen = np.count_nonzero(load.mean_w[first:last] >= 0) >= _COVERAGE * (last - first)
        if seen and last <= len(load.mean_w) and np.isnan(recent_w).mean() < 0.5:
            yield first, last, power_w
