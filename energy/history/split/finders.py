"""The ways in which appliances are found in a home's use. A new one is a class here or beside it, in `FINDERS`."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from energy.disaggregation import inventory
from energy.disaggregation.candidates import RUN, Candidates, candidates
from energy.disaggregation.features import Watts
from energy.disaggregation.targets import TARGETS
from energy.history.split.channels import Estimate
from energy.history.split.inputs import Inputs
from energy.history.split.loads import LargeLoads
from energy.history.split.use import Unmeasured


class Finder(Protocol):
    name: str

    def examine(self, use: Unmeasured, earlier: Mapping[str, bytes]) -> tuple[bytes, bytes]:
        """A small summary of a UTC day and its detail, from the samples of the day and its margins.

        `earlier` has the details of the finders before this one, by name.
        """

    def conclude(self, inputs: Inputs, summaries: Mapping[int, bytes], known_s: Mapping[int, int]) -> Any:
        """What the home has, from each day's summary. When its `repr` changes, every day is estimated again."""

    def estimates(self, day: int, detail: bytes, conclusion: Any, use_w: Watts) -> Mapping[Estimate, Watts]:
        """Watts in each slot of the day, for everything that the home has. `use_w` is what no plug measured."""


class CommonAppliances:
    """The fridge, kettle, microwave, dishwasher and washing machine, by the shipped network."""

    name = "common"

    def examine(self, use: Unmeasured, earlier: Mapping[str, bytes]) -> tuple[bytes, bytes]:
        found = candidates(use.sharp_w)
        return found.runs.tobytes(), found.to_bytes()

    def conclude(
        self, inputs: Inputs, summaries: Mapping[int, bytes], known_s: Mapping[int, int]
    ) -> inventory.Inventory:
        """A day on which a plug took a kind out of the mains says nothing of that kind."""
        plugged = {day: inputs.plugged_kinds(day) for day in summaries}
        home: inventory.Inventory = {}
        for kind in TARGETS:
            runs = {day: np.frombuffer(each, RUN) for day, each in summaries.items() if kind not in plugged[day]}
            home |= inventory.inventory(runs, sum(known_s[day] for day in runs), [kind])
        return home

    def estimates(
        self, day: int, detail: bytes, conclusion: inventory.Inventory, use_w: Watts
    ) -> dict[Estimate, Watts]:
        found = inventory.estimates(day, Candidates.from_bytes(detail), conclusion, use_w)
        return {Estimate(kind.value, f"{kind.label} (estimated)", kind): watts for kind, watts in found.items()}


# Each gets only the power that those before it left.
FINDERS: list[Finder] = [CommonAppliances(), LargeLoads()]
