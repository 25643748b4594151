"""Whether anyone is there, from statements, sensors, phones, the away switch and a weekly schedule."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, tzinfo
from functools import reduce
from operator import and_, or_

import numpy as np

from energy.detection.habits import between, covered_s, joined
from energy.detection.outline import Flag, Outline
from energy.series.spans import DAY_S, Seconds, Spans, all_edges
from energy.series.trace import Trace
from households.kinds import Kind, Sense

CONTEXT_S = 2 * DAY_S
FLAP_S = 300  # an absence shorter than this is a sensor's flicker
DROPOUT_S = 900  # a sensor that says empty on both sides of a shorter silence did not die
STILLNESS_S = 3600  # how long someone awake can go unseen by a motion sensor
EVENING, DAWN, MORNING, NOON = time(19), time(6), time(9), time(12)
NOTICE_S = 900  # a working sensor sees someone this near to their use of a kettle
DISTRUST_S = DAY_S
LONGEST_MOTION_S = DAY_S // 2
HAND_STARTED = (Kind.KETTLE, Kind.MICROWAVE)
_WEEK_S = 7 * DAY_S

NEVER = Spans.of()

Activity = Mapping[str | None, Spans]
"""When someone evidently used an appliance, by its room."""


@dataclass(frozen=True, eq=False)
class Sensor:
    name: str
    sense: Sense
    room: str | None  # None for the whole home
    trace: Trace  # 1, 0 or NaN

    @property
    def present(self) -> Spans:
        return self.trace.where(self.trace.values > 0)

    @property
    def absent(self) -> Spans:
        return self.trace.where(self.trace.values == 0)


@dataclass(frozen=True)
class WeeklyAbsence:
    """Local hours in which the home is usually empty. An end at or before the start is on the next day."""

    weekday: int  # Monday is 0
    start: time
    end: time


@dataclass(frozen=True, eq=False)
class _Verdict:
    present: Spans = NEVER
    absent: Spans = NEVER

    def otherwise(self, weaker: "_Verdict") -> "_Verdict":
        return _Verdict(self.present | (weaker.present - self.absent), self.absent | (weaker.absent - self.present))


def occupancy(
    sensors: Sequence[Sensor],
    room: str | None,
    start: int,
    end: int,
    zone: tzinfo,
    *,
    away: Iterable[tuple[int, int]] = (),
    schedule: Sequence[WeeklyAbsence] = (),
    returns: Sequence[int] = (),
    activity: Activity | None = None,
) -> Trace:
    """1, 0 or NaN for an appliance in `room`. Sensors and activity should reach `CONTEXT_S` beyond the period.

    `away` has the start and end of each absence that a resident stated, and `returns` when one said "I'm back".
    """
    stuck = stuck_spans(sensors, activity)
    sensors = [_without(sensor, spans) for sensor, spans in zip(sensors, stuck, strict=True)]
    in_room = [s for s in sensors if room is not None and s.room == room and s.sense is not Sense.PERSON]
    in_home = [s for s in sensors if s.room is None or s.sense is Sense.PERSON]
    absences = list(away)
    departures = np.array(sorted(left for left, _ in absences), np.int64)
    # A plan is only a guess, and a boiling kettle shows it to be wrong for a while.
    busy = _lingering(_any((activity or {}).values()), STILLNESS_S, departures)
    planned = _Verdict(absent=Spans.of(absences)).otherwise(_scheduled(schedule, returns, start, end, zone))
    verdicts = [
        _stated(in_room),
        _sensed(in_room, zone, departures),
        _stated(in_home),
        # One empty room says nothing about the rest of the home, but someone in any room is at home.
        _Verdict(present=_any(_seen(sensor, departures) for sensor in sensors)),
        _sensed(in_home, zone, departures),
        _Verdict(planned.present, planned.absent - busy),
    ]
    present, absent = (verdict := reduce(_Verdict.otherwise, verdicts)).present, verdict.absent
    edges = np.unique(np.r_[start, end, present.start, present.end, absent.start, absent.end].clip(start, end))
    return Trace.of(edges, np.select([present.contain(edges[:-1]), absent.contain(edges[:-1])], [1, 0], np.nan))


def activity_of(outline: Outline, kind: Kind) -> Spans:
    """The seconds at which a hand switched this appliance on. Timers and thermostats start the other kinds."""
    if kind not in HAND_STARTED:
        return NEVER
    on, switches = outline.where(Flag.ON), outline.where(Flag.SWITCH_ON)
    # A meter's glitch and a keep-warm pulse are both shorter than a use.
    return switches[np.isin(switches.start, on.start[on.lengths_s >= 30])]


def stuck_spans(sensors: Sequence[Sensor], activity: Activity | None = None) -> list[Spans]:
    """For each sensor, when it cannot be believed. Silence alone never counts: that may be a holiday."""
    activity = activity or {}
    anywhere = _any(activity.values())
    anyone_seen = _any(sensor.present for sensor in sensors)
    someone_unknown = _any(s.trace.where(~s.trace.known) for s in sensors if s.sense is Sense.PERSON)
    stuck = []
    for sensor in sensors:
        if sensor.sense is Sense.OCCUPIED:
            stuck.append(NEVER)
        elif sensor.sense is Sense.PERSON:
            stuck.append(_contradicted(sensor, anywhere - someone_unknown, anyone_seen))
        else:
            uses = anywhere if sensor.room is None else activity.get(sensor.room, NEVER)
            stuck.append(_contradicted(sensor, uses, sensor.present) | _never_still(sensor))
    return stuck


def _contradicted(sensor: Sensor, uses: Spans, seen: Spans) -> Spans:
    """The sensor's spells of saying empty through a use of an appliance, as far as a day from that use."""
    missed, spells = uses - _widened(seen, NOTICE_S, NOTICE_S), sensor.absent
    missed &= spells
    return spells[covered_s(spells, missed) > 0] & _widened(missed, DISTRUST_S, DISTRUST_S)


