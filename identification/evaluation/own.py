"""The default method as a household meets it: untaught, taught a little, and finding switchings."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from identification import datasets
from identification.evaluation.scoring import macro_f1
from identification.evaluation.table import Row
from identification.methods import DEFAULT, METHODS
from identification.methods.answer import Identifier
from identification.methods.builtin import KindModel, fit_model, load_model

_TITLE = METHODS[DEFAULT].title
_SHOTS = 3
_DRAWS = 20
_AKU_KINDS = {
    "halogen lamp": "incandescent light bulb",
    "heater": "heater",
    "vacuum cleaner": "vacuum",
    "laptop": "laptop",
}
_HFHAD_KINDS = {
    "air conditioner": "air conditioner",
    "laptop": "laptop",
    "refrigerator": "fridge",
    "washing machine": "washing machine",
}


def _share(dataset: str, what: str, split: str, hits: list[bool] | np.ndarray) -> Row:
    return Row(
        dataset, f"{_TITLE}: {what}", f"{split}; {np.sum(hits):,} of {len(hits):,}", float(np.mean(hits)), None, None
    )


def _judged(model: KindModel, signatures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each record's three likeliest kinds, its confidence, and whether that is sure."""
    confidences = model.confidences(signatures)
    best = confidences.max(axis=1)
    return model.kinds[np.argsort(-confidences)[:, :3]], best, best >= model.sure_from


def _kind_rows(
    dataset: str, split: str, truth: np.ndarray, top: np.ndarray, confidence: np.ndarray, sure: np.ndarray
) -> Iterator[Row]:
    right = top[:, 0] == truth
    tenth = np.minimum(confidence * 10, 9).astype(int)
    error = np.abs(np.bincount(tenth, confidence - right)).sum() / len(truth)
    score = macro_f1(truth.tolist(), top[:, 0].tolist())
    note = f"{split}; {len(truth):,} tested; calibration error {error:.3f}"
    yield Row(dataset, f"{_TITLE}, untaught", note, float(right.mean()), score, None)
    yield _share(dataset, "in the top three", split, (top == truth[:, None]).any(axis=1))
    yield _share(dataset, "sure", split, sure)
    yield _share(dataset, "right when sure", split, right[sure])


def plaid_rows(root: Path) -> Iterator[Row]:
    """The whole fit, its calibration and its bar for "sure" included, is repeated without each house."""
    plaid = datasets.plaid_features(root)
    truth, judged = [], []
    for house in np.unique(plaid.groups):
        out = plaid.groups == house
        model = fit_model(plaid.signatures[~out], plaid.labels[~out], plaid.groups[~out])
        truth.append(plaid.labels[out])
        judged.append(_judged(model, plaid.signatures[out]))
    pooled = map(np.concatenate, zip(*judged, strict=True))
    yield from _kind_rows("PLAID features", "each house left out", np.concatenate(truth), *pooled)


def whited_rows(root: Path) -> Iterator[Row]:
    whited = datasets.whited_features(root)
    yield from _kind_rows(
        "WHITED features", "fitted on PLAID", whited.labels, *_judged(load_model(), whited.signatures)
    )


def _untaught_rows(dataset: str, found: datasets.LoadSet, kinds: dict[str, str]) -> Iterator[Row]:
    verdicts = np.array([Identifier().verdict(load) for load in found.loads])
    for label, kind in kinds.items():
        hits = [kind in dict(verdict.candidates[:3]) for verdict in verdicts[found.labels == label]]
        yield _share(dataset, f"{label} in the top three", "fitted on PLAID", hits)
    others = [label not in kinds and " + " not in label for label in found.labels]
    yield _share(
        dataset, '"not sure" of other kinds', "fitted on PLAID", [each.label is None for each in verdicts[others]]
    )


def _taught(found: datasets.LoadSet, rows: np.ndarray) -> Identifier:
    return Identifier(DEFAULT, [found.loads[row] for row in rows], found.labels[rows].tolist())


def _draw(found: datasets.LoadSet, random: np.random.Generator) -> np.ndarray:
    """Three rows of each label, or all but one of a label that has no more."""
    each = [np.flatnonzero(found.labels == label) for label in np.unique(found.labels)]
    return np.concatenate([random.choice(rows, min(_SHOTS, len(rows) - 1), replace=False) for rows in each])


def _known_again(found: datasets.LoadSet, tested: np.ndarray) -> list[bool]:
    """A "not sure" counts as a miss."""
    random, hits = np.random.default_rng(0), []
    for _ in range(_DRAWS):
        taught = _draw(found, random)
        identifier = _taught(found, taught)
        hits += [
            identifier.verdict(found.loads[row]).label == found.labels[row] for row in np.setdiff1d(tested, taught)
        ]
    return hits


def _not_mistaken(found: datasets.LoadSet, tested: np.ndarray) -> list[bool]:
    """Each appliance in turn is the stranger, in a home that has taught all the others."""
    random, hits = np.random.default_rng(0), []
    for _ in range(_DRAWS):
        drawn = _draw(found, random)
        for label in np.unique(found.labels):
            taught = drawn[found.labels[drawn] != label]
            identifier, names = _taught(found, taught), set(found.labels[taught])
            hits += [
                identifier.verdict(found.loads[row]).label not in names for row in tested[found.labels[tested] == label]
            ]
    return hits


def hfhad_rows(root: Path) -> Iterator[Row]:
    """The bar for "the same appliance" was set on every fourth record of each appliance, so those are not tested."""
    found = datasets.hfhad(root)
    yield from _untaught_rows("HFHAD", found, _HFHAD_KINDS)
    place = np.arange(len(found.labels)) - np.searchsorted(found.labels, found.labels)
    tested, split = np.flatnonzero(place % 4), f"taught {_SHOTS} each, {_DRAWS} draws"
    yield _share("HFHAD", "known again", split, _known_again(found, tested))
    yield _share("HFHAD", "an untaught appliance not taken for a taught one", split, _not_mistaken(found, tested))


def aku_rows(root: Path) -> Iterator[Row]:
    captures = datasets.aku_captures(root)
    found = datasets.load_set(captures)
    listed_w = np.array([abs(float(each.truth["p_w"])) for each in captures])
    close = np.abs([load.power_w for load in found.loads] / listed_w - 1) <= 0.1
    yield _share("AKU", "power within 10%", "nothing fitted", close)
    yield from _untaught_rows("AKU", found, _AKU_KINDS)
    mixed, split = np.char.find(found.labels, " + ") >= 0, f"taught {_SHOTS} of each load and mixture, {_DRAWS} draws"
    yield _share("AKU", "single loads known again", split, _known_again(found, np.flatnonzero(~mixed)))
    yield _share("AKU", "mixtures known again", split, _known_again(found, np.flatnonzero(mixed)))


def pitt_rows(root: Path) -> Iterator[Row]:
    """Each file holds one switching, 40 to 90 ms in. A second event, or one the wrong way round, is a false one."""
    captures = datasets.pitt_captures(root)
    found = hits = 0
    for each in captures:
        events = each.survey().events
        found += len(events)
        hits += any(event.direction == each.truth["direction"] and 0.04 <= event.at_s <= 0.09 for event in events)
    split = f"nothing fitted; {hits} of {len(captures)} found, {found - hits} false"
    yield Row(
        "Pitt",
        "Finding each switching and its direction",
        split,
        hits / len(captures),
        2 * hits / (found + len(captures)),
        None,
    )


ROWS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "plaid": plaid_rows,
    "whited": whited_rows,
    "hfhad": hfhad_rows,
    "aku": aku_rows,
    "pitt": pitt_rows,
}
