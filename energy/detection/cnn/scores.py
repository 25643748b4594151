"""How well one set of labels matches another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.detection.outline import UNLABELLED, Label


@dataclass(frozen=True, eq=False)
class Confusion:
    """`counts[truth, answer]`."""

    counts: NDArray[np.int64]

    @classmethod
    def of(cls, truth: NDArray[np.integer], answers: NDArray[np.integer]) -> "Confusion":
        both = (truth != UNLABELLED) & (answers != UNLABELLED)
        pairs = truth[both].astype(np.intp) * len(Label) + answers[both]
        return cls(np.bincount(pairs, minlength=len(Label) ** 2).reshape(len(Label), -1))

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(self.counts + other.counts)

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def errors(self) -> int:
        return self.total - int(self.counts.trace())

    @property
    def accuracy(self) -> float:
        return 1 - self.errors / self.total

    @property
    def shares(self) -> list[list[float | None]]:
        """Each count over the seconds that truly have its row's label."""
        return [[count / sum(row) if sum(row) else None for count in row] for row in self.counts.tolist()]

    @property
    def f1(self) -> list[float | None]:
        """For each label; None for one that neither side gives."""
        given = (self.counts.sum(0) + self.counts.sum(1)).tolist()
        return [2 * right / n if n else None for right, n in zip(self.counts.diagonal().tolist(), given, strict=True)]

    @property
    def macro_f1(self) -> float:
        return float(np.mean([f1 for f1 in self.f1 if f1 is not None]))


@dataclass(frozen=True)
class Epoch:
    """The mean loss while it ran, and the loss and accuracy on held-out examples at its end."""

    loss: float
    held_out_loss: float
    held_out_accuracy: float


@dataclass(frozen=True)
class Validation:
    """Against the clean labels. `stressed` is the same days with absences, overloads and faults added."""

    recorded: Confusion
    stressed: Confusion
    rules_stressed: Confusion

    @classmethod
    def from_counts(cls, counts: dict[str, list[list[int]]]) -> "Validation":
        return cls(**{name: Confusion(np.array(matrix)) for name, matrix in counts.items()})

    def to_counts(self) -> dict[str, list[list[int]]]:
        return {name: confusion.counts.tolist() for name, confusion in vars(self).items()}

    @property
    def score(self) -> float:
        return (self.recorded.macro_f1 + self.stressed.macro_f1) / 2
