"""The ways in which appliances are found in a home's use. A new one is a class here or beside it, in `FINDERS`."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from energy.disaggregation import inventory
from energy.disaggregation.candidates import RUN, Candidates, candidates
from energy.disaggregation.features import Watts
from energy.history.split.channels import Estimate
from energy.history.split.loads import LargeLoads
from energy.history.split.use import Unmeasured
from households.models import Household


class Finder(Protocol):
    name: str

    def examine(self, use: Unmeasured, earlier: Mapping[str, bytes]) -> tuple[bytes, bytes]:
        """A small summary of a UTC day and its detail, from the samples of the day and its margins.

        `earlier` has the details of the finders before this one, by name.
        """

    def conclude(self, household: Household, summaries: Mapping[int, bytes], known_s: int) -> Any:
        """What the home has, from each day's summary. When its `repr` changes, every day is estimated again."""

    def estimates(self, day: int, detail: bytes, conclusion: Any, use_w: Watts) -> Mapping[Estimate, Watts]:
        """Watts in each slot of the day, for everything that the home has. `use_w` is what no plug measured."""


class CommonAppliances:
    """The fridge, kettle, microwave, dishwasher and washing machine, by the shipped network."""

    name = "common"

    def examine(self, use: Unmeasured, earlier: Mapping[str, bytes]) -> tuple[bytes, bytes]:
        found = candidates(use.sharp_w)
        return found.runs.tobytes(), found.to_bytes()

    def conclude(self, household: Household, summaries: Mapping[int, bytes], known_s: int) -> inventory.Inventory:
        return inventory.inventory({day: np.frombuffer(runs, RUN) for day, runs in summaries.items()}, known_s)

    def estimates(
        self, day: int, detail: bytes, conclusion: inventory.Inventory, use_w: Watts
    ) -> dict[Estimate, Watts]:
        found = inventory.estimates(day, Candidates.from_bytes(detail), conclusion, use_w)
        return {Estimate(kind.value, f"{kind.label} (estimated)", kind): watts for kind, watts in found.items()}


# Each gets only the power that those before it left.
FINDERS: list[Finder] = [CommonAppliances(), LargeLoads()]
