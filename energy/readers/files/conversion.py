"""A series of any kind of number becomes readings in watts, or of presence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from energy.readers.files.account import Account
from energy.readers.files.counters import counted, rises_and_falls
from energy.readers.files.intervals import Seconds, closed, hourly_means, lengths_s, means, month_from, steady_runs
from energy.readers.files.layout import Layout
from energy.readers.files.series import Series
from energy.readers.options import UNITS, Number
from energy.readers.readings import MOST_POWER_W, Form, Origin, Readings, Timing, Values
from energy.readers.timing import CHANGE_ONLY, infer_timing
from households.refusal import Question, Refusal

ABSURD = f"more than {MOST_POWER_W // 1000} kW, which no home draws"
_MOST_STRETCHES = 20
_LONGEST_COUNTER_GAP_S = 100 * 86400  # between two files, for the energy in it to be counted


@dataclass(frozen=True)
class Conversion:
    origin: Origin
    number: Number
    layout: Layout
    account: Account
    zone: str | None

    def readings(self, series: Series, last_ms: int) -> Iterator[Readings]:
        """For an ordered series in watts or watt-hours. `last_ms` is the latest stamp of any column."""
        if self.number is Number.COUNTER:
            yield from self._of_counter(series.known().ordered(1000))
        elif series.end_ms is not None or self.number in (Number.ENERGY, Number.MEAN) or self.layout.stamp == "end":
            yield from self._of_intervals(series.ordered(1000))
        elif self.layout.timing is CHANGE_ONLY:
            yield from self._of_changes(series, last_ms)
        else:
            yield from self._of_samples(series)

    def _of_samples(self, series: Series) -> Iterator[Readings]:
        values, at_ms = self._possible(series.values, series), series.at_ms
        known = ~np.isnan(values)
        if 2 * np.count_nonzero(known) <= len(known) and 5 < known.sum() > 4 * (known[1:] & known[:-1]).sum():
            at_ms, values = at_ms[known], values[known]  # it reports less often than the table has rows
        for part in [slice(None)] if self.layout.timing or self.origin.sense else _stretches(at_ms):
            timing = self.layout.timing or infer_timing(at_ms[part], values[part])
            if self.origin.sense:
                timing = _of_presence(timing, values)
            yield Readings(self.origin, timing, at_ms[part], values[part])

    def _of_changes(self, series: Series, last_ms: int) -> Iterator[Readings]:
        values, at_ms = self._possible(series.values, series), series.at_ms
        if not self.origin.sense and (hourly := hourly_means(at_ms, values)):
            ends = at_ms[:hourly] // 1000
            yield from means(self.origin, ends - 3600, ends, values[:hourly])
            at_ms, values = at_ms[hourly:], values[hourly:]
        if len(at_ms) and at_ms[-1] < last_ms:  # the history runs at least until its latest row
            at_ms, values = np.append(at_ms, last_ms), np.append(values, values[-1])
        if len(at_ms):
            yield Readings(self.origin, CHANGE_ONLY, at_ms, values)

    def _of_intervals(self, series: Series) -> Iterator[Readings]:
        starts, ends = self._bounds(series)
        sound = ends > starts
        self.account.put_aside("an end that is not after its start", series.rows[~sound])
        series, starts, ends = series[sound], starts[sound], ends[sound]
        values = series.values * 3600 / (ends - starts) if self.number is Number.ENERGY else series.values
        values = self._possible(values, series)
        if not self.origin.sense:
            yield from means(self.origin, starts, ends, values)
        elif len(series):
            timing = Timing(Form.CHANGES, 1, int((ends - starts).max()), 1)
            yield closed(self.origin, timing, starts, ends, values)

    def _bounds(self, series: Series) -> tuple[Seconds, Seconds]:
        at_s = series.at_ms // 1000
        if series.end_ms is not None:
            ends = series.end_ms // 1000
            return at_s, np.append(np.minimum(ends[:-1], at_s[1:]), ends[-1])
        step_s = self.layout.step_s or (self.layout.lone_step_s if len(series) < 2 else None)
        if len(series) < 2 and not step_s:
            raise Refusal(f"Row {series.rows[0]} is the only one for {self.origin.name}, so its interval is unknown.")
        marks_end = self.layout.stamp == "end"
        if (other_s := month_from(at_s, self.zone, -1 if marks_end else 1)) is not None:
            return (other_s, at_s) if marks_end else (at_s, other_s)
        if marks_end:
            return at_s - lengths_s(-at_s[::-1], step_s)[::-1], at_s
        return at_s, at_s + lengths_s(at_s, step_s)

    def _of_counter(self, series: Series) -> Iterator[Readings]:
        rises, falls = rises_and_falls(series.values)
        if falls > 20 and 2 * falls > rises:
            raise Refusal(f"{self.origin.name} falls {falls:,} times, so it is not a running counter.")
        at_s = series.at_ms // 1000
        count = counted(at_s, series.values)
        self._check_unit(len(count.leaps), rises)
        self.account.put_aside("a counter's brief dip or spike", series.rows[count.glitches])
        self.account.put_aside(ABSURD, series.rows[count.leaps])
        if resets := len(count.resets):
            again = f", and {resets - 1:,} more times" * (resets > 1)
            self.account.note(
                f"The counter of {self.origin.name} was reset at row {series.rows[count.resets[0]]}{again}."
            )
        at_s = at_s[count.kept]
        yield from means(self.origin, at_s[:-1], at_s[1:], count.energy_wh * 3600 / np.diff(at_s))
        # A counter that is reset within a file may also have been reset between two.
        if len(at_s) > 1 and not resets:
            for form, place in ((Form.OPENING, [0]), (Form.CLOSING, [-1])):
                standing_wh = series.values[count.kept[place]].astype(np.float32)
                yield Readings(self.origin, Timing(form, 1, _LONGEST_COUNTER_GAP_S, 0), at_s[place] * 1000, standing_wh)

    def _possible(self, watts: Values, series: Series) -> NDArray[np.float32]:
        absurd = np.abs(watts) > MOST_POWER_W
        if absurd.any():
            self._check_unit(np.count_nonzero(absurd), np.count_nonzero(np.abs(watts) > 0))
            self.account.put_aside(ABSURD, series.rows[absurd])
            watts = np.where(absurd, np.nan, watts)
        return watts.astype(np.float32, copy=False)

    def _check_unit(self, absurd: int | np.integer, of: int | np.integer) -> None:
        if absurd > 2 and 2 * absurd > of:
            text = f"Read this way, {self.origin.name} mostly draws {ABSURD}. Which unit is it in?"
            raise Question(text, "unit", UNITS)


def summed(parts: Sequence[Series], number: Number, layout: Layout, sort: str | None) -> Series:
    """A meter's ordered phases or tariffs as one. One that is missing makes it unknown, unless another tariff ran."""
    if len(parts) == 1:
        return parts[0]
    whole = Series.joined(parts).ordered()
    tariffs = sort == "tariff"
    take_turns = tariffs and number is Number.ENERGY and len(whole) == sum(map(len, parts))
    if not sort or take_turns:
        return whole
    aligned = []
    for part in parts:
        if number is Number.COUNTER:
            known = part.known()
            sound = np.delete(np.arange(len(known)), counted(known.at_ms // 1000, known.values).glitches)
            aligned.append(np.interp(whole.at_ms, known.at_ms[sound], known.values[sound]))
            continue
        latest = np.searchsorted(part.at_ms, whole.at_ms, "right") - 1
        holds = (latest >= 0) & (layout.timing is CHANGE_ONLY or part.at_ms[latest] == whole.at_ms)
        aligned.append(np.where(holds, part.values[latest], np.nan))
    total = np.nansum(aligned, axis=0)
    unknown = np.isnan(aligned).any(axis=0) & ((total == 0) | (not tariffs))
    return replace(whole, values=np.where(unknown, np.nan, total))


def _stretches(at_ms: NDArray[np.int64]) -> list[slice]:
    """The rows of each step, where a regular series changes its step."""
    gaps = np.diff(at_ms)
    if len(gaps) < 4 or 2 * gaps.max() <= 3 * gaps.min():
        return [slice(None)]
    firsts, ends = steady_runs(gaps, 3 if len(gaps) < 200 else 10)
    before, after = gaps[ends[:-1] - 1], gaps[firsts[1:]]
    cuts = firsts[1:][np.abs(after - before) * 2 > np.minimum(before, after)]
    if (ends - firsts).sum() / len(gaps) < 0.9 or len(cuts) >= _MOST_STRETCHES:
        return [slice(None)]
    return [slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(at_ms)])]


def _of_presence(timing: Timing, values: Values) -> Timing:
    """Presence is held, never averaged. Rows that always differ from the one before are changes, however spaced."""
    if len(values) > 1 and (values[1:] != values[:-1]).all():
        return replace(CHANGE_ONLY, tail_s=timing.tail_s)
    if timing.form is Form.CHANGES and len(values) < 50:
        return replace(CHANGE_ONLY, tail_s=timing.tail_s)
    return replace(timing, form=Form.CHANGES)
