"""One column's rows, as they pass from the table to their conversion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.readers.files.stamps import Instants
from energy.readers.readings import Values, last_of_each


@dataclass(frozen=True, eq=False)
class Series:
    rows: NDArray[np.int64]
    at_ms: Instants
    values: Values
    end_ms: Instants | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "Series":
        end_ms = None if self.end_ms is None else self.end_ms[chosen]
        return Series(self.rows[chosen], self.at_ms[chosen], self.values[chosen], end_ms)

    @staticmethod
    def joined(parts: "Sequence[Series]") -> "Series":
        ends = [part.end_ms for part in parts if part.end_ms is not None]
        return Series(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.at_ms for part in parts]),
            np.concatenate([part.values for part in parts]),
            np.concatenate(ends) if ends else None,
        )

    def known(self) -> "Series":
        return self[~np.isnan(self.values)]

    def ordered(self, grain_ms: int = 1) -> "Series":
        """By time. Of the rows that share a stamp to within the grain, the last in the file is kept."""
        return self[last_of_each(self.at_ms if grain_ms == 1 else self.at_ms // grain_ms)]
