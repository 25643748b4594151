"""How an appliance usually runs, and what counts as one run of it. Learning and episodes share these terms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.detection.profiles import Profile
from energy.series.spans import DAY_S, Spans

PAUSE_S = 300
LONGEST_DROPOUT_S = 2 * 3600  # an episode outlives this much silence
BRIEF_DROPOUT_S = 600  # a run's clock keeps going through this much
LONGEST_HABIT_S = 3 * DAY_S // 2
SHORTEST_COOLING_S = 60  # less is a compressor that fails to start
THERMOSTAT_BURSTS = 4  # fewer could be separate uses
UNLUCKY_READINGS = 32  # in a row, which can all fall between a thermostat's brief bursts


@dataclass(frozen=True)
class Habits:
    """Only what episodes need, since any change here has history judged again."""

    cycling: bool = False  # a thermostat has been seen switching it
    always_on: bool = False
    # These two repeat the learned limits, which tells them from an admin's: those are applied to the letter.
    active_max_w: float | None = None
    max_run_minutes: float | None = None
    max_rest_minutes: float | None = None  # a fridge or freezer that rests for longer has stopped
    surge_s: int = 0  # how long a slow meter makes a second's inrush seem to last
    from_means: bool = False  # there were only means over intervals to learn from
    times_long_means: bool = False  # the longest run was learned from coarse means, and allows for their blur


def longest_rest_s(profile: Profile, habits: Habits) -> int:
    """That leaves a thermostat's run unbroken. It seems longer to a meter that is slower than the bursts."""
    unseen_s = UNLUCKY_READINGS * habits.surge_s if profile.brief_bursts and not habits.from_means else 0
    return profile.thermostat_rest_s + unseen_s


def between(spans: Spans) -> Spans:
    return Spans(spans.end[:-1], spans.start[1:])


def joined(spans: Spans, across: NDArray[np.bool_]) -> Spans:
    """Joined across the chosen pauses, of which there is one fewer than spans."""
    if not len(spans):
        return spans
    return Spans(spans.start[np.append(True, ~across)], spans.end[np.append(~across, True)])


def covered_s(periods: Spans, by: Spans) -> NDArray[np.int64]:
    """How many seconds of each period lie within `by`."""
    if not len(by):
        return np.zeros(len(periods), np.int64)
    total = np.cumsum(by.lengths_s)
    edges, running = np.column_stack((by.start, by.end)), np.column_stack((total - by.lengths_s, total))
    before, until = np.interp([periods.start, periods.end], edges.ravel(), running.ravel())
    return np.asarray(np.rint(until - before), np.int64)


def across_dropouts(spans: Spans, known: Spans, pause_s: int) -> Spans:
    """Joined where less than `pause_s` was seen to lie between: a dropout is no evidence that something ended."""
    pauses = between(spans)
    return joined(spans, (covered_s(pauses, known) < pause_s) & (pauses.lengths_s <= LONGEST_DROPOUT_S))


def long_dropouts(known: Spans) -> Spans:
    """The gaps in which a run could have ended and another begun."""
    gaps = between(known)
    return gaps[gaps.lengths_s > BRIEF_DROPOUT_S]


def thermostat_runs(on: Spans, known: Spans, rest_s: int, bursts: int) -> Spans:
    """The runs of at least this many bursts, with their rests."""
    chains = across_dropouts(on, known, rest_s)
    return chains[np.searchsorted(on.start, chains.end) - np.searchsorted(on.start, chains.start) >= bursts]
