"""Wattward's alerts on a recording, as a live home meets them and as an upload does."""

from collections.abc import Iterator
from itertools import groupby

from energy.detection.episodes import CONTEXT_S, Episode, find_episodes
from energy.detection.evidence import DayOfReadings
from energy.detection.learning import Learned, learn, learn_from
from energy.detection.mending import mended
from energy.detection.rules import apply_rules
from energy.detection.weekly import without_habits
from energy.evaluation.recordings import Recording
from energy.series.spans import DAY_S


def episodes_of(recording: Recording, learned: Learned | None = None) -> list[Episode]:
    """The episodes, habits included. Unless limits are given they are learned from this recording, faults and all."""
    learned = learned or learn(recording.days(), recording.kind)
    limits, kind = learned.thresholds, recording.kind
    empty = recording.occupied.where(recording.occupied.values == 0)
    outline, _ = apply_rules(recording.power, empty, limits, needs_presence=kind.needs_presence)
    return find_episodes(mended(outline, limits), kind, limits, learned.habits)


def alerts_of(recording: Recording) -> list[Episode]:
    """The alerts of an upload of the whole recording, with nothing configured."""
    return without_habits(episodes_of(recording))


def learned_each_day(recording: Recording) -> dict[int, Learned]:
    """For the start of each day with readings, the limits that the days before it teach."""
    days = recording.days()
    read = [DayOfReadings(day) for day in days]
    return {day.start: learn_from(read[:count], recording.kind) for count, day in enumerate(days)}


def episodes_day_by_day(recording: Recording, learned: dict[int, Learned]) -> list[Episode]:
    """Each episode that falls due under its own day's limits. One that is found again under the next is still one."""
    found: list[Episode] = []
    until: dict[str, int] = {}
    for limits, start, end in _periods(learned):
        for episode in episodes_of(recording.between(start - CONTEXT_S, end), limits):
            if episode.end > start:
                if episode.start > until.get(episode.kind, episode.start - 1):
                    found.append(episode)
                until[episode.kind] = episode.end
    return found


def _periods(learned: dict[int, Learned]) -> Iterator[tuple[Learned, int, int]]:
    for limits, group in groupby(learned, learned.__getitem__):
        days = list(group)
        yield limits, days[0], days[-1] + DAY_S
