"""Which appliances a home shows evidence of having, and so which of the network's runs to believe."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from energy.disaggregation.candidates import RUN, Candidates
from energy.disaggregation.features import Watts
from energy.disaggregation.signature import Signature
from energy.disaggregation.targets import SLOT_S, TARGETS
from energy.series.spans import DAY_S
from households.kinds import Kind

# What the home has. It changes seldom as days are added, since every day's estimates then have to be made again.
Inventory = dict[Kind, Signature]


class _Bar(NamedTuple):
    shortest_s: int  # of a run, without its pauses
    believed: float  # the least sureness of a run, once the home is known to have the appliance
    evident: float  # from this sureness up a run is evidence, worth 1 if it is certain
    evidence_a_day: float  # less is what the network imagines in homes without the appliance
    least_evidence: float  # to which that is added


_BARS = {
    Kind.FRIDGE: _Bar(60, 0.45, 0.8, 1.5, 0.5),  # its evidence is counted in hours, and the others' in runs
    Kind.KETTLE: _Bar(30, 0.55, 0.8, 0.2, 0.1),
    Kind.MICROWAVE: _Bar(30, 0.55, 0.6, 0.16, 0.7),
    Kind.DISHWASHER: _Bar(1500, 0.4, 0.5, 0.04, 0.03),
    Kind.WASHING_MACHINE: _Bar(900, 0.4, 0.65, 0.06, 0.15),
}
_WITH_ONE_STEP = Kind.KETTLE, Kind.MICROWAVE, Kind.DISHWASHER  # fridges are several, and a wash may be cold
_ALIKE_ODDS, _UNLIKE_ODDS = 1.2, -2.5  # what the home's own step, or clearly another, adds to a run's log-odds


def inventory(runs: Mapping[int, NDArray[np.void]], known_s: int, kinds: Iterable[Kind] = TARGETS) -> Inventory:
    """From the `Candidates.runs` of each of a home's days, by its number, and the sum of their `known_s`."""
    every = np.concatenate([np.zeros(0, RUN), *runs.values()])
    days = np.repeat(np.array([*runs], np.int64), [len(each) for each in runs.values()])
    found = {}
    for kind in kinds:
        bar = _BARS[kind]
        own = _is_long_enough(every, kind) & (every["start"] >= 0)  # a run over midnight is in both days
        worth = np.maximum(every["sureness"][own] - bar.evident, 0) / (1 - bar.evident)
        evidence = worth @ every["on_slots"][own] * SLOT_S / 3600 if kind is Kind.FRIDGE else worth.sum()
        if evidence >= bar.least_evidence + bar.evidence_a_day * known_s / DAY_S:
            found[kind] = Signature.of(every[own], days[own]) if kind in _WITH_ONE_STEP else Signature()
    return found


def estimates(day: int, found: Candidates, home: Inventory, mains_w: Watts) -> dict[Kind, Watts]:
    """Watts in each slot of the day, for each appliance that the home has. NaN where the mains is unknown."""
    runs, believed = found.runs, np.zeros(len(found.runs), bool)
    for kind, signature in home.items():
        likeness = signature.likeness(runs, day)
        odds = logit(runs["sureness"]) + _ALIKE_ODDS * (likeness > 0) + _UNLIKE_ODDS * (likeness < 0)
        believed |= _is_long_enough(runs, kind) & (odds >= logit(_BARS[kind].believed))
    watts = found.power_w(believed)
    # Together they cannot draw more than the mains did.
    watts *= np.minimum(np.maximum(mains_w, 0) / np.maximum(watts.sum(axis=0), 1), 1)
    return {kind: watts[TARGETS.index(kind)] for kind in home}


def _is_long_enough(runs: NDArray[np.void], kind: Kind) -> NDArray[np.bool_]:
    return np.asarray((runs["target"] == TARGETS.index(kind)) & (runs["on_slots"] * SLOT_S >= _BARS[kind].shortest_s))
