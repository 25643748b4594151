"""The rules' conditions become episodes: one for each thing that a resident should hear about."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from energy.detection.habits import (
    LONGEST_DROPOUT_S,
    LONGEST_HABIT_S,
    PAUSE_S,
    SHORTEST_COOLING_S,
    THERMOSTAT_BURSTS,
    Habits,
    across_dropouts,
    between,
    covered_s,
    long_dropouts,
    longest_rest_s,
    thermostat_runs,
)
from energy.detection.outline import Flag, Outline
from energy.detection.presence import FLAP_S
from energy.detection.profiles import PROFILES, Profile
from energy.detection.thresholds import Thresholds
from energy.series.spans import Spans
from households.kinds import Kind

OVERLOAD_S = 30
VACANCY_S = 600
MEASURED_S = 15  # so that filled seconds alone raise nothing, yet a plug that loses most readings is still heard
# What is no fire risk stays a label until it has used this much.
LEAST_OVERRUN_WH = 50
LEAST_COOLING_WH = 15  # sooner, as the door may be open
LEAST_VACANCY_WH = 5
ECHO_S = 6 * 3600
CONTEXT_S = LONGEST_HABIT_S + 2 * LONGEST_DROPOUT_S


class Cause(StrEnum):
    """Why an episode fired. These are stored, so their values never change."""

    HIGH_POWER = "high_power"
    LONG_RUN = "long_run"
    LONG_CYCLING = "long_cycling"  # a thermostat kept it going
    LONG_COOLING = "long_cooling"  # a compressor did not rest
    LEFT_ON = "left_on"
    LEFT_CYCLING = "left_cycling"
    NO_COOLING = "no_cooling"


@dataclass(frozen=True)
class Episode:
    kind: str  # overload, overrun, vacancy or stopped
    cause: str  # the value of a `Cause`
    start: int
    end: int
    due: int  # when it had lasted long enough to be an alert
    duration_s: int  # this, the peak and the energy leave out its pauses
    peak_w: float
    energy_wh: float
    limit: float | None  # watts for an overload, minutes for an overrun or a stop
    urgent: bool
    pause_s: int  # readings for this long without the condition end it
    paused: bool = False  # some such readings have followed it
    off_since: int | None = None  # when the appliance went off, if the last of those shows it off
    past_admins_limit: bool = False  # the run outlasted a longest run that an admin set


def find_episodes(outline: Outline, kind: Kind, limits: Thresholds, habits: Habits) -> list[Episode]:
    """In order of start. Each depends only on the outline within `CONTEXT_S` of it."""
    if not len(outline.stretches):
        return []
    finder = _Finder(outline, PROFILES[kind], limits, habits)
    overruns = list(finder.overruns())
    vacancies = [
        replace(vacancy, past_admins_limit=any(run.past_admins_limit for run in overruns if _absorbs(vacancy, run)))
        for vacancy in finder.vacancies()
    ]
    overruns = [run for run in overruns if not any(_absorbs(vacancy, run) for vacancy in vacancies)]
    return sorted([*finder.overloads(), *overruns, *vacancies, *finder.stops()], key=lambda episode: episode.start)


def _absorbs(vacancy: Episode, overrun: Episode) -> bool:
    """An overrun that began before the absence was already announced, so it stays."""
    return vacancy.start < overrun.due and overrun.start < vacancy.end


class _Finder:
    def __init__(self, outline: Outline, profile: Profile, limits: Thresholds, habits: Habits) -> None:
        self.outline, self.profile, self.limits, self.habits = outline, profile, limits, habits
        self.edges = outline.edges
        self.known, self.on = outline.where(Flag.KNOWN), outline.where(Flag.ON)
        self.cycling, self.bursts = Spans.of(), 2 if habits.cycling else THERMOSTAT_BURSTS
        self.rest_s = longest_rest_s(profile, habits)
        if self.rest_s:
            self.cycling = thermostat_runs(self.on, self.known, self.rest_s, self.bursts)

    def overloads(self) -> Iterator[Episode]:
        high, most_w = self.outline.where(Flag.HIGH), self.limits.active_max_w
        learned = most_w == self.habits.active_max_w
        if learned:
            high = high[high.lengths_s > self.habits.surge_s]
            if self.habits.from_means:  # which say nothing of how high a sample may be
                high &= self.outline.where(Flag.AVERAGED)
        # A compressor or a thermostat that draws too much in every burst has one fault. Its rests do not end that.
        rests = (self.known if learned and self.profile.cools else self.cycling) - self.on
        quiet_until = self.outline.start
        for held in self._lasting(high, OVERLOAD_S, rests=rests):
            for episode in self._episode(held, OVERLOAD_S, "overload", Cause.HIGH_POWER, self.limits.overload_w):
                # A learned limit is an estimate, so grazing it again soon after an alert is no news.
                if not (learned and episode.start < quiet_until and episode.peak_w < (most_w or 0)):
                    yield episode
                quiet_until = episode.end + ECHO_S

    def vacancies(self) -> Iterator[Episode]:
        vacant, hot = self.outline.where(Flag.VACANT), self.profile.hot
        if len(self.cycling):
            rests = between(vacant)
            unattended = (self.cycling - self.on) & self.outline.where(Flag.EMPTY)
            vacant |= rests[covered_s(rests, unattended) == rests.lengths_s] & self.known
        # Labels take stated presence to the second, but its flicker must not add up to an absence.
        vacant -= self.outline.where(Flag.OCCUPIED).bridged(FLAP_S)
        for held in self._lasting(vacant, VACANCY_S):
            cause = Cause.LEFT_CYCLING if self._cycles(held) else Cause.LEFT_ON
            yield from self._episode(
                held, VACANCY_S, "vacancy", cause, None, urgent=hot, need_wh=0 if hot else LEAST_VACANCY_WH
            )

    def overruns(self) -> Iterator[Episode]:
        minutes = self.limits.max_run_minutes
        if minutes is None:
            return
        learned = minutes == self.habits.max_run_minutes
        fine = self.known if self.habits.times_long_means else self.known - self.outline.where(Flag.COARSE)
        uses = (across_dropouts(self.on, self.known, 1) | self.cycling) - (self.known - fine)
        late = self.outline.where(Flag.LONG)
        if minutes * 60 <= LONGEST_HABIT_S:
            # An admin's limit is on a run seen without a break. A learned one was measured across brief dropouts.
            timed = (uses if learned else self.cycling & uses) - long_dropouts(fine)
            timed = timed[timed.lengths_s > round(minutes * 60)]
            late |= Spans(timed.start + round(minutes * 60), timed.end)
        # A dropout restarts the rules' clock, but a run that was already too long still is.
        late |= Spans.of(zip(late.start, uses.end[np.searchsorted(uses.start, late.start, "right") - 1], strict=True))
        least_wh = LEAST_COOLING_WH if self.profile.cools else LEAST_OVERRUN_WH
        need_wh = least_wh if learned and not self.profile.hot else 0
        for held in self._lasting(late & fine, OVERLOAD_S):
            plain = Cause.LONG_COOLING if self.profile.cools else Cause.LONG_RUN
            cause = Cause.LONG_CYCLING if self._cycles(held) else plain
            found = self._episode(held, OVERLOAD_S, "overrun", cause, minutes, urgent=self.profile.hot, need_wh=need_wh)
            yield from (replace(episode, past_admins_limit=not learned) for episode in found)

    def stops(self) -> Iterator[Episode]:
        minutes = self.habits.max_rest_minutes
        if not self.profile.cools or minutes is None:
            return
        cooling = self.on[self.on.lengths_s >= SHORTEST_COOLING_S]
        resting, need_s = self.known - cooling, round(minutes * 60)
        for held in self._lasting(resting, need_s, pause_s=1):
            # A longer dropout could hide a whole run, so it cannot count towards the limit.
            seen = held.bridged(PAUSE_S)
            proven = seen.start[covered_s(seen, held) >= need_s]
            if len(proven):
                since = held[held.start >= proven[0]]
                yield from self._episode(since, need_s, "stopped", Cause.NO_COOLING, minutes, urgent=True)

    def _cycles(self, held: Spans) -> bool:
        return bool(len(held & self.cycling))

    def _evident_at(self, held: Spans, due: int) -> int:
        """A rest proves to be a thermostat's only once enough bursts have followed."""
        rests = ((held & self.cycling) - self.on).start
        if not len(rests) or rests[0] >= due:
            return due
        run_start = self.cycling.start[np.searchsorted(self.cycling.start, rests[0], "right") - 1]
        enough = np.searchsorted(self.on.start, run_start) + self.bursts - 1
        burst = min(max(int(enough), int(np.searchsorted(self.on.end, due))), len(self.on) - 1)
        return max(due, int(self.on.start[burst]) + 1)

    def _lasting(
        self, condition: Spans, need_s: int, pause_s: int = PAUSE_S, rests: Spans | None = None
    ) -> Iterator[Spans]:
        """The seconds of a condition, for each episode of it that has enough."""
        groups = across_dropouts(condition, self.known - rests if rests else self.known, pause_s)
        for start, end in groups[covered_s(groups, condition) >= need_s]:
            yield condition[(condition.start >= start) & (condition.start < end)]

    def _episode(
        self,
        held: Spans,
        need_s: int,
        kind: str,
        cause: Cause,
        limit: float | None,
        *,
        urgent: bool = False,
        need_wh: float = 0,
    ) -> Iterator[Episode]:
        """The episode, unless it rests on filled seconds or used less than `need_wh`."""
        start, end = int(held.start[0]), int(held.end[-1])
        first, last = np.searchsorted(self.edges, start, "right") - 1, np.searchsorted(self.edges, end)
        edges = np.unique(np.concatenate((self.edges[first : last + 1].clip(start, end), held.start, held.end)))
        inside = held.contain(edges[:-1])
        at, lengths_s = edges[:-1][inside], np.diff(edges)[inside]
        stretches = self.outline.stretches[np.searchsorted(self.edges, at, "right") - 1]
        shares = lengths_s / stretches["length_s"]

        def reached(amounts: NDArray[np.number], goal: float) -> int | None:
            """When the amounts, each spread over its piece, come to the goal."""
            total = np.cumsum(amounts)
            piece = np.searchsorted(total, goal)
            if piece == len(total):
                return None
            return int(at[piece] + lengths_s[piece] - (total[piece] - goal) * lengths_s[piece] // amounts[piece])

        used_wh = shares * stretches["energy_wh"]
        lasted, measured = reached(lengths_s, need_s), reached(lengths_s - shares * stretches["filled_s"], MEASURED_S)
        mattered = reached(used_wh, need_wh) if need_wh else start
        if lasted is None or measured is None or mattered is None:
            return
        pause_s = SHORTEST_COOLING_S if cause is Cause.NO_COOLING else PAUSE_S
        if cause in (Cause.LEFT_CYCLING, Cause.LONG_CYCLING) or (self.habits.cycling and kind != "overload"):
            pause_s = max(pause_s, self.rest_s)
        if cause is Cause.HIGH_POWER:
            pause_s = int(covered_s(between(held), self.known).max(initial=pause_s))
        paused, off_since = self._after(end, pause_s)
        yield Episode(
            kind=kind,
            cause=cause.value,
            start=start,
            end=end,
            due=self._evident_at(held, max(lasted, measured, mattered)),
            duration_s=int(lengths_s.sum()),
            peak_w=float(np.fmax.reduce(stretches["peak_w"])),
            energy_wh=float(used_wh.sum()),
            limit=limit,
            urgent=urgent,
            pause_s=pause_s,
            paused=paused,
            off_since=off_since,
        )

    def _after(self, end: int, pause_s: int) -> tuple[bool, int | None]:
        """Whether any reading follows an episode within its pause, and since when those show the appliance off."""
        last = np.searchsorted(self.known.start, end + pause_s) - 1
        seen_until = min(int(self.known.end[last]), end + pause_s)
        if seen_until <= end:
            return False, None
        run = np.searchsorted(self.on.start, seen_until) - 1
        on_until = max(int(self.on.end[run]), end) if run >= 0 else end
        return True, on_until if on_until < seen_until else None
