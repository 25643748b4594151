"""The paper's five classifiers, on the same pictures, under the two splits."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import SVC

from energy.detection.cnn.graph import Graph
from energy.detection.cnn.scores import Confusion
from households.tensorflow_process import TensorFlowProcess

FOLDS = 10
_EPOCHS, _STEPS = 6, 120
_TRAINER = TensorFlowProcess("Training a CNN", linger_s=10)


@dataclass(frozen=True, eq=False)
class Table:
    """Row `i` has the label `labels[i]` and the picture `pictures[index[i]]`."""

    pictures: NDArray[np.float32]
    index: NDArray[np.intp]
    labels: NDArray[np.int8]
    needs_scaling: bool = False


class Cnn:
    """The product's network, on a short schedule and with no drills or faults, so that all five learn from the same."""

    def __init__(self, columns: int, rows: int) -> None:
        self.shape = columns, rows

    def fit(self, flat: NDArray[np.float32], labels: NDArray[np.int8]) -> "Cnn":
        shares = np.bincount(labels)[labels] ** -0.5
        pictures = flat.reshape(-1, *self.shape)
        self.weights_, _ = _TRAINER.call("energy.detection.cnn.network:fit", pictures, labels, shares, _EPOCHS, _STEPS)
        return self

    def predict(self, flat: NDArray[np.float32]) -> NDArray[np.intp]:
        return Graph(self.weights_, self.shape[0]).logits(flat.reshape(-1, *self.shape)).argmax(1)


def classifiers(columns: int, rows: int) -> dict[str, Any]:
    return {
        "CNN": Cnn(columns, rows),
        "LDA": LinearDiscriminantAnalysis(),
        "kNN": KNeighborsClassifier(5),
        "Random forest": RandomForestClassifier(30, random_state=0),
        "SVM": SVC(C=10),
    }


def cross_validated(table: Table, rows: NDArray[np.intp]) -> dict[str, Confusion]:
    """Over shuffled, stratified folds of these rows, pooled."""
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(rows, table.labels[rows])
    scored = [held_out(table, rows[trained], rows[tested]) for trained, tested in folds]
    return {name: reduce(add, (fold[name] for fold in scored)) for name in scored[0]}


def held_out(table: Table, trained: NDArray[np.intp], tested: NDArray[np.intp]) -> dict[str, Confusion]:
    """A row that occurs n times is taught √n times, which keeps the SVM to seconds. Every row is scored."""
    pairs, counts = np.unique([table.index[trained], table.labels[trained]], axis=1, return_counts=True)
    taught, labels = np.repeat(pairs, np.sqrt(counts).round().astype(int), axis=1)
    asked, answer_of = np.unique(table.index[tested], return_inverse=True)
    flat = table.pictures.reshape(len(table.pictures), -1)
    if table.needs_scaling:
        flat = QuantileTransformer(n_quantiles=min(len(taught), 1000), random_state=0).fit(flat[taught]).transform(flat)
        flat = 4 * flat - 2
    return {
        name: Confusion.of(table.labels[tested], classifier.fit(flat[taught], labels).predict(flat[asked])[answer_of])
        for name, classifier in classifiers(*table.pictures.shape[1:]).items()
    }
