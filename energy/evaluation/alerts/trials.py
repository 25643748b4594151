"""Every detector meets the same recordings, untouched and with faults written in."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from energy.detection.episodes import Episode
from energy.detection.learning import Learned
from energy.detection.weekly import without_habits
from energy.evaluation.alerts import baseline
from energy.evaluation.alerts.detectors import alerts_of, episodes_day_by_day, episodes_of, learned_each_day
from energy.evaluation.alerts.faults import FAULTS, HOUR_S, Fault, faults_for
from energy.evaluation.alerts.homes import Home
from energy.evaluation.recordings import Recording
from energy.series.spans import DAY_S
from households.kinds import Kind

MONTH_DAYS = 30
MARGINS = (1.0, 0.85, 1.2)  # times every learned limit; the first is what ships
UPLOADED_ROUNDS = 2


@dataclass(frozen=True)
class Outcome:
    fault: str
    delay_s: int | None  # None unless it had exactly one alert, of the right kind


@dataclass(frozen=True)
class Score:
    outcomes: list[Outcome]
    others: list[Episode]  # the alerts of the untouched recording


@dataclass(frozen=True, eq=False)
class Trial:
    """One appliance."""

    name: str
    kind: Kind
    days: int
    by_margin: dict[float, Score]  # each day judged by the days before it
    uploaded: Score
    baseline_missed: NDArray[np.int64]
    baseline_others: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class HomeTrials:
    name: str
    trials: list[Trial]

    @property
    def months(self) -> float:
        return max(trial.days for trial in self.trials) / MONTH_DAYS


def trials_of(home: Home, *, first_days: int, rounds: int, seed: int) -> HomeTrials:
    """Faults come after each appliance's `first_days`. Other alerts count from its first reading."""
    return HomeTrials(home.name, [_trial(each, first_days, rounds, seed) for each in home.recordings])


def outcome_of(fault: Fault, alerts: Sequence[Episode]) -> Outcome:
    during = [alert for alert in alerts if alert.start < fault.end and fault.start < alert.end]
    right = len(during) == 1 and during[0].kind == FAULTS[fault.name] and fault.start < during[0].due <= fault.end
    return Outcome(fault.name, during[0].due - fault.start if right else None)


def _trial(recording: Recording, first_days: int, rounds: int, seed: int) -> Trial:
    random = np.random.default_rng([seed, recording.power.start, zlib.crc32(recording.name.encode())])
    learned = learned_each_day(recording)
    days = list(learned)
    drawn = faults_for(recording, days[first_days], rounds, random) if len(days) > first_days else []
    by_margin, missed = {}, np.zeros((len(baseline.POWERS_W), len(baseline.HOLDS_S)), np.int64)
    for margin in MARGINS:
        limits = {day: _widened(each, margin) for day, each in learned.items()}
        by_margin[margin] = Score([], without_habits(episodes_day_by_day(recording, limits)))
    for fault in (fault for faults in drawn for fault in faults):
        nearby = fault.written_into(recording.between(fault.start - DAY_S, fault.end + HOUR_S))
        for margin, score in by_margin.items():
            found = episodes_of(nearby, _widened(learned[fault.start // DAY_S * DAY_S], margin))
            score.outcomes.append(outcome_of(fault, found))
        missed += ~baseline.finds_once(nearby.power, fault)
    uploaded = _uploaded(recording, [fault for faults in drawn[:UPLOADED_ROUNDS] for fault in faults])
    others = baseline.alert_counts(recording.power)
    return Trial(recording.name, recording.kind, len(days), by_margin, uploaded, missed, others)


def _uploaded(recording: Recording, faults: Sequence[Fault]) -> Score:
    """The faults that lie a day apart are all in one upload, so the limits are learned with them in it."""
    written: list[Fault] = []
    for fault in faults:
        if all(fault.start > other.end + DAY_S or other.start > fault.end + DAY_S for other in written):
            recording = fault.written_into(recording)
            written.append(fault)
    alerts = alerts_of(recording)
    others = [alert for alert in alerts if not any(alert.start < f.end and f.start < alert.end for f in written)]
    return Score([outcome_of(fault, alerts) for fault in written], others)


def _widened(learned: Learned, margin: float) -> Learned:
    def times(limit: float | None) -> float | None:
        return limit and limit * margin

    habits = learned.habits
    most_w, minutes = times(habits.active_max_w), times(habits.max_run_minutes)
    return Learned(
        replace(learned.thresholds, active_max_w=most_w, max_run_minutes=minutes),
        replace(habits, active_max_w=most_w, max_run_minutes=minutes, max_rest_minutes=times(habits.max_rest_minutes)),
    )
