"""Fitting the built-in model on PLAID and simulated appliances, and calibrating it on what it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from identification.methods import traits as made
from identification.methods.builtin import Calibration, Classifier, KindModel, membership, sharpened
from identification.methods.catalogue import DESIGNS, NO_FAMILY, Design, simulated
from identification.methods.families import FAMILIES, FAMILY_OF
from identification.methods.networks import fit_networks
from identification.methods.traits import Traits
from identification.methods.trees import fit_trees

SURE_PRECISION = 0.95
_VARIATIONS = 240_000
_FOLDS = 6
_LOWEST_BAR = 2 / 3
_ASSUMED_WRONG = 0.0002  # Of a trial's weight, so that a few lucky answers set no bar.
_RESCALINGS = 4
_OTHERS = [*FAMILIES, NO_FAMILY]
# Of the variations, on low mains and on high: PLAID's kinds, and simulated appliances.
_LESSON_SHARES = {False: (0.42, 0.09), True: (0.16, 0.29)}
_TRIAL_SHARES = {
    False: {"houses left out": 0.8, "kinds left out": 0.05, "simulated": 0.15, "circuits left out": 0.0},
    True: {"houses left out": 0.3, "kinds left out": 0.1, "simulated": 0.45, "circuits left out": 0.15},
}
"""What a home is taken to hold, on low mains and on high. PLAID has no make that was built for 230 V."""


@dataclass(frozen=True, eq=False)
class Trial:
    """What classifiers said of loads that they were fitted without. `truth` is a column of `probabilities`."""

    probabilities: np.ndarray
    truth: np.ndarray
    high_mains: np.ndarray
    part: np.ndarray


def fit_model(signatures: np.ndarray, labels: np.ndarray, houses: np.ndarray, *, effort: float = 1.0) -> KindModel:
    """Fit and calibrate the model. `effort` scales the number of variations that it learns from."""
    records, variations = Traits.of(signatures), round(effort * _VARIATIONS)
    classifier = _fit_classifier(records, labels, houses, DESIGNS, count=4, variations=variations)
    trial = _try_unseen(records, labels, houses, variations=variations)
    return KindModel(classifier, _calibrate(classifier.kinds, trial))


def _fit_classifier(
    records: Traits, labels: np.ndarray, houses: np.ndarray, designs: Sequence[Design], *, count: int, variations: int
) -> Classifier:
    """Every kind counts equally, and within a kind every house."""
    random = np.random.default_rng(0)
    kinds, targets = np.unique(labels, return_inverse=True)
    _, unit, in_unit = np.unique(np.c_[labels, houses], axis=0, return_inverse=True, return_counts=True)
    weight = 1 / in_unit[unit]
    weight /= np.bincount(targets, weight)[targets]
    stray = round(0.04 * variations)
    lessons = [(made.anything(stray, random), np.full(stray, NO_FAMILY))]
    for high_mains, shares in _LESSON_SHARES.items():
        of_kinds, of_designs = (round(share * variations) for share in shares)
        rows = random.choice(len(labels), of_kinds, p=weight / weight.sum())
        lessons += [
            (_elsewhere(made.another_unit(records[rows], random), high_mains, random), labels[rows]),
            _simulated(designs, of_designs, high_mains, random),
        ]
    loads, names = zip(*lessons, strict=True)
    classes = _columns(kinds, np.concatenate(names))
    networks = fit_networks(Traits.joined(loads).inputs(), classes, count=count, epochs=2)

    true = replace(records, lag_deg=records.lag_deg + records.probe_lead_deg)
    both = np.r_[records.inputs(), true.inputs()], np.r_[targets, targets], np.r_[weight, 0.3 * weight]
    return Classifier(kinds, networks, fit_trees(*both, count=24 * count))


def _elsewhere(loads: Traits, high_mains: bool, random: np.random.Generator) -> Traits:
    """PLAID's loads in another home, in order. On low mains, most keep PLAID's own instrument."""
    if high_mains:
        return made.measured(made.at_230_v(made.on_another_grid(loads, random), random), random)
    kept = round(0.8 * len(loads.lag_deg))
    others = made.measured(made.on_another_grid(loads[kept:], random), random, plaids_clamp=0.3)
    return Traits.joined([loads[:kept], others])


def _simulated(
    designs: Sequence[Design], count: int, high_mains: bool, random: np.random.Generator
) -> tuple[Traits, np.ndarray]:
    loads, families = simulated(designs, count, high_mains, random)
    return made.measured(loads, random, plaids_clamp=0 if high_mains else 0.6), families


def _columns(kinds: np.ndarray, names: np.ndarray) -> np.ndarray:
    """The classifier's column for each kind, or for another member of each family."""
    column = {name: place for place, name in enumerate([*kinds, *_OTHERS])}
    return np.array([column[name] for name in names.tolist()])


