"""Unnamed loads against the submeters of showers and dryers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from energy.disaggregation.candidates import candidates
from energy.disaggregation.features import Watts
from energy.disaggregation.loads.recurring import powers, recurring
from energy.disaggregation.loads.uses import uses_in
from energy.disaggregation.training import recordings
from energy.evaluation.markdown import table
from energy.evaluation.split.appliances import day_slots, shown, windows_of

_DEVELOPMENT = (("ideal-65", "electric shower"), ("egauge", "dryer"))
_TEST = (("ideal-175", "electric shower"), ("redd-3", "washer dryer"))
_ON_ABOVE_W, _BASELINE_W = 1000, 4000


def report(datasets: Path, *, held_out: bool) -> Iterator[str]:
    cases = [("development", *case) for case in _DEVELOPMENT] + [("test", *case) for case in _TEST if held_out]
    yield "## Unnamed loads"
    yield from table(
        ["Split", "Home", "Submeter", "Loads shown", "F1", f"F1 of mains above {_BASELINE_W} W", "Error in energy"],
        ([split, name, circuit, *_row(recordings.home(datasets, name), circuit)] for split, name, circuit in cases),
    )


def unnamed(windows: list[Watts]) -> list[Watts]:
    """Each load that a household would be shown, in the slots of these days, after the five appliances' shares."""
    named = [candidates(window_w) for window_w in windows]
    mains_w = [day_slots(window_w) for window_w in windows]
    found = [uses_in(*each) for each in zip(windows, named, strict=True)]
    loads = recurring({day: each.uses for day, each in enumerate(found) if named[day].known_s})
    spare_w = (np.concatenate(mains_w) - sum(shown(windows, named).values())).clip(min=0)
    watts = []
    for load_w in zip(*(powers(each, loads, day_w) for each, day_w in zip(found, mains_w, strict=True)), strict=True):
        watts.append(np.minimum(np.concatenate(load_w), spare_w))
        spare_w -= watts[-1]
    return watts


def _row(home: recordings.Home, circuit: str) -> list[str]:
    """The load that is most like the submeter is scored, as it is the one that a resident would name."""
    mains_w, true_w = (
        np.concatenate([day_slots(each) for each in windows_of(home.start, watts)])
        for watts in (home.mains_w, home.circuits_w[circuit])
    )
    known = ~np.isnan(mains_w + true_w)
    on, loads = true_w[known] > _ON_ABOVE_W, unnamed(windows_of(home.start, home.mains_w))

    def f1(watts: Watts, above_w: float = _ON_ABOVE_W) -> float:
        said = watts[known] > above_w
        return float(2 * (on & said).sum() / (on.sum() + said.sum()))

    best_w = max([0 * mains_w, *loads], key=f1)
    error = best_w[known].sum() / true_w[known].sum() - 1
    return [str(len(loads)), f"{f1(best_w):.2f}", f"{f1(mains_w, _BASELINE_W):.2f}", f"{error:+.0%}"]
