"""The five appliances' estimates against their submeters, in homes that the network never learned from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from energy.disaggregation.candidates import Candidates, candidates
from energy.disaggregation.features import Watts, slot_means
from energy.disaggregation.inventory import estimates, inventory
from energy.disaggregation.targets import DAY_SLOTS, MARGIN_SLOTS, ON_ABOVE_W, SAMPLE_S, SAMPLES_A_SLOT, TARGETS
from energy.disaggregation.training import recordings
from energy.disaggregation.training.recordings import Home
from energy.evaluation.markdown import table
from energy.series.spans import DAY_S
from households.kinds import Kind

_DAY, _MARGIN = DAY_SLOTS * SAMPLES_A_SLOT, MARGIN_SLOTS * SAMPLES_A_SLOT
_LEAST_ON_SLOTS = 4  # fewer is a submeter's glitch, and gives no F1


@dataclass(frozen=True)
class Score:
    home: str
    kind: Kind
    f1: float
    always_on_f1: float
    mae_w: float
    off_mae_w: float
    energy_error: float


def report(datasets: Path, *, held_out: bool) -> Iterator[str]:
    groups: dict[str, Sequence[str]] = {"Validation homes, on which the settings were chosen": recordings.VALIDATION}
    groups |= {"Test homes": recordings.TEST} if held_out else {}
    for title, names in groups.items():
        homes = [recordings.home(datasets, name) for name in names]
        whole = [score for home in homes for score in scores(home, len(home.mains_w))]
        cases = [(home, kind, watts) for home in homes for kind, watts in _submeters(home)]
        left = [f"{home.name} {kind}" for home, kind, watts in cases if kind in split(home, home.mains_w - watts)]
        yield f"## {title}"
        yield from table(
            ["Home", "Appliance", "F1", "MAE (W)", "MAE of always off (W)", "Error in energy"],
            (
                [s.home, s.kind.label, f"{s.f1:.2f}", f"{s.mae_w:.1f}", f"{s.off_mae_w:.1f}", f"{s.energy_error:+.0%}"]
                for s in whole
            ),
        )
        summaries = {
            "All": whole,
            "REDD": [score for score in whole if score.home.startswith("redd")],
            "Each home's first day": [score for home in homes for score in scores(home, _DAY)],
        }
        yield from table(
            ["Over", "Cases", "Mean F1", "Mean F1 of always on", "MAE over that of always off"],
            ([name, *_summary(found)] for name, found in summaries.items()),
        )
        yield f"Still shown with its submeter subtracted: {len(left)} of {len(cases)} ({', '.join(left)})."
        yield ""


def windows_of(start: int, mains_w: Watts) -> list[Watts]:
    """Of each UTC day of a recording that begins at `start`."""
    lead = start % DAY_S // SAMPLE_S
    padded = np.pad(mains_w, (lead + _MARGIN, -(lead + len(mains_w)) % _DAY + _MARGIN), constant_values=np.nan)
    return [padded[at : at + _DAY + 2 * _MARGIN] for at in range(0, len(padded) - 2 * _MARGIN, _DAY)]


def day_slots(window_w: Watts) -> Watts:
    return slot_means(window_w[_MARGIN:-_MARGIN])


def shown(windows: Sequence[Watts], days: Sequence[Candidates]) -> dict[Kind, Watts]:
    """The estimates that a household would be shown, in the slots of these days."""
    home = inventory({number: day.runs for number, day in enumerate(days)}, sum(day.known_s for day in days))
    daily = [estimates(number, day, home, day_slots(windows[number])) for number, day in enumerate(days)]
    return {kind: np.concatenate([day[kind] for day in daily]) for kind in home}


def split(home: Home, mains_w: Watts) -> dict[Kind, Watts]:
    """The same in the slots of `mains_w`."""
    windows, lead = windows_of(home.start, mains_w), home.start % DAY_S // SAMPLE_S // SAMPLES_A_SLOT
    found = shown(windows, [candidates(window_w) for window_w in windows])
    return {kind: watts[lead : lead + len(mains_w) // SAMPLES_A_SLOT] for kind, watts in found.items()}


def scores(home: Home, samples: int) -> Iterator[Score]:
    """Of the first so many samples, split by themselves. An appliance that is not shown counts as always off."""
    mains_w = home.mains_w[:samples]
    estimated = split(home, mains_w)
    for kind, watts in _submeters(home):
        true_w = slot_means(watts[:samples])
        known = ~np.isnan(true_w + slot_means(mains_w))
        true_w, guess_w = true_w[known], np.nan_to_num(estimated.get(kind, np.zeros(len(known)))[known])
        on, said = true_w > ON_ABOVE_W[kind], guess_w > ON_ABOVE_W[kind]
        if on.sum() >= _LEAST_ON_SLOTS:
            f1s = 2 * (on & said).sum() / (on.sum() + said.sum()), 2 * on.sum() / (on.sum() + len(on))
            errors_w = float(np.abs(guess_w - true_w).mean()), float(np.abs(true_w).mean())
            yield Score(home.name, kind, *f1s, *errors_w, float(guess_w.sum() / true_w.sum() - 1))


def _submeters(home: Home) -> Iterator[tuple[Kind, Watts]]:
    return ((kind, watts) for kind in TARGETS if (watts := home.submetered(kind)) is not None)


def _summary(found: Sequence[Score]) -> list[str]:
    means = np.mean([(each.f1, each.always_on_f1, each.mae_w / each.off_mae_w) for each in found], axis=0)
    return [str(len(found)), *(f"{mean:.2f}" for mean in means)]
