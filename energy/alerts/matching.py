"""Which earlier alert each episode is, once its readings have been judged again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from energy.detection.habits import PAUSE_S

Period = tuple[int, int]


def overlaps(periods: Sequence[Period], others: Sequence[Period], slack_s: int = 0) -> list[list[int]]:
    """For each period, the indices of the others that overlap it or lie less than `slack_s` from it."""
    start, end = np.array(others, np.int64).reshape(-1, 2).T
    order = np.argsort(start, kind="stable")
    start, end = start[order] - slack_s, end[order] + slack_s
    reach = np.maximum.accumulate(end)
    found = []
    for first, last in periods:
        near = slice(np.searchsorted(reach, first, "right"), np.searchsorted(start, last))
        found.append(order[near][end[near] > first].tolist())
    return found


def matched_ids(episodes: Sequence[Period], earlier: Mapping[int, Period]) -> list[int | None]:
    """For each episode of one kind, the id of the earlier alert that it is, or None if it is new.

    Of alerts that have become one, the oldest stays; of an alert's pieces, the one most like it keeps the id.
    So a change and its reversal give every episode the id that it had.
    """
    ids = list(earlier)
    # So short a pause does not end an episode, so an alert that has moved by less is still the same.
    near = overlaps(episodes, list(earlier.values()), PAUSE_S)
    pairs = sorted(
        (-_likeness(episodes[episode], earlier[ids[other]]), ids[other], episode)
        for episode, others in enumerate(near)
        for other in others
    )
    chosen: dict[int, int] = {}
    taken = set()
    for _, pk, episode in pairs:
        if episode not in chosen and pk not in taken:
            chosen[episode] = pk
            taken.add(pk)
    absorbed = defaultdict(list)
    for _, pk, episode in pairs:
        if pk not in taken:
            absorbed[episode].append(pk)
            taken.add(pk)
    return [min([chosen[index], *absorbed[index]]) if index in chosen else None for index in range(len(episodes))]


def _likeness(one: Period, other: Period) -> float:
    """The time that they share over the time that they span. It is negative if they lie apart."""
    shared_s = min(one[1], other[1]) - max(one[0], other[0])
    return shared_s / max(max(one[1], other[1]) - min(one[0], other[0]), 1)
