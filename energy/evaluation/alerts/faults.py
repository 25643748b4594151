"""Faults written into a real recording. Their sizes come from the recording, never from what a detector learned."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from energy.evaluation.recordings import Recording
from energy.series.trace import Trace
from households.kinds import Kind

HOUR_S = 3600
MARGIN_S = 1800  # of rest on each side, so that a fault has a start of its own
# No public recording here has one of these, so their thermostats are simulated: seconds from one burst to the next.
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
        occupied = recording.occupied if self.occupied is None else _spliced(recording.occupied, self.occupied)
        return replace(recording, power=_spliced(recording.power, self.power), occupied=occupied)


@dataclass(frozen=True)
class _Usage:
    usual_w: float  # the median while working
    top_w: float  # the greatest median of any 20 s
    longest_run_s: int
    always_on: bool


def faults_for(recording: Recording, repeats: int, random: Generator) -> Iterator[Fault]:
    """This many of each fault that the appliance can have, each at a random time."""
    usage, kind = _usage(recording.power), recording.kind
    cools = kind in (Kind.FRIDGE, Kind.FREEZER)

    def steady(name: str, power_w: float, least_s: float, most_s: float, *, empty: bool = False) -> Fault:
        start, end = _period(recording.power, int(random.uniform(least_s, most_s)), random)
        power = Trace.of([start, end], [power_w])
        if not usage.always_on and name not in ("overload", "stopped cooling"):
            power = _at_rest_around(power)
        return Fault(name, start, end, power, _absence(start, end) if empty else None)

    def cycling(name: str, least_s: int, most_s: int, *, empty: bool) -> Fault:
        start, end = _period(recording.power, int(random.uniform(least_s, most_s)), random)
        period_s, duty = random.uniform(*THERMOSTAT_PERIODS_S[kind]), random.uniform(0.1, 0.5)
        heating = np.arange(end - start) % period_s < duty * period_s
        power = _at_rest_around(Trace.from_seconds(start, heating * usage.usual_w))
        return Fault(name, start, end, power, _absence(start, end) if empty else Trace.unknown(start, end))

    for _ in range(repeats):
        if kind in THERMOSTAT_PERIODS_S:
            yield cycling("thermostat in an empty home", 2 * HOUR_S, 4 * HOUR_S, empty=True)
            yield cycling("thermostat, no presence data", 6 * HOUR_S, 12 * HOUR_S, empty=False)
            continue
        yield steady("overload", usage.top_w * random.uniform(1.5, 2), 120, 600)
        if kind.needs_presence:
            yield steady("left on in an empty home", usage.usual_w, HOUR_S / 2, 3 * HOUR_S, empty=True)
        if cools:
            yield steady("stopped cooling", 0, 4 * HOUR_S, 12 * HOUR_S)
        if cools and not usage.always_on:
            yield steady("compressor never rests", usage.usual_w, 2 * HOUR_S, 8 * HOUR_S)
        elif not usage.always_on:
            least_s = max(2 * usage.longest_run_s, 4 * HOUR_S)
            fault = steady("run far beyond habit", usage.usual_w, least_s, 2 * least_s)
            yield replace(fault, occupied=Trace.unknown(fault.start, fault.end))


def _usage(power: Trace) -> _Usage:
    medians = np.median(power.seconds().reshape(-1, 20), axis=1)
    top_w = float(np.nanmax(medians))
    least_w = max(5, 0.05 * top_w)
    working = power.where(power.values > least_w)
    return _Usage(
        usual_w=float(np.median(medians[medians > least_w])),
        top_w=top_w,
        longest_run_s=int(working.lengths_s.max()),
        always_on=bool(working.lengths_s.sum() > 0.9 * (power.lengths_s @ power.known)),
    )


def _period(power: Trace, length_s: int, random: Generator) -> tuple[int, int]:
    """It starts at a time that has a reading, and fits in the recording with its margins."""
    length_s = min(length_s, (power.end - power.start) // 2)
    starts = np.arange(power.start + MARGIN_S, power.end - length_s - MARGIN_S, 61)
    start = int(random.choice(starts[power.known[power.piece_at(starts)]]))
    return start, start + length_s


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
