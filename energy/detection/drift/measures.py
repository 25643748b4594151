"""What an appliance's jobs took, day by day: a day's cooling, one programme, or a day on standby."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from energy.detection.outline import Flag, Outline
from energy.detection.profiles import PROFILES
from energy.detection.runs import PROGRAMMES, find_runs
from energy.series.spans import DAY_S
from households.kinds import Kind

_COVERED = 0.7  # of a day; less could be only its night, or only its afternoon
_LEAST_COOLING_W = 3  # below this mean it was switched off
_STANDBY_QUANTILE = 0.15
# The weather decides when these are plugged in, and whether they keep themselves warm.
_FOLLOW_THE_WEATHER = (Kind.AIR_CONDITIONER, Kind.HEAT_PUMP, Kind.HEATER, Kind.FAN, Kind.PUMP, Kind.WATER_HEATER)


class Job(StrEnum):
    """An alert stores it as its cause."""

    COOLING = "cooling_rose"
    PROGRAMME = "programme_rose"
    STANDBY = "standby_rose"


@dataclass(frozen=True, eq=False)
class Measures:
    """One entry for each time that a job was done, in order."""

    job: Job
    day: NDArray[np.int64]  # in UTC, counted from 1970
    level: NDArray[np.float64]  # a programme's Wh, or else a day's mean watts
    working_w: NDArray[np.float64]  # what its compressor or heater drew, which no season raises; NaN if unknown


def jobs_of(kind: Kind) -> tuple[Job, ...]:
    if PROFILES[kind].cools:
        return (Job.COOLING,)
    if kind is Kind.MAINS or kind in _FOLLOW_THE_WEATHER:
        return ()
    return (Job.PROGRAMME, Job.STANDBY) if kind in PROGRAMMES else (Job.STANDBY,)


def cooling(outline: Outline) -> Measures:
    """Measure each day of an outline of whole days."""
    stretches, day = outline.stretches, (outline.edges[:-1] - outline.start) // DAY_S

    def mean_w(chosen: NDArray[np.bool_]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        seconds = np.bincount(day, stretches["length_s"] * chosen).astype(float)
        with np.errstate(invalid="ignore"):
            return 3600 * np.bincount(day, stretches["energy_wh"] * chosen) / seconds, seconds

    level, known_s = mean_w(outline.has(Flag.KNOWN))
    working_w, _ = mean_w(outline.has(Flag.ON) & ~outline.has(Flag.COARSE))
    kept = np.flatnonzero((known_s >= _COVERED * DAY_S) & (level >= _LEAST_COOLING_W))
    return Measures(Job.COOLING, outline.start // DAY_S + kept, level[kept], working_w[kept])


def programmes(outline: Outline, kind: Kind) -> Measures:
    runs = [run for run in find_runs(outline, kind) if run.finished and not run.incomplete]
    return Measures(
        Job.PROGRAMME,
        np.array([run.end_s // DAY_S for run in runs], np.int64),
        np.array([run.energy_wh for run in runs]),
        np.array([run.peak_w for run in runs]),
    )


def standby(day: NDArray[np.int64], quarters: NDArray[np.void]) -> Measures:
    """Measure each day's quietest hours, from a row of `CELL` records for each day."""
    kept = quarters["known_s"].sum(axis=1) >= _COVERED * DAY_S
    known_s = quarters["known_s"][kept]
    with np.errstate(invalid="ignore", divide="ignore"):
        watts = np.sort(np.where(known_s > 0, 3600.0 * quarters["energy_wh"][kept] / known_s, np.nan))
    place = (_STANDBY_QUANTILE * np.count_nonzero(known_s, axis=1)).astype(int)
    level = watts[np.arange(len(watts)), place].astype(float)
    return Measures(Job.STANDBY, day[kept], level, np.full(len(level), np.nan))
