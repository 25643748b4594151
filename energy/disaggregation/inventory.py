"""Which appliances a home shows evidence of having, and so which of the network's runs to believe."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.disaggregation.candidates import RUN, Candidates
from energy.disaggregation.features import Watts
from energy.disaggregation.targets import DAY_SLOTS, TARGETS
from households.kinds import Kind


@dataclass(frozen=True)
class Inventory:
    """It changes seldom as days are added, since every day's estimates then have to be made again."""

    kinds: tuple[Kind, ...]


def inventory(runs: Sequence[NDArray[np.void]], known_s: int) -> Inventory:
    """From the `Candidates.runs` of all a home's days, and the sum of their `known_s`."""
    every = np.concatenate([np.zeros(0, RUN), *runs])
    return Inventory(
        tuple(kind for row, kind in enumerate(TARGETS) if (every["sureness"][every["target"] == row] > 0.9).any())
    )


def believed(runs: NDArray[np.void], home: Inventory) -> NDArray[np.void]:
    return runs[np.isin(runs["target"], [TARGETS.index(kind) for kind in home.kinds]) & (runs["sureness"] > 0.6)]


def estimates(day: Candidates, home: Inventory) -> dict[Kind, Watts]:
    """Watts in each slot of the day, for each appliance that the home has. NaN where the mains is unknown."""
    running = np.zeros((len(TARGETS), DAY_SLOTS), bool)
    for run in believed(day.runs, home):
        running[run["target"], max(run["start"], 0) : run["end"]] = True
    watts = day.watts.astype(np.float32) * running
    return {kind: watts[TARGETS.index(kind)] for kind in home.kinds}
