"""Finding lasting rises in what a job takes. Each day is judged only from itself and the days before it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from energy.detection.drift.measures import Job, Measures
from energy.detection.profiles import PROFILES
from households.kinds import Kind

LEAST_YEARLY_WH = 10_000
_RISE = 1.15  # of the median, whatever other evidence there is
_BACK = 1.1  # of the usual level; below it a rise is over
_SETTLING_DAYS = 42  # a rise that goes on for this long after its alert is still the same one
_WORKING_RISE = 1.15
_LEAST_STANDBY_CEILING_W = 25
_SEASONS_SHARE = 0.5  # of a rise; if the other fridges or last year show as much, it is the season
_FEWEST_COMPARED = 4
_YEAR_AGO_DAYS = 351, 365, 379  # a season may come two weeks earlier or later than last year

# For each number of days by which the reference lies further back, how far above it the latest days must lie.
# The allowance grows as a season's effect does, and shrinks again where the season is the same.
_SEASONAL = {0: 1.12, 14: 1.2, 42: 1.4, 70: 1.55, 154: 1.8, 345: 1.25}
_ALL_YEAR = dict.fromkeys(_SEASONAL, 1.2)


@dataclass(frozen=True)
class Rule:
    recent_days: int
    fewest_recent: int
    reference_days: int  # long enough that a holiday does not become what is usual
    fewest_reference: int
    allowances: dict[int, float]
    most_recent_days: int = 0  # how far the latest days reach back for a job that is seldom done


RULES = {
    Job.COOLING: Rule(12, 8, 35, 10, _SEASONAL),
    Job.PROGRAMME: Rule(14, 4, 56, 6, _SEASONAL, most_recent_days=35),
    Job.STANDBY: Rule(12, 8, 56, 10, _ALL_YEAR),
}
FEWEST_DAYS = RULES[Job.COOLING].recent_days + RULES[Job.COOLING].fewest_reference
LOOK_BACK_DAYS = max(_SEASONAL) + max(r.reference_days + max(r.recent_days, r.most_recent_days) for r in RULES.values())


@dataclass(frozen=True)
class Rise:
    """Its times are UTC days, counted from 1970."""

    job: Job
    first_day: int
    last_day: int
    found_day: int
    usual: float  # the level before it
    level: float = 0  # in its last weeks
    excess_wh: float = 0
    over_day: int | None = None  # when it was seen to be over


def may_have_risen(measures: Measures, kind: Kind, first_day: int, last_day: int) -> bool:
    """Tell whether any of these days could begin an alert. That takes only the `LOOK_BACK_DAYS` before them."""
    history = _History(measures, kind)
    return any(history.rise_on(day, -math.inf) for day in set(history.day) if first_day <= day <= last_day)


def find_rises(measures: Measures, kind: Kind, last_day: int, others: Sequence[Measures] = ()) -> list[Rise]:
    """Find the rises that the days up to `last_day` show, oldest first. `others` are the home's other fridges."""
    history, rises = _History(measures, kind, others), []
    current: Rise | None = None
    for day in sorted({day for day in history.day if day <= last_day}):
        if current and history.is_back(current, day):
            rises.append(replace(current, last_day=history.last_high_day(current, day), over_day=day))
            current = None
            continue
        earlier = current or (rises[-1] if rises else None)
        # What was usual before the last rise has been accounted for.
        since = earlier.first_day - RULES[measures.job].reference_days if earlier else -math.inf
        found = history.rise_on(day, current.found_day + _SETTLING_DAYS if current else since)
        if found and current:
            rises.append(replace(current, last_day=found.first_day - 1))
        elif found and earlier and found.first_day <= earlier.last_day + RULES[measures.job].recent_days:
            found = replace(rises.pop(), over_day=None)  # it had only dipped
        current = found or current
    rises += [replace(current, last_day=last_day)] if current else []
    return [history.measured(rise) for rise in rises]


