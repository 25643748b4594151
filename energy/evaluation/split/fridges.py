"""Alerts about a fridge, with its submeter taken out of the mains, or held on, for half a day."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from energy.disaggregation.candidates import Candidates, candidates
from energy.disaggregation.features import Watts
from energy.disaggregation.fridge import watch
from energy.disaggregation.targets import DAY_SLOTS, ON_ABOVE_W, SAMPLE_S, SAMPLES_A_SLOT, SLOT_S
from energy.disaggregation.training import recordings
from energy.evaluation.markdown import table
from energy.evaluation.split.appliances import day_slots, shown, windows_of
from energy.series.spans import DAY_S, Spans
from households.kinds import Kind

# Of those with a submeter on their one cold appliance, only REDD's have more than a day.
_HOMES = {
    "development": (("redd-5", "redd-6"), ("redd-4", "egauge", "ideal-65", "ukdale-3", "refit-20")),
    "test": (("redd-2", "redd-3"), ("ideal-175",)),
}
_FIRST_S, _EVERY_S, _FAULT_S, _BASELINE_S = 2 * DAY_S, 7 * 3600, 12 * 3600, 6 * 3600
_MONTH_S = 30 * DAY_S


def report(datasets: Path, *, held_out: bool) -> Iterator[str]:
    rows = []
    for split, (faulted, others) in list(_HOMES.items())[: 1 + held_out]:
        homes = [_Recording(recordings.home(datasets, name)) for name in (*faulted, *others)]
        months = sum(each.known_s for each in homes) / _MONTH_S
        false = np.sum([[len(dues) for dues in each.alerts(each.home.mains_w, None)] for each in homes], axis=0)
        stops, runs = (
            np.array([trial for each in homes[: len(faulted)] for trial in each.trials(running=running)])
            for running in (False, True)
        )
        for column, method in enumerate(("Runs with its own steps", "Estimate off for 6 h")):
            found = (f"{trials[:, column].sum()} of {len(trials)}" for trials in (stops, runs))
            rate = f"{false[column] / months:.2f} ({false[column]} in {months:.1f})"
            rows.append([split, method, *found, rate])
    yield "## Alerts about a fridge"
    yield from table(["Split", "Method", "Stops found", "Never resting found", "False alerts a home-month"], rows)


class _Recording:
    def __init__(self, home: recordings.Home) -> None:
        self.home, self.windows = home, windows_of(home.start, home.mains_w)
        self.days = [candidates(window_w) for window_w in self.windows]
        self.known_s = sum(day.known_s for day in self.days)

    def trials(self, *, running: bool) -> Iterator[list[bool]]:
        """For each fault, whether the method and the baseline raise the right alert before it is over."""
        home = self.home
        fridge_w = np.nan_to_num(np.asarray(home.submetered(Kind.FRIDGE)))
        fault_w = running * np.median(fridge_w[fridge_w > ON_ABOVE_W[Kind.FRIDGE]])
        for at_s in range(_FIRST_S, len(fridge_w) * SAMPLE_S - _FAULT_S, _EVERY_S):
            fault = slice(at_s // SAMPLE_S, (at_s + _FAULT_S) // SAMPLE_S)
            mains_w = home.mains_w[: fault.stop].copy()
            mains_w[fault] += fault_w - fridge_w[fault]
            first = (home.start % DAY_S // SAMPLE_S + fault.start) // SAMPLES_A_SLOT
            yield [any(due > first for due in dues) for dues in self.alerts(mains_w, running)]

    def alerts(self, mains_w: Watts, running: bool | None) -> tuple[list[int], list[int]]:
        """The slots at which the method's alerts fall due, of one kind or of both, and the baseline's."""
        windows = windows_of(self.home.start, mains_w)
        days = [self._day(number, window_w) for number, window_w in enumerate(windows)]
        fridge_w = shown(windows, days).get(Kind.FRIDGE)
        if fridge_w is None:
            return [], []
        edges, limit = np.arange(len(days) * DAY_SLOTS + 1), _BASELINE_S // SLOT_S
        found = watch(np.concatenate([day_slots(each) for each in windows]), Spans.where(edges, fridge_w > 0))
        off = Spans.where(edges, fridge_w == 0)
        baseline = [] if running else (off.start[off.lengths_s > limit] + limit).tolist()
        return [each.due for each in found.lapses if running in (None, each.running)], baseline

    def _day(self, number: int, window_w: Watts) -> Candidates:
        unchanged = np.array_equal(window_w, self.windows[number], equal_nan=True)
        return self.days[number] if unchanged else candidates(window_w)
