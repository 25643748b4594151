"""Every detector meets the same recordings, untouched and with one fault at a time."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from energy.detection.episodes import CONTEXT_S, Episode
from energy.detection.learning import learn
from energy.detection.presence import HAND_STARTED, Sensor, activity_of, stuck_spans
from energy.evaluation.alerts.detectors import Alert, HeldRule, episodes_of, outline_of, published_rules, wattward
from energy.evaluation.alerts.faults import FAULTS, HOUR_S, THERMOSTAT_PERIODS_S, Fault, faults_for
from energy.evaluation.recordings import ECO_MONTHS, Recording, eco, tracebase
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Trace
from households.kinds import Kind, Sense

MONTH_DAYS = 30
HOLDS_S = (30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 14400, 28800, 57600)
POWERS_W = np.geomspace(4, 4096, 31)


@dataclass(frozen=True, eq=False)
class Part:
    """A period of one appliance."""

    source: str
    recording: Recording
    held_out: bool
    stand_in: bool = False  # a kettle's plug, renamed to carry a simulated thermostat

    @property
    def appliance(self) -> str:
        return f"{self.source} {self.recording.name}"


@dataclass(frozen=True)
class Outcome:
    fault: str
    delay_s: int | None  # None if it was missed
    alerts: int

    @property
    def found(self) -> bool:
        return self.delay_s is not None

    @property
    def found_once(self) -> bool:
        return self.found and self.alerts == 1


@dataclass(frozen=True)
class Score:
    """One detector on one part."""

    outcomes: list[Outcome]
    untouched: int  # alerts with no fault written in


@dataclass(frozen=True, eq=False)
class Trial:
    part: Part
    months: float  # of days with readings
    remaining: list[Episode]  # Wattward's, on the untouched recording
    wattward: Score
    published: Score
    held: dict[HeldRule, Score]
    stuck: Score | None  # where the part has both presence and an appliance that shows it


def parts(datasets: Path, *, held_out: bool = True) -> Iterator[Part]:
    """ECO's June and the first half of each tracebase recording's days are for development."""
    for month in ECO_MONTHS if held_out else ECO_MONTHS[:1]:
        for recording in eco(datasets, month):
            yield from _with_stand_ins(Part("ECO", recording, month != ECO_MONTHS[0]))
    for recording in tracebase(datasets):
        days = recording.days()
        middle = days[len(days) // 2].start
        yield from _with_stand_ins(Part("tracebase", recording.between(days[0].start, middle), False))
        if held_out:
            yield from _with_stand_ins(Part("tracebase", recording.between(middle, days[-1].end), True))


def trial_of(part: Part, repeats: int, seed: int) -> Trial:
    recording = part.recording
    random = np.random.default_rng([seed, recording.power.start, zlib.crc32(part.appliance.encode())])
    remaining = [] if part.stand_in else episodes_of(recording)
    # A real vacancy is a right alert. The published rules are excused theirs in the same way.
    ours = Score([], sum(episode.kind != "vacancy" for episode in remaining))
    attended = replace(recording, occupied=Trace.unknown(recording.power.start, recording.power.end))
    published = Score([], 0 if part.stand_in else len(published_rules(attended)))
    held = {rule: Score([], len(alerts)) for rule, alerts in _held_alerts(recording)}

    for fault in faults_for(recording, repeats, random):
        faulty = fault.written_into(recording)
        ours.outcomes.append(outcome_of(fault, wattward(faulty)))
        # The baselines learn nothing, so the day around a fault decides what they make of it.
        nearby = faulty.between(fault.start - DAY_S, fault.end + 1)
        published.outcomes.append(outcome_of(fault, published_rules(nearby)))
        for rule, alerts in _held_alerts(nearby):
            held[rule].outcomes.append(outcome_of(fault, alerts))
    months = 0 if part.stand_in else len(recording.days()) / MONTH_DAYS
    return Trial(part, months, remaining, ours, published, held, _stuck_score(recording, repeats, random))


def alerts_day_by_day(periods: Sequence[Part]) -> int:
    """Held-out alerts as a live home meets them, with limits that have not yet seen the readings that they judge."""
    history: dict[str, list[Trace]] = defaultdict(list)
    count = 0
    for part in periods:
        recording, earlier = part.recording, history[part.appliance]
        for day in [] if part.stand_in else recording.days():
            if part.held_out:
                found = episodes_of(recording.between(day.start - CONTEXT_S, day.end), learn(earlier, recording.kind))
                count += sum(episode.kind != "vacancy" and episode.due > day.start for episode in found)
            earlier.append(day)
    return count


def outcome_of(fault: Fault, alerts: list[Alert]) -> Outcome:
    """Found by an alert that falls due during the fault and does not name it as something else."""
    during = [alert for alert in alerts if alert.start < fault.end and fault.start < alert.end]
    delays_s = [
        alert.due - fault.start
        for alert in during
        if fault.start < alert.due <= fault.end and alert.kind in (None, FAULTS[fault.name])
    ]
    return Outcome(fault.name, min(delays_s, default=None), len(during))


def _stuck_score(recording: Recording, repeats: int, random: Generator) -> Score | None:
    """The reported presence is taken for a sensor's, which sticks at empty for some hours around a real use."""
    if recording.kind not in HAND_STARTED or not recording.occupied.known.any():
        return None
    uses = activity_of(outline_of(recording, learn(recording.days(), recording.kind).thresholds), recording.kind)

    def flags(occupied: Trace) -> Spans:
        return stuck_spans([Sensor("presence", Sense.PRESENCE, None, occupied)], {None: uses})[0]

    outcomes = []
    for use in random.choice(uses.start, repeats).tolist():
        start, end = use - int(random.uniform(1, 12) * HOUR_S), use + int(random.uniform(1, 12) * HOUR_S)
        stuck = Trace.of([start, end], [0]).between(recording.power.start, recording.power.end)
        during = [flag for flag in flags(stuck.over(recording.occupied)) if flag[0] < end and start < flag[1]]
        first_use = int(uses.start[uses.start >= start][0])
        outcomes.append(Outcome("stuck sensor", first_use - start if during else None, len(during)))
    return Score(outcomes, len(flags(recording.occupied)))


def _held_alerts(recording: Recording) -> Iterator[tuple[HeldRule, list[Alert]]]:
    for power_w in POWERS_W.tolist():
        above = HeldRule(power_w, 0).above(recording)
        for hold_s in HOLDS_S:
            yield (rule := HeldRule(power_w, hold_s)), rule.alerts(above)


def _with_stand_ins(part: Part) -> Iterator[Part]:
    yield part
    if part.recording.kind is Kind.KETTLE:
        for kind in THERMOSTAT_PERIODS_S:
            yield replace(part, recording=replace(part.recording, name=kind.value), stand_in=True)
