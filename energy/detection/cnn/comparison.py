"""The CNN's labels beside the rules', as runs of seconds, and what follows for alerts where the two differ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from energy.detection.cnn.glitches import LONGEST_DIP_S
from energy.detection.outline import UNLABELLED, Flag, Label, Outline
from energy.series.spans import Seconds, Spans, all_edges

RUN = np.dtype([("length_s", "<i4"), ("cnn", "i1"), ("rules", "i1")])
# A lone label could otherwise make the whole rest of a run too long.
_SHORTEST_OVERRUN_S = 30


def runs_of(cnn: NDArray[np.int8], rules: NDArray[np.int8]) -> NDArray[np.void]:
    """`RUN` records, from a label for each second."""
    starts = np.flatnonzero(np.append(True, (cnn[1:] != cnn[:-1]) | (rules[1:] != rules[:-1])))
    runs = np.zeros(len(starts), RUN)
    runs["length_s"], runs["cnn"], runs["rules"] = np.diff(starts, append=len(cnn)), cnn[starts], rules[starts]
    return runs


@dataclass(frozen=True, eq=False)
class Comparison:
    """Both labels between each pair of consecutive `edges`."""

    edges: Seconds
    cnn: NDArray[np.int8]
    rules: NDArray[np.int8]

    @classmethod
    def of(cls, stored: list[tuple[int, NDArray[np.void]]], rules: Outline, start: int, end: int) -> "Comparison":
        """From the start and the runs of each labelled day, in order.

        Where the rules' label has changed since, so have the readings or the settings, and the CNN's no longer holds.
        """
        blank = np.array([(0, UNLABELLED, UNLABELLED)], RUN).tobytes()
        runs = np.frombuffer(blank + b"".join(day.tobytes() + blank for _, day in stored), RUN)
        bounds = (at + np.append(0, np.cumsum(day["length_s"], dtype=np.int64)) for at, day in stored)
        starts = np.concatenate([[min(start, rules.start)], *bounds])
        edges = all_edges(np.concatenate((starts, rules.edges)).clip(start, end))
        then = runs[np.searchsorted(starts, edges[:-1], "right") - 1]
        now = rules.labels()[np.searchsorted(rules.edges, edges[:-1], "right") - 1]
        return cls(edges, np.where(then["rules"] == now, then["cnn"], np.int8(UNLABELLED)), now)

    @property
    def lengths_s(self) -> Seconds:
        return np.diff(self.edges)

    @property
    def differs(self) -> NDArray[np.bool_]:
        return (self.cnn != self.rules) & (self.cnn != UNLABELLED)

    def agrees_on(self, labels: tuple[Label, ...]) -> bool | None:
        """Whether the CNN gives one of these to most of the seconds that either does; None if there are none."""
        by_cnn = np.isin(self.cnn, labels)
        either_s = self.lengths_s[(by_cnn | np.isin(self.rules, labels)) & (self.cnn != UNLABELLED)].sum()
        return bool(2 * self.lengths_s[by_cnn].sum() >= either_s) if either_s else None

    def conditions(self, rules: Outline) -> dict[int, Spans]:
        """The rules' conditions that the CNN's labels change. Power that was measured as too high always stands."""
        said = {label: Spans.where(self.edges, self.differs & (self.cnn == label)) for label in Label}
        vacancy, good = said[Label.VACANCY], said[Label.GOOD]
        # Label 3 has two causes. Power that the rules did not find high was so only if it dropped out for a moment.
        late = Spans.where(self.edges, self.cnn == Label.OVERLOAD) - rules.where(Flag.HIGH).bridged(LONGEST_DIP_S + 1)
        lasting = late.bridged(LONGEST_DIP_S + 1)
        late &= lasting[lasting.lengths_s >= _SHORTEST_OVERRUN_S]
        differs = Spans.where(self.edges, self.differs)
        return {
            Flag.ON: rules.where(Flag.ON) | late | vacancy,
            Flag.LONG: (rules.where(Flag.LONG) - good - vacancy) | late,
            Flag.VACANT: (rules.where(Flag.VACANT) - good) | vacancy,
            Flag.SWITCH_ON: (rules.where(Flag.SWITCH_ON) - differs) | said[Label.SWITCH_ON],
            Flag.SWITCH_OFF: (rules.where(Flag.SWITCH_OFF) - differs) | said[Label.SWITCH_OFF],
        }