def _never_still(sensor: Sensor) -> Spans:
    if sensor.sense is not Sense.MOTION:
        return NEVER
    endless = sensor.present[sensor.present.lengths_s > LONGEST_MOTION_S]
    return Spans(endless.start + LONGEST_MOTION_S, endless.end)


def _without(sensor: Sensor, spans: Spans) -> Sensor:
    if not len(spans):
        return sensor
    trace = sensor.trace.cut(all_edges(sensor.trace.edges, spans.start, spans.end))
    return replace(sensor, trace=Trace.of(trace.edges, np.where(spans.contain(trace.edges[:-1]), np.nan, trace.values)))


def _stated(sensors: Sequence[Sensor]) -> _Verdict:
    statements = [sensor for sensor in sensors if sensor.sense is Sense.OCCUPIED]
    present = _any(sensor.present for sensor in statements)
    return _Verdict(present, _any(sensor.absent for sensor in statements) - present)


def _sensed(sensors: Sequence[Sensor], zone: tzinfo, departures: Seconds) -> _Verdict:
    raw = [sensor for sensor in sensors if sensor.sense is not Sense.OCCUPIED]
    present = _any(_seen(sensor, departures) for sensor in raw)

    def quiet(sense: Sense) -> list[Spans]:
        return [_steadily_absent(sensor) for sensor in raw if sensor.sense is sense]

    phones = quiet(Sense.PERSON)
    absent = (_any(quiet(Sense.PRESENCE)) | (reduce(and_, phones) if phones else NEVER)) - present
    still = _any(quiet(Sense.MOTION)) - _any(sensor.present for sensor in raw)
    still = still[still.lengths_s > STILLNESS_S]
    absent |= Spans.of((_gone_by(since, zone), until) for since, until in still)
    return _Verdict(present, absent)


def _seen(sensor: Sensor, departures: Seconds) -> Spans:
    if sensor.sense is Sense.OCCUPIED:
        return sensor.present
    if sensor.sense is Sense.MOTION:
        return _lingering(sensor.present, FLAP_S, departures)
    return sensor.present.bridged(FLAP_S)


def _lingering(signs: Spans, for_s: int, departures: Seconds) -> Spans:
    """Signs of somebody, each prolonged by `for_s` or until a resident next says that they have left."""
    next_left = np.append(departures, np.iinfo(np.int64).max)[np.searchsorted(departures, signs.end - 1)]
    return Spans(signs.start, next_left.clip(signs.end, signs.end + for_s)).bridged(1)


def _steadily_absent(sensor: Sensor) -> Spans:
    pauses = between(sensor.absent)
    return joined(sensor.absent, (pauses.lengths_s < DROPOUT_S) & (covered_s(pauses, sensor.present) == 0))


def _gone_by(still_since: int, zone: tzinfo) -> int:
    """When stillness becomes absence. After an evening's or a night's last movement, it may be sleep until noon."""
    since = datetime.fromtimestamp(still_since, zone)
    day = since.date() + timedelta(days=since.time() >= EVENING)
    awake = datetime.combine(day, MORNING if DAWN <= since.time() < EVENING else NOON, zone)
    return max(still_since + STILLNESS_S, int(awake.timestamp()))


def _scheduled(
    schedule: Sequence[WeeklyAbsence], returns: Sequence[int], start: int, end: int, zone: tzinfo
) -> _Verdict:
    """What the schedule says. From a return during one of its absences, somebody is home until its next begins."""
    at_home = []
    for at in (at for at in returns if start - _WEEK_S < at < end):
        coming = _hours(schedule, at, at + _WEEK_S, zone)
        if coming.contain(np.array([at]))[0]:
            at_home.append((at, int(coming.start[coming.start > at].min(initial=at + _WEEK_S))))
    return _Verdict(present=Spans.of(at_home)).otherwise(_Verdict(absent=_hours(schedule, start, end, zone)))


def _hours(schedule: Sequence[WeeklyAbsence], start: int, end: int, zone: tzinfo) -> Spans:
    first = datetime.fromtimestamp(start, zone).date()
    days = [first + timedelta(days=offset) for offset in range(-1, (end - start) // DAY_S + 3)] if schedule else []
    return Spans.of(
        (
            int(datetime.combine(day, hours.start, zone).timestamp()),
            int(datetime.combine(day + timedelta(days=hours.end <= hours.start), hours.end, zone).timestamp()),
        )
        for day in days
        for hours in schedule
        if hours.weekday == day.weekday()
    )


def _widened(spans: Spans, before_s: int, after_s: int) -> Spans:
    return Spans(spans.start - before_s, spans.end + after_s).bridged(1)


def _any(spans: Iterable[Spans]) -> Spans:
    return reduce(or_, spans, NEVER)
