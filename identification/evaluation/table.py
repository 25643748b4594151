"""The one table of results."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A figure that does not apply is None."""

    dataset: str
    method: str
    split: str
    accuracy: float | None
    macro_f1: float | None
    time_ms: float | None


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
