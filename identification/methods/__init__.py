"""The identification methods by name. Listing them imports none, so pages and commands start quickly."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from identification.methods.contract import Method


@dataclass(frozen=True)
class Entry:
    title: str
    path: str
    needs_switching: bool = False
    needs_tensorflow: bool = False

    def create(self, **parameters: Any) -> "Method":
        return resolve_name(f"{__name__}.{self.path}")(**parameters)


DEFAULT = "wattward"
METHODS = {
    DEFAULT: Entry("Wattward's own", "own:OwnMethod"),
    "knn": Entry("Weighted kNN on V-I trajectories", "trajectory_knn:TrajectoryKnn"),
    "gaf": Entry("Gramian angular fields and Inception-v3", "gaf_inception:GafInception", needs_tensorflow=True),
    "elm": Entry("Extreme learning machine tuned by a genetic algorithm", "ga_elm:GaElm"),
    "svm-gmm": Entry("SVM fused with Gaussian mixtures", "svm_gmm:SvmGmm", needs_switching=True),
}
