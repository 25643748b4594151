"""Wattward's own method as an estimator, which chooses among the taught labels as the published methods do.

In use, `answer.Identifier` also lets it say that a load is none of them, and then asks the built-in model.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from households.refusal import Refusal
from identification.methods.contract import Method
from identification.methods.likeness import Taught
from identification.waveform.load import Load


class OwnMethod(Method):
    def fit(self, loads: Sequence[Load], labels: Sequence[str]) -> Self:
        if not len(loads):
            raise Refusal("There are no captures to learn from.")
        self.taught_ = Taught.of(loads, labels)
        self.classes_ = self.taught_.labels
        return self

    def predict_proba(self, loads: Sequence[Load]) -> np.ndarray:
        return np.array([self.taught_.match(load)[0] for load in loads]).reshape(len(loads), len(self.classes_))
