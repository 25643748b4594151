"""Labels as the numbers that the published methods learn."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from households.refusal import Refusal


def encode(labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The sorted labels, and each example's place among them."""
    classes, targets = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
    if len(classes) < 2:
        raise Refusal(
            f"This method needs captures of at least two different appliances, and the library has {len(classes)}. "
            "Teach it another appliance, or use the default method."
        )
    return classes, targets


@contextmanager
def few_examples_allowed() -> Iterator[None]:
    """A library with one capture of most appliances looks to scikit-learn like a regression problem, and it warns."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield
