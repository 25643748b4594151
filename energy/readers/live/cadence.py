"""How a live sender reports, and so how long its readings count for and when its quiet is a fault.

A sender on a clock is timed as a file of its readings would be. One that reports changes is judged by its own habit,
apart for work and for rest: a resting plug may say nothing for weeks, but a working one must not count for ever.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from energy.readers.readings import Form, Timing
from energy.readers.timing import CHANGE_ONLY, MISSED_REPORTS, SHORTEST_LIMIT_S, infer_timing

HOUR_S = 3600
FOREVER_S = CHANGE_ONLY.hold_s
LONGEST_STEADY_S = 12 * HOUR_S  # a working plug that is quiet for longer, and then returns, was away
DEFAULT_HOLD_S = HOUR_S  # how long a working plug's last reading counts for while its habit is unknown
SHORTEST_SILENCE_S = 300
ENOUGH_GAPS = 10
_MOST_REST_W = 1e9  # JSON has no infinity
# Limits are rounded up to these, so that a few more readings seldom change them.
_ROUND_LIMITS_S = (1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 900, 1800, *(HOUR_S * h for h in (1, 2, 3, 6, 12)))


@dataclass(frozen=True)
class Habit:
    timing: Timing
    silence_s: int | None  # quiet for this long is a fault; None where quiet proves nothing


_UNTIL_THE_NEXT = Habit(Timing(Form.CHANGES, 1, FOREVER_S, FOREVER_S), None)


@dataclass(frozen=True)
class Cadence:
    working: Habit
    resting: Habit
    rest_w: float  # the most that counts as rest
    fluctuates: bool = False  # it reports on a clock, and while it works its value seldom repeats

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Cadence":
        def habit(timing: dict[str, Any], silence_s: int | None) -> Habit:
            return Habit(Timing(Form(timing["form"]), timing["step_s"], timing["hold_s"], timing["tail_s"]), silence_s)

        return cls(habit(**stored["working"]), habit(**stored["resting"]), stored["rest_w"], stored["fluctuates"])

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def reach_s(self) -> int:
        """The longest that any of its readings can count for."""
        return max(max(habit.timing.hold_s, habit.timing.tail_s) for habit in (self.working, self.resting))

    def after(self, value: float) -> Habit:
        return self.working if abs(value) > self.rest_w else self.resting

    def parts(self, values: NDArray[np.float32]) -> list[tuple[Timing, slice | NDArray[np.bool_]]]:
        """Each timing that these values need, with the values that it is for."""
        if self.working.timing == self.resting.timing:
            return [(self.working.timing, slice(None))]
        works = np.abs(values) > self.rest_w
        return [(habit.timing, rows) for habit, rows in ((self.working, works), (self.resting, ~works)) if rows.any()]


def cadence_of(at_ms: NDArray[np.int64], values: NDArray[np.float32], *, on_change: bool, rest_w: float) -> Cadence:
    """Infer how a sender reports, from rising stamps. For a presence sensor, `rest_w` is infinite."""
    gaps_ms, repeats = np.diff(at_ms), values[1:] == values[:-1]
    works = np.abs(values[:-1]) > rest_w
    rest_w = min(rest_w, _MOST_REST_W)
    timing = infer_timing(at_ms, values)
    if timing != CHANGE_ONLY and (not on_change or _on_a_clock(timing, gaps_ms, repeats)):
        silence_s = max(SHORTEST_SILENCE_S, MISSED_REPORTS * timing.hold_s) if len(gaps_ms) >= ENOUGH_GAPS else None
        fluctuates = timing.form is Form.SAMPLES and works.sum() >= 100 and repeats[works].mean() < 0.5
        return Cadence(Habit(timing, silence_s), Habit(timing, silence_s), rest_w, bool(fluctuates))
    gaps_s = gaps_ms / 1000
    resting = _heartbeat(gaps_s[~works & repeats]) or _UNTIL_THE_NEXT
    return Cadence(_heartbeat(gaps_s[works & repeats]) or _while_working(gaps_s[works]), resting, rest_w)


def held_cadence(rest_w: float) -> Cadence:
    """That of a hub which says when a value becomes unknown, so that no quiet is too long."""
    return Cadence(_UNTIL_THE_NEXT, _UNTIL_THE_NEXT, min(rest_w, _MOST_REST_W))


def _on_a_clock(timing: Timing, gaps_ms: NDArray[np.int64], repeats: NDArray[np.bool_]) -> bool:
    """Whether a sender that might report changes alone evidently does not."""
    if timing.form is not Form.SAMPLES or not len(gaps_ms):
        return False
    if timing.step_s == 1:
        # A value that never repeats may be steady through a long pause, and a file's short ones are filled anyway.
        unbroken = len(gaps_ms) >= 3 and gaps_ms.max() <= 1000 * SHORTEST_LIMIT_S
        return bool(repeats.mean() > 0.05 or (not (gaps_ms % 1000).any() and (repeats.any() or unbroken)))
    if (gaps_ms % gaps_ms.min()).any() or len(gaps_ms) < 2:
        return False
    frequent = timing.step_s <= SHORTEST_LIMIT_S
    if repeats.mean() > 0.05:
        return len(gaps_ms) >= ENOUGH_GAPS
    return bool(frequent and len(gaps_ms) >= ENOUGH_GAPS and (gaps_ms == gaps_ms[0]).all())


def _heartbeat(repeat_gaps_s: NDArray[np.float64]) -> Habit | None:
    """The habit of a sender that repeats an unchanged value at a steady pace, and so is gone when it stops."""
    if len(repeat_gaps_s) < ENOUGH_GAPS:
        return None
    usual_s, slow_s = np.quantile(repeat_gaps_s, [0.5, 0.95], method="lower")
    if slow_s > 1.5 * usual_s:
        return None
    limit_s = max(SHORTEST_LIMIT_S, _rounded_up(0.9 * MISSED_REPORTS * usual_s))
    hold_s = max(limit_s, min(_rounded_up(0.9 * MISSED_REPORTS * _longest_habitual(repeat_gaps_s)), DEFAULT_HOLD_S))
    return Habit(Timing(Form.CHANGES, 1, hold_s, limit_s), max(SHORTEST_SILENCE_S, hold_s))


def _while_working(gaps_s: NDArray[np.float64]) -> Habit:
    steady_s = gaps_s[gaps_s <= LONGEST_STEADY_S]
    if len(steady_s) < 2 * ENOUGH_GAPS:
        tail_s = _rounded_up(max(DEFAULT_HOLD_S, 1.5 * steady_s.max(initial=0)))
        return Habit(Timing(Form.CHANGES, 1, LONGEST_STEADY_S, min(tail_s, LONGEST_STEADY_S)), None)
    tail_s = min(_rounded_up(max(SHORTEST_SILENCE_S, MISSED_REPORTS * _longest_habitual(steady_s))), LONGEST_STEADY_S)
    hold_s = min(max(DEFAULT_HOLD_S, MISSED_REPORTS * tail_s), LONGEST_STEADY_S)
    return Habit(Timing(Form.CHANGES, 1, hold_s, tail_s), hold_s)


def _longest_habitual(gaps_s: NDArray[np.float64]) -> float:
    """The third longest pause, as the two longest may have been outages."""
    return float(np.partition(gaps_s, -3)[-3])


def _rounded_up(seconds: float) -> int:
    return next((limit for limit in _ROUND_LIMITS_S if limit >= seconds), int(seconds))
