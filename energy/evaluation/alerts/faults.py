"""Faults written into a real recording. Their sizes come from the recording, never from what a detector learned."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from energy.evaluation.recordings import Recording
from energy.series.trace import Trace
from households.kinds import Kind

HOUR_S = 3600
LEAST_WASTE_WH = 200  # a run that uses less is harmless, however long it is
MARGIN_S = 1800  # of rest on each side, so that a fault has a start of its own
# A forgotten one is simulated at the recorded appliance's power. These are the seconds from one burst to the next.
THERMOSTAT_PERIODS_S = {Kind.IRON: (30, 240), Kind.OVEN: (120, 720), Kind.HEATER: (300, 1500)}

# Each fault, and the kind of alert that is right for it.
FAULTS = {
    "overload": "overload",
    "left on in an empty home": "vacancy",
    "thermostat in an empty home": "vacancy",
    "thermostat, no presence data": "overrun",
    "run far beyond habit": "overrun",
    "compressor never rests": "overrun",
    "stopped cooling": "stopped",
}


@dataclass(frozen=True, eq=False)
class Fault:
    name: str
    start: int
    end: int
    power: Trace  # replaces the readings over its period
    occupied: Trace | None = None  # likewise

    def written_into(self, recording: Recording) -> Recording:
        recording = recording.between(recording.power.start, max(recording.power.end, self.power.end))
        occupied = recording.occupied if self.occupied is None else _spliced(recording.occupied, self.occupied)
        return replace(recording, power=_spliced(recording.power, self.power), occupied=occupied)


@dataclass(frozen=True)
class _Usage:
    usual_w: float  # the median while working
    top_w: float  # the greatest median of any 20 s
    longest_run_s: int
    always_on: bool


def faults_for(recording: Recording, since: int, rounds: int, random: Generator) -> list[list[Fault]]:
    """For each round, one of each fault that the appliance can have, at a random time from `since` on."""
    usage, kind = _usage(recording), recording.kind
    starts = np.arange(since + MARGIN_S, recording.power.end, 61)
    starts = starts[recording.power.known[recording.power.piece_at(starts)]]
    if usage is None or not len(starts):
        return []
    cools = kind in (Kind.FRIDGE, Kind.FREEZER)

    def period(least_s: float, most_s: float) -> tuple[int, int]:
        start = int(random.choice(starts))
        return start, start + int(random.uniform(least_s, most_s))

    def steady(name: str, power_w: float, least_s: float, most_s: float, *, empty: bool = False) -> Fault:
        start, end = period(least_s, most_s)
        power = Trace.of([start, end], [power_w])
        if not usage.always_on and name not in ("overload", "stopped cooling"):
            power = _at_rest_around(power)
        return Fault(name, start, end, power, _absence(start, end) if empty else None)

    def cycling(name: str, least_s: int, most_s: int, *, empty: bool) -> Fault:
        start, end = period(least_s, most_s)
        period_s, duty = random.uniform(*THERMOSTAT_PERIODS_S[kind]), random.uniform(0.1, 0.5)
        heating = np.arange(end - start) % period_s < duty * period_s
        power = _at_rest_around(Trace.from_seconds(start, heating * usage.usual_w))
        return Fault(name, start, end, power, _absence(start, end) if empty else Trace.unknown(start, end))

    def one_of_each() -> Iterator[Fault]:
        yield steady("overload", usage.top_w * random.uniform(1.5, 2), 120, 600)
        if kind in THERMOSTAT_PERIODS_S:
            yield cycling("thermostat in an empty home", 2 * HOUR_S, 4 * HOUR_S, empty=True)
            yield cycling("thermostat, no presence data", 6 * HOUR_S, 12 * HOUR_S, empty=False)
            return
        if kind.needs_presence:
            yield steady("left on in an empty home", usage.usual_w, HOUR_S / 2, 3 * HOUR_S, empty=True)
        if cools:
            yield steady("stopped cooling", 0, 4 * HOUR_S, 12 * HOUR_S)
        if cools and not usage.always_on:
            least_s: float = max(2 * usage.longest_run_s, 2 * HOUR_S)
            yield steady("compressor never rests", usage.usual_w, least_s, least_s + 6 * HOUR_S)
        elif not usage.always_on:
            least_s = max(2 * usage.longest_run_s, 4 * HOUR_S, LEAST_WASTE_WH / usage.usual_w * HOUR_S)
            fault = steady("run far beyond habit", usage.usual_w, least_s, 2 * least_s)
            yield replace(fault, occupied=Trace.unknown(fault.start, fault.end))

    return [list(one_of_each()) for _ in range(rounds)]


def _usage(recording: Recording) -> _Usage | None:
    """None for an appliance that was never used."""
    power = recording.power
    medians = np.array([np.sort(day.seconds().reshape(-1, 20))[:, 10] for day in recording.days()])
    tops_w = np.fmax.reduce(medians, axis=1)
    if not (tops_w > 5).any():
        return None
    # A usual day's top, as something else may have been plugged in on the greatest.
    day_top_w, floor_w = float(np.median(tops_w[tops_w > 5])), float(np.nanquantile(medians, 0.25))
    standby_w = floor_w if floor_w < day_top_w / 3 else 0
    top_w, least_w = float(np.nanmax(tops_w)), max(5, 0.05 * day_top_w, 1.5 * standby_w)
    working = power.where(power.values > least_w)
    return _Usage(
        usual_w=float(np.median(medians[medians > least_w])),
        top_w=top_w,
        longest_run_s=int(working.lengths_s.max()),
        always_on=bool(working.lengths_s.sum() > 0.9 * (power.lengths_s @ power.known)),
    )


def _at_rest_around(power: Trace) -> Trace:
    before, after = (
        Trace.of([power.start - MARGIN_S, power.start], [0]),
        Trace.of([power.end, power.end + MARGIN_S], [0]),
    )
    return Trace.joined([before, power, after])


def _absence(start: int, end: int) -> Trace:
    return Trace.of([start - MARGIN_S, start, end, end + MARGIN_S], [1, 0, 1])


def _spliced(trace: Trace, patch: Trace) -> Trace:
    before = [trace.between(trace.start, patch.start)] if trace.start < patch.start else []
    after = [trace.between(patch.end, trace.end)] if patch.end < trace.end else []
    return Trace.joined([*before, patch, *after])
