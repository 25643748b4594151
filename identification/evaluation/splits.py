"""Training and test sets that never share a recording."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from identification.waveform.load import Load


@dataclass(frozen=True, eq=False)
class Split:
    """The rows to learn from and the rows to answer."""

    train: list[int]
    test: list[int]


def deal(labels: Sequence[str], groups: Sequence[Hashable], folds: int) -> np.ndarray:
    """Each row's fold. Whole groups are shuffled, then dealt out label by label.

    A group that is the only source of all its labels gets -1: it can teach, but could never be answered rightly.
    """
    sources = Counter(label for label, _ in set(zip(labels, groups, strict=True)))
    testable = {group: label for label, group in zip(labels, groups, strict=True) if sources[label] > 1}
    names = list(testable)
    shuffled = [names[place] for place in np.random.default_rng(0).permutation(len(names))]
    fold_of = {group: place % folds for place, group in enumerate(sorted(shuffled, key=testable.__getitem__))}
    return np.array([fold_of.get(group, -1) for group in groups])


def hold_out(labels: Sequence[str], folds: np.ndarray) -> list[Split]:
    """Each fold in turn against all other rows, tested on the labels that training saw. Fold -1 only ever trains."""
    splits = []
    for fold in np.unique(folds[folds >= 0]):
        train = np.flatnonzero(folds != fold).tolist()
        seen = {labels[row] for row in train}
        splits.append(Split(train, [row for row in np.flatnonzero(folds == fold).tolist() if labels[row] in seen]))
    return [split for split in splits if split.test]


def switching_only(split: Split, loads: Sequence[Load], labels: Sequence[str]) -> Split:
    """Tests only switches whose direction training saw for that label and for another."""
    direction = {row: load.transient.direction for row, load in enumerate(loads) if load.transient}
    taught = {(direction[row], labels[row]) for row in split.train if row in direction}
    choices = Counter(way for way, _ in taught)
    test = [row for row in split.test if (direction.get(row), labels[row]) in taught and choices[direction[row]] > 1]
    return Split(split.train, test)
