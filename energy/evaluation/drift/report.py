"""The drift tables that `./run evaluate alerts` prints."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from energy.evaluation.alerts.homes import homes
from energy.evaluation.drift.faults import RISE
from energy.evaluation.drift.trials import WITHIN_DAYS, Trial, trial_of
from energy.evaluation.markdown import table

HELD_OUT = "eco-2"  # it was first looked at once the settings were fixed


def report_on(datasets: Path) -> Iterator[str]:
    trials = [trial_of(home.name, home.recordings) for home in homes(datasets, most_days=np.inf)]
    yield f"Drift: rises of {RISE:.0%} found within {WITHIN_DAYS} days, and drift alerts on the unchanged readings."
    held_out = [trial for trial in trials if trial.home == HELD_OUT]
    development = [trial for trial in trials if trial.home != HELD_OUT]
    rows = [*_rows("Development", development), *_rows("Held out", held_out)]
    yield from table(["Homes", "Rise", "Trials", "Wattward", "Baseline", "Strict baseline"], rows)


def _rows(name: str, trials: Sequence[Trial]) -> Iterator[list[str]]:
    for sort in sorted({sort for trial in trials for sort in trial.found}):
        found = np.array([each for trial in trials for each in trial.found.get(sort, ())])
        yield [name, sort, str(len(found)), *(f"{share:.0%}" for share in found.mean(axis=0))]
    if trials:
        months, counts = sum(trial.days for trial in trials) / 30.44, np.sum([t.other_alerts for t in trials], axis=0)
        yield [name, "None: alerts raised", f"{months:.0f} home-months", *map(str, counts)]
