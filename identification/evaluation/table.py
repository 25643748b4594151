"""The one table of results."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from identification.methods import DEFAULT, METHODS


@dataclass(frozen=True)
class Row:
    """A figure that does not apply is None."""

    dataset: str
    method: str
    split: str
    accuracy: float | None
    macro_f1: float | None
    time_ms: float | None


def share_row(dataset: str, what: str, split: str, hits: list[bool] | np.ndarray) -> Row:
    """How often something is true of the default method."""
    counted = f"{split}; {np.sum(hits):,} of {len(hits):,}"
    return Row(dataset, f"{METHODS[DEFAULT].title}: {what}", counted, float(np.mean(hits)), None, None)


def markdown(rows: Iterable[Row]) -> Iterator[str]:
    """The table's lines, each as soon as its row is measured."""
    yield "| Set | Method | Accuracy | Macro-F1 | ms a capture | Split |"
    yield "|---|---|--:|--:|--:|---|"
    for row in rows:
        figures = ((row.accuracy, ".1%"), (row.macro_f1, ".3f"), (row.time_ms, ".1f"))
        cells = [
            row.dataset,
            row.method,
            *("" if value is None else format(value, spec) for value, spec in figures),
            row.split,
        ]
        yield f"| {' | '.join(cells)} |"
