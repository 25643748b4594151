"""What numbers show in any language: how one series runs through the day, and how several relate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from energy.readers.options import Number

Floats = NDArray[np.floating[Any]]
HOUR_S, DAY_S = 3600, 86400
FEWEST_ROWS = 8  # for an agreement between series to be more than chance
LEAST_HOME_W = 80  # on average
_LEAST_STANDBY_W = 40
_COMPARED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Curve:
    """A series of any kind of number, seen as mean power between any two times."""

    at_ms: NDArray[np.int64]
    values: Floats
    number: Number
    scale: float  # to watts or watt-hours
    holds: bool  # each value holds until the next, however long that is

    @cached_property
    def step_s(self) -> float:
        return max(float(np.median(np.diff(self.at_ms[:_COMPARED_ROWS]))) / 1000, 0.001)

    @cached_property
    def edges_s(self) -> Floats:
        at_s = self.at_ms / 1000
        return at_s if self.number is Number.COUNTER else np.append(at_s, at_s[-1] + self.step_s)

    @property
    def span_s(self) -> float:
        return float(self.edges_s[-1] - self.edges_s[0])

    @cached_property
    def mean_w(self) -> float:
        joules, known_s = self._running
        return float(joules[-1] / known_s[-1]) if known_s[-1] else 0.0

    @cached_property
    def sample_w(self) -> Floats:
        """Mean power over evenly spread stretches of the series' own step."""
        starts = np.linspace(self.edges_s[0], self.edges_s[-1] - self.step_s, min(len(self.values), _COMPARED_ROWS))
        found = self.watts(starts, starts + self.step_s) if self.holds else together([self])[:, 0]
        return found[~np.isnan(found)] if not np.isnan(found).all() else np.zeros(1)

    @cached_property
    def by_hour_w(self) -> Floats:
        """A row for each day and a column for each hour, in UTC."""
        first = self.edges_s[0] // DAY_S * DAY_S
        starts = first + HOUR_S * np.arange(24 * min((self.edges_s[-1] - first) // DAY_S + 1, 400))
        return self.watts(starts, starts + HOUR_S).reshape(-1, 24)

    def watts(self, starts_s: Floats, ends_s: Floats) -> Floats:
        """NaN where less than half of the time is known."""
        joules, known_s = (
            np.interp(ends_s, self.edges_s, each) - np.interp(starts_s, self.edges_s, each) for each in self._running
        )
        return np.where(2 * known_s > ends_s - starts_s, joules / np.maximum(known_s, 1e-9), np.nan)

    @cached_property
    def _running(self) -> tuple[Floats, Floats]:
        joules, known_s = np.zeros((2, len(self.edges_s)))  # filled in place, as a fast meter has millions of rows
        gained, lengths = joules[1:], np.subtract(self.edges_s[1:], self.edges_s[:-1], out=known_s[1:])
        if self.number is Number.COUNTER:
            rises = np.diff(self.values)
            sound = (rises >= 0) & np.append(True, rises[:-1] >= 0)  # what follows a fall may be a return from it
            np.multiply(rises, 3600.0, out=gained)
        else:
            sound = ~np.isnan(self.values) & (self.holds | (lengths <= max(3 * self.step_s, 60)))
            np.multiply(self.values, 3600.0 if self.number is Number.ENERGY else lengths, out=gained)
        unsound = np.flatnonzero(~sound)
        gained[unsound] = lengths[unsound] = 0
        joules.cumsum(out=joules)
        joules *= self.scale
        return joules, known_s.cumsum(out=known_s)


def together(curves: Sequence[Curve]) -> Floats:
    """Mean watts over some intervals of the coarsest curve: a column for each curve."""
    edges = max(curves, key=lambda curve: curve.step_s).edges_s
    places = np.unique(np.linspace(0, len(edges) - 2, _COMPARED_ROWS).astype(np.intp))
    return np.column_stack([curve.watts(edges[places], edges[places + 1]) for curve in curves])


def known_together(curves: Sequence[Curve]) -> Floats:
    rows = together(curves)
    return rows[~np.isnan(rows).any(axis=1)]


def mean_ratio(parts: Sequence[Curve], whole: Sequence[Curve]) -> float:
    """The energy of some curves over that of others, regardless of sign, for the time that both cover."""
    start = max(min(curve.edges_s[0] for curve in side) for side in (parts, whole))
    end = min(max(curve.edges_s[-1] for curve in side) for side in (parts, whole))
    if end <= start:
        return np.nan
    first, second = (
        abs(sum(np.diff(np.interp([start, end], each.edges_s, each._running[0]))[0] for each in side))
        for side in (parts, whole)
    )
    return float(first / second) if second else np.inf if first else 1.0


def agree(first: Floats, second: Floats, within: float = 0.02) -> bool:
    """Whether two varying rows of watts are the same but for rounding."""
    if len(first) < FEWEST_ROWS or np.ptp(first) <= 2 * within * np.abs(first).mean():
        return False
    return bool(np.abs(first - second).sum() <= within * np.abs(first).sum())


def addends(whole: Curve, others: Sequence[Curve]) -> list[int]:
    """The places of two or more curves that add up to the whole, if there are any."""
    rows = together([whole, *others])
    rows = np.nan_to_num(rows[~np.isnan(rows[:, 0])])
    if len(others) < 2 or len(rows) < max(FEWEST_ROWS, len(others) + 2):
        return []
    places = np.flatnonzero(np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0] > 0.4)
    # Loads that keep one timetable can add up to a third by chance.
    distinct = len(places) > 1 and np.linalg.matrix_rank(rows[:, 1 + places], rtol=1e-3) > 1
    if not (distinct and agree(rows[:, 0], rows[:, 1 + places].sum(axis=1))):
        return []
    # Two like loads agree within rounding too, and any small third would then pass for an addend.
    misfit = np.abs(rows[:, 0] - rows[:, 1 + places].sum(axis=1)).sum()
    return places.tolist() if 4 * misfit < np.sort(np.abs(rows[:, 1 + places]).sum(axis=0))[-2] else []


def counts(counter: Curve, curve: Curve) -> bool:
    """Whether a counter is the running sum of a curve, in either's unit, be it read before or after each row."""
    read_after = replace(counter, at_ms=counter.at_ms + round(1000 * max(counter.step_s, curve.step_s)))
    pairs = (known_together([each, curve]).T for each in (counter, read_after))
    return any(agree(first * scale, second, 0.05) for first, second in pairs for scale in (1, 1000, 0.001))


def contains(circuit: Curve, plug: Curve) -> bool:
    """Whether a circuit is never below a plug, and steps up and down with it."""
    outer, inner = known_together([circuit, plug]).T
    steps = np.diff(inner)
    if len(inner) < FEWEST_ROWS or not steps.any() or np.mean(inner > 1.1 * outer + 5) > 0.02:
        return False
    return bool(0.7 < steps @ np.diff(outer) / (steps @ steps) < 1.3)


def take_turns(curves: Sequence[Curve]) -> bool:
    """Whether one of the curves is running at nearly every time, and hardly ever two."""
    running = np.nan_to_num(together(curves)) != 0
    return len(running) >= FEWEST_ROWS and bool(running.any(axis=0).all() and np.mean(running.sum(axis=1) == 1) > 0.9)


def gives_way(curve: Curve, to: Curve) -> bool | None:
    """Whether a curve falls to nothing while another is high, as import does and a home's own use does not.

    None where the rows are too long or too few to show it.
    """
    own, other = np.abs(known_together([curve, to])).T
    if (
        max(curve.step_s, to.step_s) > HOUR_S
        or np.count_nonzero(other) < 4
        or np.count_nonzero(other == other.min()) < 2
    ):
        return None
    while_high = np.median(own[other >= np.quantile(other[other > 0], 0.6)])
    while_low = np.median(own[other <= np.quantile(other, 0.25)])
    return True if while_high < 0.15 * while_low else False if while_high > 0.5 * while_low else None


def rests_at_night(curve: Curve, utc_offset_s: int | None) -> bool:
    """Whether a curve is zero for some hours of every night, and at its highest in the middle of the day."""
    if curve.step_s > HOUR_S or curve.span_s < 20 * HOUR_S:
        return False
    day = _usual_day(curve)
    lit = np.flatnonzero(day > 0.02 * day.max())
    if not 4 <= len(lit) <= 19:
        return False
    noon_h = np.angle(day @ np.exp(2j * np.pi * (np.arange(24) + 0.5) / 24)) * 12 / np.pi
    return utc_offset_s is None or bool(10 <= (noon_h + utc_offset_s / HOUR_S) % 24 <= 15.5)


def idle_share_by_night(curve: Curve, utc_offset_s: int) -> float:
    """The share of the small hours' rows that are zero. A few rows of them will do."""
    night_w = _small_hours_w(curve, utc_offset_s)
    return float(np.mean(night_w == 0)) if len(night_w) else 0


def rounds_standby_to_zero(curve: Curve, utc_offset_s: int) -> bool:
    """Whether the nights are a home's standby in tenths of a kWh or in whole ones: zero or one of them, by turns."""
    night_w = _small_hours_w(curve, utc_offset_s)
    if not (night_w.any() and (night_w == 0).any()):
        return False
    night_wh = np.round(night_w[night_w != 0] * curve.step_s / HOUR_S)
    rounded = any(np.median(night_wh) == unit_wh and not (night_wh % unit_wh).any() for unit_wh in (100, 1000))
    return rounded and bool(night_w.mean() >= _LEAST_STANDBY_W)


def _small_hours_w(curve: Curve, utc_offset_s: int) -> Floats:
    """The rows from 23:00 to 04:00. A day of nothing but zeros is left out, as the supply or its meter was off."""
    if curve.step_s > HOUR_S:
        return np.empty(0)
    watts = curve.watts(curve.edges_s[:-1], curve.edges_s[1:])
    day, past_s = np.divmod(curve.edges_s[:-1] + utc_offset_s, DAY_S)
    in_use = np.isin(day, np.unique(day[np.abs(watts) > 0]))
    return watts[((past_s + HOUR_S) % DAY_S < 5 * HOUR_S) & in_use & ~np.isnan(watts)]


def is_busy_at_night(curve: Curve) -> bool:
    """Whether a curve keeps up a good share of its power through the six quietest hours of the day."""
    if curve.step_s > HOUR_S or curve.span_s < DAY_S:
        return False
    day = _usual_day(curve)
    return bool(np.sort(day)[:6].mean() > 0.1 * day.mean())


def follows_the_sun(curve: Curve, utc_offset_s: int | None) -> bool:
    """Whether a curve also rises and falls in an arch, which a load that is switched on for the day does not."""
    if not rests_at_night(curve, utc_offset_s):
        return False
    day = _usual_day(curve)
    day = np.roll(day, 12 - int(day.argmax()))
    lit = np.flatnonzero(day > 0.02 * day.max())
    arch = day[lit[0] : lit[-1] + 1]
    if len(arch) < 6 or max(arch[0], arch[-1]) > 0.45 * arch.max():
        return False
    watts = np.abs(curve.sample_w)
    between = np.mean(watts[watts > 0.02 * watts.max()] < 0.6 * watts.max()) if watts.any() else 0
    sine = np.sin(np.pi * (np.arange(len(arch)) + 0.5) / len(arch))
    return bool(np.corrcoef(arch, sine)[0, 1] > 0.9 and between > 0.25 and np.mean(arch > 0.9 * arch.max()) < 0.45)


def runs_like_a_home(curve: Curve, *, strictly: bool = False) -> bool:
    """Whether a curve averages what a household draws, and seldom stops. Strictly, it must also vary."""
    if curve.span_s < 12 * HOUR_S or len(curve.values) < 5:
        return False
    watts = np.abs(curve.sample_w)
    least_w, busy = (120, 0.9) if strictly else (LEAST_HOME_W, 0.5)
    varies = np.ptp(watts) > (0.5 if strictly and curve.step_s <= HOUR_S else 0.1) * watts.mean()
    return bool(least_w <= watts.mean() and np.mean(watts > 0.03 * watts.mean()) >= busy and varies)


def _usual_day(curve: Curve) -> Floats:
    """An inverter writes no rows at night, so an hour that is never known counts as zero here."""
    hours = np.abs(curve.by_hour_w)
    return np.nansum(hours, axis=0) / np.maximum((~np.isnan(hours)).sum(axis=0), 1)
