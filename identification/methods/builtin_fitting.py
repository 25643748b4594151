"""Fitting the built-in model on PLAID's records, and calibrating it for other houses, mains and kinds."""

from dataclasses import replace

import numpy as np

from identification.methods import traits as made
from identification.methods.builtin import Calibration, Classifier, KindModel, membership, sharpened
from identification.methods.families import ELECTRONICS, FAMILIES, FAMILY_OF, HEATING
from identification.methods.networks import fit_networks
from identification.methods.traits import Traits
from identification.methods.trees import fit_trees

SURE_PRECISION = 0.95
_VARIATIONS = 100_000
_FOLDS = 6
_LOWEST_BAR = 0.5
_RESCALINGS = 4
_WITHOUT_RELATIVES = "microwave"  # Nothing else in a home has a magnetron's supply.
# On low mains and on high. PLAID holds no make that was built for 230 V, so there even a known kind is half a stranger.
_STRANGERS_SHARE = (0.2, 0.5)


def fit_model(signatures: np.ndarray, labels: np.ndarray, houses: np.ndarray, *, effort: float = 1.0) -> KindModel:
    """Fit and calibrate the model. `effort` scales the number of variations that it learns from."""
    records = Traits.of(signatures)
    classifier = _fit_classifier(records, labels, houses, count=6, variations=round(effort * _VARIATIONS))
    return KindModel(classifier, _calibrate(records, labels, houses, variations=round(effort * _VARIATIONS)))


