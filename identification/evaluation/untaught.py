"""The built-in model in a home that has taught nothing: how often it answers, and how often it is right."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold

from identification import datasets
from identification.evaluation.scoring import macro_f1
from identification.evaluation.table import Row, share_row
from identification.methods.builtin import KindModel, load_model
from identification.methods.builtin_fitting import fit_model
from identification.methods.families import ELECTRONICS, FAMILY_OF, HEATING, MOTOR
from identification.methods.traits import Traits
from identification.methods.verdict import Verdict, default_verdict
from identification.waveform.signature import signature

_HOUSE_FOLDS = 4
_FITTED = "fitted on PLAID and simulations"
_KIND_OF = {
    "fanheater": "heater",
    "halogen": "incandescent light bulb",
    "halogenfluter": "incandescent light bulb",
    "halogen lamp": "incandescent light bulb",
    "vacuum cleaner": "vacuum",
    "refrigerator": "fridge",
    "laptop charger": "laptop",
    "incandescent bulb": "incandescent light bulb",
} | datasets.WHITED_AS_PLAID
# The sets' other classes, placed by their names alone.
_OTHERS = {
    HEATING: "coffeemachine, coffee maker, deepfryer, desoldering, flatiron, fridge defroster, hair iron, iron, "
    "kettle, mosquitorepellent, ricecooker, rice cooker, sandwichmaker, shoewarmer, solderingiron, soldering iron, "
    "stove, toaster, water dispenser, waterheater, water heater, water kettle",
    MOTOR: "airpump, benchgrinder, drillingmachine, jigsaw, juicemaker, kitchenhood, massage, mixer, multitool, "
    "range hood, sewingmachine, shredder, treadmill, waterpump",
    ELECTRONICS: "cablemodem, cablereceiver, charger, desktop computer, desktoppc, gameconsole, guitaramp, hifi, "
    "induction cooker, laserprinter, ledlight, monitor, networkswitch, powersupply, projector, tv",
}
_FAMILY_OF = FAMILY_OF | {name: family for family, names in _OTHERS.items() for name in names.split(", ")}


def _verdicts(model: KindModel, signatures: np.ndarray) -> list[Verdict]:
    return [default_verdict(model, each) for each in signatures]


def is_right(verdict: Verdict, label: str) -> bool:
    """Whether the kind or family that was given is true of a set's label, or of one part of a mixture."""
    kinds = [_KIND_OF.get(part, part) for part in label.split(" + ")]
    return verdict.label in kinds or verdict.family in [_FAMILY_OF[kind] for kind in kinds]


def _answer_rows(dataset: str, split: str, labels: np.ndarray, verdicts: Sequence[Verdict]) -> Iterator[Row]:
    right = np.array([is_right(*each) for each in zip(verdicts, labels, strict=True)])
    kind, family = np.transpose([(bool(each.label), bool(each.family)) for each in verdicts])
    for what, given in (("a kind or a family", kind | family), ("a kind", kind), ("a family", family)):
        yield share_row(dataset, f"gives {what}", split, given)
        if given.any():
            yield share_row(dataset, f"right when it gives {what}", split, right[given])


def _ranking_rows(dataset: str, split: str, labels: np.ndarray, verdicts: Sequence[Verdict]) -> Iterator[Row]:
    """Score the candidates, sure or not, on the records that are of the eleven kinds."""
    kinds = np.array([_KIND_OF.get(label, label) for label in labels])
    known = np.isin(kinds, list(FAMILY_OF))
    truth, top = kinds[known], np.array([[name for name, _ in each.candidates[:3]] for each in verdicts])[known]
    first = share_row(dataset, "a known kind comes first", split, top[:, 0] == truth)
    yield Row(dataset, first.method, first.split, first.accuracy, macro_f1(truth.tolist(), top[:, 0].tolist()), None)
    yield share_row(dataset, "a known kind is in the top three", split, (top == truth[:, None]).any(axis=1))


def _rule_of_thumb(signatures: np.ndarray) -> list[Verdict]:
    """The baseline, which is fitted on nothing and always gives a family."""
    traits = Traits.of(signatures)
    electronics = (np.linalg.norm(traits.distortion, axis=1) > 0.6) | (traits.lag_deg < -20)
    heating = (traits.lag_deg < 5) & (traits.distortion[:, 0] < 0.05)
    return [Verdict(None, (), family=each) for each in np.select([electronics, heating], [ELECTRONICS, HEATING], MOTOR)]


def _rows(
    dataset: str, split: str, labels: np.ndarray, signatures: np.ndarray, verdicts: Sequence[Verdict] = ()
) -> Iterator[Row]:
    """Without `verdicts`, the shipped model is asked."""
    verdicts = verdicts or _verdicts(load_model(), signatures)
    yield from _answer_rows(dataset, split, labels, verdicts)
    by_rule = np.array([is_right(*each) for each in zip(_rule_of_thumb(signatures), labels, strict=True)])
    yield share_row(dataset, "baseline: a rule of thumb's family is right", "nothing fitted", by_rule)
    yield from _ranking_rows(dataset, split, labels, verdicts)


def plaid_rows(root: Path) -> Iterator[Row]:
    """The whole fit, its calibration and its bars included, is repeated without each fold's houses."""
    plaid = datasets.plaid_features(root)
    order, verdicts = [], []
    for train, test in GroupKFold(_HOUSE_FOLDS).split(plaid.labels, groups=plaid.groups):
        model = fit_model(plaid.signatures[train], plaid.labels[train], plaid.groups[train])
        order += test.tolist()
        verdicts += _verdicts(model, plaid.signatures[test])
    split = f"{_HOUSE_FOLDS} folds by house"
    yield from _rows("PLAID features", split, plaid.labels[order], plaid.signatures[order], verdicts)


def whited_rows(root: Path) -> Iterator[Row]:
    """Records whose voltage is not mains are left out, as a capture like them would be asked for its multiplier."""
    whited = datasets.whited_features(root)
    mains = Traits.of(whited.signatures).high_mains
    yield from _rows("WHITED features", _FITTED, whited.labels[mains], whited.signatures[mains])


def load_rows(dataset: str, found: datasets.LoadSet) -> Iterator[Row]:
    """Score a set of waveforms, with its mixtures apart."""
    signatures = np.array([signature(load) for load in found.loads])
    mixed = np.char.find(found.labels, " + ") >= 0
    yield from _rows(dataset, _FITTED, found.labels[~mixed], signatures[~mixed])
    if mixed.any():
        split = f"{_FITTED}; right if true of one part"
        verdicts = _verdicts(load_model(), signatures[mixed])
        yield from _answer_rows(f"{dataset} mixtures", split, found.labels[mixed], verdicts)