class _History:
    """Holds plain lists, as numpy is slower on a dozen values."""

    def __init__(self, measures: Measures, kind: Kind, others: Sequence[Measures] = ()) -> None:
        self.job, self.rule, self.standby_w = measures.job, RULES[measures.job], PROFILES[kind].standby_w
        self.day: list[int] = measures.day.tolist()
        self.level: list[float] = measures.level.tolist()
        self.working_w: list[float] = measures.working_w.tolist()
        self.others = [_History(each, kind) for each in others]

    def rise_on(self, day: int, not_before: float) -> Rise | None:
        """Compare the latest days with each earlier period, the nearest first."""
        rule, recent_days = self.rule, self._recent_days(day)
        recent = self._days(day, recent_days)
        if len(levels := self.level[recent]) < rule.fewest_recent:
            return None
        for lag, allowance in rule.allowances.items():
            until = day - recent_days - lag
            before = self._days(until, min(rule.reference_days, until - not_before))
            if len(earlier := self.level[before]) < rule.fewest_reference:
                continue
            usual = median(earlier)
            if median(levels) < _RISE * usual or not self._matters(levels, usual, recent_days):
                continue
            if self._works_harder(recent, before) or (
                _clears(levels, earlier, allowance) and not self._is_season(recent, before)
            ):
                first = self._first_high(before.start + rule.fewest_reference // 2, recent, usual)
                return Rise(self.job, self.day[first], day, day, usual)
        return None

    def is_back(self, rise: Rise, day: int) -> bool:
        levels = self.level[self._days(day, self._recent_days(day))]
        return len(levels) >= self.rule.fewest_recent and median(levels) <= self._back(rise)

    def last_high_day(self, rise: Rise, day: int) -> int:
        since = self._days(day, day - rise.first_day + 1)
        above = np.sign(np.array(self.level[since]) - self._back(rise))
        return self.day[since.start + int(np.argmax(np.cumsum(above)))]

    def measured(self, rise: Rise) -> Rise:
        days = rise.last_day + 1 - rise.first_day
        levels = self.level[self._days(rise.last_day, days)]
        latest = levels[-max(2 * self.rule.fewest_recent, self.rule.recent_days) :]
        if self.job is Job.PROGRAMME:
            excess_wh = (median(levels) - rise.usual) * len(levels)
        else:
            excess_wh = (sum(levels) / len(levels) - rise.usual) * 24 * days
        return replace(rise, level=median(latest), excess_wh=max(excess_wh, 0))

    def _recent_days(self, day: int) -> int:
        """Count the latest days that are judged together: enough to hold a few runs of a machine used once a week."""
        oldest = self.day[max(bisect_right(self.day, day) - self.rule.fewest_recent, 0)]
        return max(self.rule.recent_days, min(day + 1 - oldest, self.rule.most_recent_days))

    def _days(self, last: int, count: float) -> slice:
        return slice(bisect_right(self.day, last - count), bisect_right(self.day, last))

    def _back(self, rise: Rise) -> float:
        """Give the level at which a rise is over. Half a watt is within a plug's noise."""
        return max(_BACK * rise.usual, rise.usual + 0.5)

    def _matters(self, levels: list[float], usual: float, days: int) -> bool:
        level = median(levels)
        if self.job is Job.STANDBY and level > max(3 * usual, 2 * self.standby_w, _LEAST_STANDBY_CEILING_W):
            return False  # it was left on, which other alerts are for
        daily_wh = (level - usual) * (len(levels) / days if self.job is Job.PROGRAMME else 24)
        return 365 * daily_wh >= LEAST_YEARLY_WH

    def _is_season(self, recent: slice, before: slice) -> bool:
        """Tell whether the home's other fridges rose too, or this appliance did in the same weeks of last year."""
        if self.job is Job.STANDBY:
            return False
        usual, rises = median(self.level[before]), []
        then, now = ((self.day[each.start], self.day[each.stop - 1]) for each in (before, recent))
        levels = [(other._median(*then), other._median(*now)) for other in self.others]
        if shares := [later / earlier for earlier, later in levels if earlier and later]:
            rises.append(median(shares))
        for ago in _YEAR_AGO_DAYS:
            if later := self._median(*now, ago):
                rises.append(later / (self._median(*then, ago) or usual))
        return max(rises, default=1) - 1 >= _SEASONS_SHARE * (median(self.level[recent]) / usual - 1)

    def _median(self, first: int, last: int, ago: int = 0) -> float | None:
        levels = self.level[self._days(last - ago, last + 1 - first)]
        return median(levels) if len(levels) >= _FEWEST_COMPARED else None

    def _works_harder(self, recent: slice, before: slice) -> bool:
        now, earlier = ([w for w in self.working_w[days] if not math.isnan(w)] for days in (recent, before))
        enough = len(now) >= self.rule.fewest_recent and len(earlier) >= self.rule.fewest_reference
        return enough and _clears(now, earlier, _WORKING_RISE)

    def _first_high(self, earliest: int, recent: slice, usual: float) -> int:
        """Find the entry from which the levels are most clearly raised."""
        level = median(self.level[recent])
        margin = min(level - usual, max(0.3 * usual, (level - usual) / 3)) / 2
        above = np.clip(np.array(self.level[earliest : recent.stop]) - usual - margin, -margin, margin)
        return recent.stop - 1 - int(np.argmax(np.cumsum(above[::-1])))


def _clears(recent: list[float], earlier: list[float], allowance: float) -> bool:
    """Tell whether the lower of the latest values lie this far above the higher of the earlier ones."""
    return _quantile(recent, 0.25) >= allowance * _quantile(earlier, 0.75)


def _quantile(values: list[float], share: float) -> float:
    ordered, place = sorted(values), share * (len(values) - 1)
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return low + (high - low) * (place % 1)
