"""What every identification method promises. `tests/identification/methods/test_contract.py` holds each one to it."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from identification.waveform.load import Load


class Method(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose samples are `Load`s and whose labels are text.

    The constructor only stores its parameters, and every one has a default. The same data give the same model. One
    example of each of two labels is enough to fit. What a method cannot do it refuses, with a `Refusal`.
    """

    classes_: np.ndarray

    def fit(self, loads: Sequence[Load], labels: Sequence[str]) -> Self:
        """Learn, and set `classes_` to the sorted labels. The loads are left as they were."""
        raise NotImplementedError

    def predict_proba(self, loads: Sequence[Load]) -> np.ndarray:
        """A row a load and a column for each of `classes_`. A row sums to 1 and does not depend on the other rows."""
        raise NotImplementedError

    def predict(self, loads: Sequence[Load]) -> np.ndarray:
        best = self.predict_proba(loads).argmax(axis=1)
        return self.classes_[best]
