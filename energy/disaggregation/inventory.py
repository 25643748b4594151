"""Which appliances a home shows evidence of having, and so which of the network's runs to believe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from energy.disaggregation.candidates import RUN, Candidates
from energy.disaggregation.features import Watts
from energy.disaggregation.targets import DAY_SLOTS, SLOT_S, TARGETS
from energy.series.spans import DAY_S
from households.kinds import Kind


class _Bar(NamedTuple):
    shortest_s: int  # of a run, without its pauses
    believed: float  # the least sureness of a run, once the home is known to have the appliance
    evident: float  # from this sureness up a run is evidence, worth 1 if it is certain
    evidence_a_day: float  # less is what the network imagines in homes without the appliance
    least_evidence: float  # however few the days


_BARS = {
    Kind.FRIDGE: _Bar(60, 0.45, 0.7, 2.5, 1.25),  # its evidence is counted in hours, and the others' in runs
    Kind.KETTLE: _Bar(30, 0.7, 0.8, 0.25, 0.2),
    Kind.MICROWAVE: _Bar(30, 0.6, 0.8, 0.15, 0.3),
    Kind.DISHWASHER: _Bar(1500, 0.4, 0.5, 0.15, 0.1),
    Kind.WASHING_MACHINE: _Bar(900, 0.4, 0.65, 0.07, 0.1),
}


@dataclass(frozen=True)
class Inventory:
    """It changes seldom as days are added, since every day's estimates then have to be made again."""

    kinds: tuple[Kind, ...]


def inventory(runs: Sequence[NDArray[np.void]], known_s: int) -> Inventory:
    """From the `Candidates.runs` of all a home's days, and the sum of their `known_s`."""
    every = np.concatenate([np.zeros(0, RUN), *runs])
    every = every[every["start"] >= 0]  # a run over midnight is in both days

    def evident(kind: Kind) -> bool:
        bar, own = _BARS[kind], _long_enough(every, kind)
        worth = np.maximum(own["sureness"] - bar.evident, 0) / (1 - bar.evident)
        evidence = worth @ own["on_slots"] * SLOT_S / 3600 if kind is Kind.FRIDGE else worth.sum()
        return bool(evidence >= max(bar.least_evidence, bar.evidence_a_day * known_s / DAY_S))

    return Inventory(tuple(filter(evident, TARGETS)))


def believed(runs: NDArray[np.void], home: Inventory) -> NDArray[np.void]:
    own = {kind: _long_enough(runs, kind) for kind in home.kinds}
    return np.concatenate([runs[:0], *(each[each["sureness"] >= _BARS[kind].believed] for kind, each in own.items())])


def _long_enough(runs: NDArray[np.void], kind: Kind) -> NDArray[np.void]:
    return runs[(runs["target"] == TARGETS.index(kind)) & (runs["on_slots"] >= _BARS[kind].shortest_s // SLOT_S)]


def estimates(day: Candidates, home: Inventory) -> dict[Kind, Watts]:
    """Watts in each slot of the day, for each appliance that the home has. NaN where the mains is unknown."""
    running = np.zeros((len(TARGETS), DAY_SLOTS), bool)
    for run in believed(day.runs, home):
        running[run["target"], max(run["start"], 0) : run["end"]] = True
    watts = day.watts.astype(np.float32) * running
    return {kind: watts[TARGETS.index(kind)] for kind in home.kinds}
