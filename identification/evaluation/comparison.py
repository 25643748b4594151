"""How the methods compare on one library, as plain data for a page or the API."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self

import numpy as np

from households.refusal import Refusal
from identification.evaluation.scoring import Outcome, cross_validate, macro_f1
from identification.evaluation.splits import Split, deal, hold_out, switching_only
from identification.methods import DEFAULT, METHODS
from identification.methods.answer import Identifier
from identification.methods.contract import Method
from identification.methods.ga_elm import GaElm
from identification.methods.trajectory_knn import VARIANTS, TrajectoryKnn
from identification.waveform.load import Load

FOLDS = 3
MOST_NEIGHBOURS = 30
NOT_SURE = ""


class AsAnswered(Method):
    """A method as the pages use it: it may be not sure, and the default one may name a built-in kind."""

    def __init__(self, method: str = DEFAULT) -> None:
        self.method = method

    def fit(self, loads: Sequence[Load], labels: Sequence[str]) -> Self:
        self.identifier_ = Identifier(self.method, loads, labels)
        return self

    def predict(self, loads: Sequence[Load]) -> np.ndarray:
        return np.array([self.identifier_.verdict(load).label or NOT_SURE for load in loads])


def compare(
    loads: Sequence[Load],
    labels: Sequence[str],
    groups: Sequence[Hashable],
    *,
    methods: Sequence[str] = tuple(METHODS),
    progress: Callable[[float], None] = lambda share: None,
) -> dict[str, Any]:
    """Cross-validates `methods`. Loads of one group (a capture, or a house) stay on one side of every split.

    The result can be written as JSON:

    - `split`: the split, in words; `untested`: labels that could not be tested, having only one group.
    - `methods`: for each, `name`, `title` and `refusal`. Where that is null, also `tested`, which is `right`, `wrong`
      and `not_sure` together; `accuracy`, the share that is right; `macro_f1`, `time_ms` and `labels`; `confusion`,
      with a row for each true label and a column for each answer; and `not_sure_by_label`. A family is not sure.
    - `knn_by_k`: `k`, and `macro_f1` with a list for each of the four variants.
    - `feature_ranking`: `name`, `importance` and `selected`, best first; `elimination`: the validation accuracy of the
      best 1, 2, ... features; `ga_curve`: the `best` and `mean` validation error of each generation.

    The last four are null if their method did not run. The last three come from a fit on the whole library.
    """
    splits = [
        split for split in hold_out(labels, deal(labels, groups, FOLDS)) if len({labels[r] for r in split.train}) > 1
    ]
    if not splits:
        raise Refusal("A comparison needs at least two appliances in the library, and two captures of one of them.")
    result: dict[str, Any] = {
        "split": f"{len(splits)} folds, with no recording on both sides",
        "untested": sorted(set(map(str, labels)) - {labels[row] for split in splits for row in split.test}),
        "methods": [],
        **dict.fromkeys(("knn_by_k", "feature_ranking", "elimination", "ga_curve")),
    }
    for done, name in enumerate(methods, start=1):
        entry = {"name": name, "title": METHODS[name].title, "refusal": None}
        try:
            outcome = cross_validate(AsAnswered(name), loads, labels, _usable(name, splits, loads, labels))
            entry |= _scores(outcome)
        except Refusal as refusal:
            entry["refusal"] = str(refusal)
        result["methods"].append(entry)
        if name == "knn":
            result["knn_by_k"] = knn_by_k(loads, labels, splits)
        if name == "elm":
            result |= _elm_training(GaElm().fit(loads, labels))
        progress(done / len(methods))
    return result


def knn_by_k(loads: Sequence[Load], labels: Sequence[str], splits: Sequence[Split]) -> dict[str, Any]:
    """Pooled macro-F1 of the four variants at each K."""
    most = min(MOST_NEIGHBOURS, *(len(split.train) for split in splits))
    truth = [labels[row] for split in splits for row in split.test]
    answers: dict[str, list[np.ndarray]] = {variant: [] for variant in VARIANTS}
    for split in splits:
        model = TrajectoryKnn(k=most).fit([loads[row] for row in split.train], [labels[row] for row in split.train])
        for variant, parameters in VARIANTS.items():
            votes = model.set_params(**parameters).votes_by_k([loads[row] for row in split.test])
            answers[variant].append(model.classes_[votes.argmax(axis=2)])
    scores = {
        variant: [macro_f1(truth, at_k) for at_k in np.concatenate(parts).T] for variant, parts in answers.items()
    }
    return {"k": list(range(1, most + 1)), "macro_f1": scores}


def _usable(name: str, splits: list[Split], loads: Sequence[Load], labels: Sequence[str]) -> list[Split]:
    if METHODS[name].needs_switching:
        splits = [narrowed for split in splits if (narrowed := switching_only(split, loads, labels)).test]
    if not splits:
        raise Refusal("The library has too few captures of appliances being switched on or off to test this method.")
    return splits


def _scores(outcome: Outcome) -> dict[str, Any]:
    names = sorted({*outcome.truth, *outcome.answers} - {NOT_SURE})
    counts = Counter(zip(outcome.truth, outcome.answers, strict=True))
    right, not_sure = sum(counts[name, name] for name in names), [counts[name, NOT_SURE] for name in names]
    return {
        "right": right,
        "wrong": len(outcome.truth) - right - sum(not_sure),
        "not_sure": sum(not_sure),
        "accuracy": outcome.accuracy,
        "macro_f1": outcome.macro_f1,
        "time_ms": outcome.time_ms,
        "tested": len(outcome.truth),
        "labels": names,
        "confusion": [[counts[truth, answer] for answer in names] for truth in names],
        "not_sure_by_label": not_sure,
    }


def _elm_training(model: GaElm) -> dict[str, Any]:
    ranking = [
        {"name": name, "importance": importance, "selected": name in model.selected_}
        for name, importance in model.ranking_.items()
    ]
    best, mean = model.curve_.T.tolist()
    return {"feature_ranking": ranking, "elimination": model.elimination_, "ga_curve": {"best": best, "mean": mean}}