def _fit_classifier(
    records: Traits, labels: np.ndarray, houses: np.ndarray, *, count: int, variations: int
) -> Classifier:
    """Every kind counts equally, and within a kind every house."""
    random = np.random.default_rng(0)
    kinds, targets = np.unique(labels, return_inverse=True)
    _, unit, in_unit = np.unique(np.c_[labels, houses], axis=0, return_inverse=True, return_counts=True)
    weight = 1 / in_unit[unit]
    weight /= np.bincount(targets, weight)[targets]
    other = {family: len(kinds) + place for place, family in enumerate([*FAMILIES, None])}
    relative = np.array([other[FAMILY_OF[label]] for label in labels])
    lessons: list[tuple[Traits, np.ndarray | int]] = []

    def drawn(size: float) -> np.ndarray:
        return random.choice(len(targets), round(size), p=weight / weight.sum())

    for share, strangers, recorded_by in _RECORDINGS:
        size = share * variations
        rows, kin = drawn(size * (1 - strangers)), drawn(size * strangers * 0.6)
        kin, tenth = kin[labels[kin] != _WITHOUT_RELATIVES], round(size * strangers / 10)
        lessons += [
            (recorded_by(loads, random), wanted)
            for loads, wanted in [
                (made.another_unit(records[rows], random), targets[rows]),
                (made.relatives(records[kin], random), relative[kin]),
                (made.resistors(tenth * 3 // 2, random), other[HEATING]),
                (made.small_supplies(tenth, random), other[ELECTRONICS]),
                (made.corrected_supplies(tenth, 20, 400, random), other[ELECTRONICS]),
                # So large a supply may drive a compressor, a drum or an induction hob.
                (made.corrected_supplies(tenth // 2, 400, 3000, random), other[None]),
            ]
        ]
    lessons.append((made.anything(round(0.05 * variations), random), other[None]))
    inputs = np.concatenate([loads.inputs() for loads, _ in lessons])
    classes = np.concatenate([np.broadcast_to(wanted, len(loads.lag_deg)) for loads, wanted in lessons])
    networks = fit_networks(inputs, classes, count=count, epochs=2)

    true = replace(records, lag_deg=records.lag_deg + records.probe_lead_deg)
    both = np.r_[records.inputs(), true.inputs()], np.r_[targets, targets], np.r_[weight, 0.3 * weight]
    return Classifier(kinds, networks, fit_trees(*both, count=16 * max(count, 2)))


def _abroad(loads: Traits, random: np.random.Generator) -> Traits:
    return made.at_230_v(made.another_instrument(loads, random), random)


# Each way of recording: its share of the variations, the share of those that are of no known kind, and its effect.
_RECORDINGS = [
    (0.45, 0.1, lambda loads, _: loads),
    (0.1, 0.2, made.another_instrument),
    (0.4, 0.5, _abroad),
]


def _calibrate(records: Traits, labels: np.ndarray, houses: np.ndarray, *, variations: int) -> Calibration:
    """Calibrate on what smaller classifiers say of the houses and the kinds that each was fitted without."""
    random, kinds = np.random.default_rng(0), np.unique(labels)
    # Dealt in the order of their families, so that no fold loses two of a family.
    dealt = sorted(kinds.tolist(), key=FAMILY_OF.__getitem__)
    kind_fold = np.array([dealt.index(label) for label in labels]) % _FOLDS
    house_fold = np.unique(houses, return_inverse=True)[1] % _FOLDS
    columns = [*kinds.tolist(), *FAMILIES, None]
    own = np.array([columns.index(label) for label in labels])
    relative = np.array([columns.index(FAMILY_OF[label]) for label in labels])
    low: list[tuple[np.ndarray, np.ndarray]] = []
    high: list[tuple[np.ndarray, np.ndarray]] = []
    for fold in range(_FOLDS):
        out = (house_fold == fold) | (kind_fold == fold)
        smaller = _fit_classifier(records[~out], labels[~out], houses[~out], count=1, variations=variations)
        kept = np.r_[np.isin(kinds, smaller.kinds), np.ones(len(FAMILIES) + 1, bool)]
        rows = np.flatnonzero(out)
        again = np.tile(rows, _RESCALINGS)
        rescaled = _abroad(records[again], random)
        for found, tested, loads in ((low, rows, records[rows]), (high, again, rescaled)):
            probabilities = np.zeros((len(tested), len(columns)))
            probabilities[:, kept] = smaller.probabilities(loads)
            found.append((probabilities, np.where(kept[own], own, relative)[tested]))
    settings = []
    for found, share in zip((low, high), _STRANGERS_SHARE, strict=True):
        probabilities, truth = map(np.concatenate, zip(*found, strict=True))
        settings.append(_settings(kinds, probabilities, truth, share))
    return Calibration(*np.transpose(settings))


def _settings(
    kinds: np.ndarray, probabilities: np.ndarray, truth: np.ndarray, strangers_share: float
) -> tuple[float, float, float]:
    """The sharpness and the two bars for one mains. The family's bar is set on the loads that get no kind."""
    stranger, rows = truth >= len(kinds), np.arange(len(truth))
    weight = np.where(stranger, strangers_share / stranger.sum(), (1 - strangers_share) / (~stranger).sum())
    sharpness = max(
        np.linspace(0.4, 1.6, 25), key=lambda each: weight @ np.log(sharpened(probabilities, each)[rows, truth] + 1e-3)
    )
    shares, members = sharpened(probabilities, sharpness), membership(kinds)
    of_kinds, of_families = shares[:, : len(kinds)], shares @ members
    kind_bar = _bar(of_kinds.max(axis=1), of_kinds.argmax(axis=1) == truth, weight)
    rest, right = of_kinds.max(axis=1) < kind_bar, members[truth, of_families.argmax(axis=1)]
    return sharpness, kind_bar, _bar(of_families.max(axis=1)[rest], right[rest], weight[rest])


def _bar(confidence: np.ndarray, right: np.ndarray, weight: np.ndarray) -> float:
    """The lowest confidence from which answers are right often enough."""
    surest = np.argsort(-confidence)
    precision = np.cumsum((weight * right)[surest]) / np.cumsum(weight[surest])
    return max(_LOWEST_BAR, float(confidence[surest][precision >= SURE_PRECISION].min(initial=1)))
