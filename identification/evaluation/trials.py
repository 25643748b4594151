"""The sets of waveforms that the methods are tried on, and how each is split."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from identification import datasets
from identification.evaluation.splits import Split, deal, hold_out


@dataclass(frozen=True)
class Trial:
    """`folds` gives each load's fold. `ablations` names the methods whose ablations run on this set."""

    title: str
    split: str
    read: Callable[[Path], datasets.LoadSet]
    folds: Callable[[datasets.LoadSet], np.ndarray]
    ablations: tuple[str, ...] = ()
    has_switching: bool = False

    def splits(self, found: datasets.LoadSet) -> list[Split]:
        return hold_out(found.labels.tolist(), self.folds(found))


def _thirds(found: datasets.LoadSet) -> np.ndarray:
    return deal(found.labels.tolist(), found.groups.tolist(), 3)


def _quarters_but_the_first(found: datasets.LoadSet) -> np.ndarray:
    """The published methods' open settings were chosen by their scores on the first quarter, so it is never tested."""
    return deal(found.labels.tolist(), found.groups.tolist(), 4) - 1


def _each_group(found: datasets.LoadSet) -> np.ndarray:
    return np.unique(found.groups, return_inverse=True)[1]


def _plaid_cycles(root: Path) -> datasets.LoadSet:
    """The file lists each recording's events in order, so a switch-off is taken to end a recording."""
    found, switch_on = datasets.plaid_cycles(root), np.load(root / "plaid/cycles.npz")["switch_on"]
    return datasets.LoadSet(found.loads, found.labels, np.cumsum(np.r_[False, ~switch_on[:-1]]))


TRIALS = {
    "hfhad": Trial(
        "HFHAD", "3 of 4 folds by recording", datasets.hfhad, _quarters_but_the_first, ("knn", "gaf", "elm")
    ),
    "plaid-cycles": Trial("PLAID cycles", "3 folds by recording", _plaid_cycles, _thirds, ("knn", "elm")),
    "aku": Trial("AKU with mixtures", "3 folds by file", datasets.aku, _thirds),
    "pitt": Trial("Pitt", "each bench left out", datasets.pitt, _each_group, has_switching=True),
}
