"""The default method as a household meets it: untaught, taught a little, and finding switchings."""

from collections.abc import Callable, Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from identification import datasets
from identification.evaluation import untaught
from identification.evaluation.table import Row, share_row
from identification.methods import DEFAULT
from identification.methods.answer import Identifier
from identification.waveform.load import Load

_SHOTS = 3
_DRAWS = 20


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
    yield from untaught.load_rows("HFHAD", found)
    place = np.arange(len(found.labels)) - np.searchsorted(found.labels, found.labels)
    tested, split = np.flatnonzero(place % 4), f"taught {_SHOTS} each, {_DRAWS} draws"
    yield share_row("HFHAD", "known again", split, _known_again(found, tested))
    yield share_row("HFHAD", "an untaught appliance not taken for a taught one", split, _not_mistaken(found, tested))


def plaid_cycle_rows(root: Path) -> Iterator[Row]:
    return untaught.load_rows("PLAID cycles", datasets.plaid_cycles(root))


def aku_rows(root: Path) -> Iterator[Row]:
    captures = datasets.aku_captures(root)
    found = datasets.load_set(captures)
    listed_w = np.array([abs(float(each.truth["p_w"])) for each in captures])
    close = np.abs([load.power_w for load in found.loads] / listed_w - 1) <= 0.1
    yield share_row("AKU", "power within 10%", "nothing fitted", close)
    yield from untaught.load_rows("AKU", found)
    mixed, split = np.char.find(found.labels, " + ") >= 0, f"taught {_SHOTS} of each load and mixture, {_DRAWS} draws"
    yield share_row("AKU", "single loads known again", split, _known_again(found, np.flatnonzero(~mixed)))
    yield share_row("AKU", "mixtures known again", split, _known_again(found, np.flatnonzero(mixed)))


def _capacitor_rows(captures: list[datasets.Labelled], loads: list[Load]) -> Iterator[Row]:
    """Teach one bench's capacitor. Bench 1's probes are reversed, so its coils lead as that capacitor does."""
    taught = np.isin([each.member.name for each in captures], [f"bench-3/C_event{n}.txt" for n in (1, 2, 3)])
    identifier = Identifier(DEFAULT, list(compress(loads, taught)), ["capacitor"] * taught.sum())
    named = np.array([identifier.verdict(load).label == "capacitor" for load in loads])
    labels, benches = np.transpose([(each.label, each.group) for each in captures])
    split = "taught 3 of bench 3's capacitors"
    yield share_row("Pitt", "a coil not taken for the capacitor", split, ~named[labels == "L"])
    yield share_row(
        "Pitt", "that bench's capacitors known again", split, named[(labels == "C") & (benches == "bench-3") & ~taught]
    )


def pitt_rows(root: Path) -> Iterator[Row]:
    """Each file holds one switching, 40 to 90 ms in. A second event, or one the wrong way round, is a false one."""
    captures = datasets.pitt_captures(root)
    surveys = [each.survey() for each in captures]
    found = hits = 0
    for each, events in zip(captures, (survey.events for survey in surveys), strict=True):
        found += len(events)
        hits += any(event.direction == each.truth["direction"] and 0.04 <= event.at_s <= 0.09 for event in events)
    yield from _capacitor_rows(captures, [each.load for each in surveys])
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
    "plaid": untaught.plaid_rows,
    "whited": untaught.whited_rows,
    "hfhad": hfhad_rows,
    "plaid-cycles": plaid_cycle_rows,
    "aku": aku_rows,
    "pitt": pitt_rows,
}
