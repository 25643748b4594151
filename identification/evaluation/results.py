"""Every method on every set that can feed it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from households.refusal import Refusal
from identification.evaluation import own
from identification.evaluation.scoring import cross_validate
from identification.evaluation.table import Row
from identification.evaluation.trials import TRIALS, Trial
from identification.evaluation.variants import variants
from identification.methods import DEFAULT, METHODS


def rows(root: Path, *, sets: Sequence[str], methods: Sequence[str], ablations: str) -> Iterator[Row]:
    if missing := sorted({name.split("-")[0] for name in sets} - {path.name for path in root.glob("*")}):
        raise Refusal(f"{root} has no folder for {', '.join(missing)}. Choose the sets that it has with --set.")
    for name in sets:
        if name in TRIALS:
            yield from _trial_rows(TRIALS[name], root, methods, ablations)
        if name in own.ROWS and DEFAULT in methods:
            yield from own.ROWS[name](root)


def _trial_rows(trial: Trial, root: Path, methods: Sequence[str], ablations: str) -> Iterator[Row]:
    found = trial.read(root)
    splits = trial.splits(found)
    for method in methods:
        if METHODS[method].needs_switching and not trial.has_switching:
            continue
        for name, parameters in variants(method, ablations if method in trial.ablations else "none").items():
            outcome = cross_validate(METHODS[method].create(**parameters), found.loads, found.labels.tolist(), splits)
            split = f"{trial.split}; {len(outcome.truth)} tested"
            yield Row(trial.title, name, split, outcome.accuracy, outcome.macro_f1, outcome.time_ms)