def _try_unseen(records: Traits, labels: np.ndarray, houses: np.ndarray, *, variations: int) -> Trial:
    """Ask smaller classifiers about the houses, the kinds and the circuits that each was fitted without."""
    found = zip(*_folds(records, labels, houses, variations), strict=True)
    return Trial(*map(np.concatenate, found))


def _folds(
    records: Traits, labels: np.ndarray, houses: np.ndarray, variations: int
) -> Iterator[tuple[np.ndarray, ...]]:
    random, kinds = np.random.default_rng(1), np.unique(labels)
    # Kinds and circuits are dealt in the order of their families, so that no fold loses much of one family.
    dealt = sorted(kinds.tolist(), key=FAMILY_OF.__getitem__)
    kind_fold = np.array([dealt.index(label) for label in labels]) % _FOLDS
    house_fold = np.unique(houses, return_inverse=True)[1] % _FOLDS
    families = np.array([FAMILY_OF[label] for label in labels])
    circuits = list(dict.fromkeys(design.circuit for design in DESIGNS))
    for fold in range(_FOLDS):
        out = (house_fold == fold) | (kind_fold == fold)
        unseen = [design for design in DESIGNS if design.circuit in circuits[fold::_FOLDS]]
        seen = [design for design in DESIGNS if design not in unseen]
        smaller = _fit_classifier(records[~out], labels[~out], houses[~out], seen, count=1, variations=variations)
        kept = _columns(kinds, np.r_[smaller.kinds, _OTHERS])
        known = np.isin(labels, smaller.kinds)
        for high_mains in (False, True):
            tests = {}
            for part, chosen, names in (
                ("houses left out", out & known, labels),
                ("kinds left out", ~known, families),
            ):
                rows = np.tile(np.flatnonzero(chosen), _RESCALINGS if high_mains else 1)
                tests[part] = _elsewhere(records[rows], True, random) if high_mains else records[rows], names[rows]
            for part, designs in (("simulated", seen), ("circuits left out", unseen)):
                count = round(sum(design.share for design in designs) * variations / 5000)
                tests[part] = _simulated(designs, count, high_mains, random)
            for part, (loads, names) in tests.items():
                probabilities = np.zeros((len(names), len(kinds) + len(_OTHERS)))
                probabilities[:, kept] = smaller.probabilities(loads)
                yield probabilities, _columns(kinds, names), loads.high_mains, np.full(len(names), part)


def _calibrate(kinds: np.ndarray, trial: Trial) -> Calibration:
    settings = []
    for high_mains, shares in _TRIAL_SHARES.items():
        rows = trial.high_mains == high_mains
        parts, part, sizes = np.unique(trial.part[rows], return_inverse=True, return_counts=True)
        weight = (np.array([shares[name] for name in parts]) / sizes)[part]
        settings.append(_settings(kinds, trial.probabilities[rows], trial.truth[rows], weight))
    return Calibration(*map(np.array, zip(*settings, strict=True)))


def _settings(
    kinds: np.ndarray, probabilities: np.ndarray, truth: np.ndarray, weight: np.ndarray
) -> tuple[float, np.ndarray, float]:
    """The sharpness and the bars for one mains. The family's bar is set on the loads that get no kind."""
    rows = np.arange(len(truth))
    sharpness = max(
        np.linspace(0.4, 1.6, 25), key=lambda each: weight @ np.log(sharpened(probabilities, each)[rows, truth] + 1e-3)
    )
    shares, members = sharpened(probabilities, sharpness), membership(kinds)
    of_kinds, of_families = shares[:, : len(kinds)], shares @ members
    confidence, first = of_kinds.max(axis=1), of_kinds.argmax(axis=1)
    # With one bar for all, the kinds that are easy to tell would hide the others' mistakes, or be silenced by them.
    of_kind = first == np.arange(len(kinds))[:, None]
    kind_bars = np.array([_bar(confidence[each], (first == truth)[each], weight[each]) for each in of_kind])
    rest, right = confidence < kind_bars[first], members[truth, of_families.argmax(axis=1)]
    return sharpness, kind_bars, _bar(of_families.max(axis=1)[rest], right[rest], weight[rest])


def _bar(confidence: np.ndarray, right: np.ndarray, weight: np.ndarray) -> float:
    """The lowest confidence from which answers are right often enough, or infinity if there is none."""
    surest = np.argsort(-confidence)
    precision = np.cumsum((weight * right)[surest]) / (np.cumsum(weight[surest]) + _ASSUMED_WRONG)
    return max(_LOWEST_BAR, float(confidence[surest][precision >= SURE_PRECISION].min(initial=np.inf)))
