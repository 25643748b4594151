"""Wattward and the two baselines, each as a function from a recording to its alerts."""

from dataclasses import dataclass

import numpy as np

from energy.detection.episodes import Episode, find_episodes
from energy.detection.learning import Learned, learn
from energy.detection.outline import Label, Outline
from energy.detection.rules import apply_rules
from energy.detection.thresholds import Thresholds
from energy.evaluation.recordings import Recording
from energy.series.spans import Spans
from households.kinds import Kind

# Standby watts, greatest watts and longest run in minutes, after Himeur et al., Cognitive Computation 12 (2020).
# Only the television's 65 W and the fridge's 180 W could be checked; docs/detection.md says more.
_PUBLISHED = {
    Kind.TV: (6, 65, 762),
    Kind.FRIDGE: (0, 180, 1050),
    Kind.FREEZER: (0, 180, 1050),
    Kind.LAPTOP: (20, 100, 762),
    Kind.DESKTOP: (12, 250, 762),
    Kind.LAMP: (0, 60, 480),
    Kind.MICROWAVE: (7, 1200, 60),
    Kind.OVEN: (6, 2400, 180),
    Kind.DISHWASHER: (3, 1800, 105),
    Kind.WASHING_MACHINE: (6, 500, 60),
}


@dataclass(frozen=True)
class Alert:
    start: int
    end: int
    due: int
    kind: str | None = None  # a baseline does not say


@dataclass(frozen=True)
class HeldRule:
    """Above a fixed power for a fixed time."""

    power_w: float
    hold_s: int

    def above(self, recording: Recording) -> Spans:
        return recording.power.where(recording.power.values > self.power_w)

    def alerts(self, above: Spans) -> list[Alert]:
        return [Alert(start, end, start + self.hold_s) for start, end in above[above.lengths_s >= self.hold_s]]


def episodes_of(recording: Recording, learned: Learned | None = None) -> list[Episode]:
    """With nothing configured. Unless limits are given they are learned from this recording, faults and all."""
    learned = learned or learn(recording.days(), recording.kind)
    return find_episodes(outline_of(recording, learned.thresholds), recording.kind, learned.thresholds, learned.habits)


def wattward(recording: Recording) -> list[Alert]:
    return [Alert(each.start, each.end, each.due, each.kind) for each in episodes_of(recording)]


def published_rules(recording: Recording) -> list[Alert]:
    """Every run of the overload or the vacancy label. A kind with no published limits has only the second."""
    standby_w, most_w, minutes = _PUBLISHED.get(recording.kind, (5, None, None))
    outline = outline_of(recording, Thresholds(standby_w, standby_w + 5, most_w, minutes))
    flagged = Spans.where(outline.edges, np.isin(outline.labels(), (Label.OVERLOAD, Label.VACANCY)))
    return [Alert(start, end, start + 1) for start, end in flagged]


def outline_of(recording: Recording, limits: Thresholds) -> Outline:
    empty = recording.occupied.where(recording.occupied.values == 0)
    return apply_rules(recording.power, empty, limits, needs_presence=recording.kind.needs_presence)[0]
