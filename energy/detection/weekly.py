"""Harmless waste that comes back every week is a habit, which is worth one piece of advice and no more alerts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from energy.detection.episodes import Cause, Episode
from energy.series.spans import DAY_S

WEEK_S = 7 * DAY_S
WEEKS = 3
LOOK_BACK_S = WEEKS * WEEK_S + WEEK_S // 2
SAME_TIME_S = 6 * 3600
FAR_LONGER = 2  # times the habit's length, from which it is an alert again


def without_habits(
    episodes: Sequence[Episode], between: Callable[[int, int], Sequence[Episode]] | None = None
) -> list[Episode]:
    """The episodes that are alerts. `between` finds those of an earlier period, and is asked only if that matters."""
    known = list(filter(_may_be_habit, episodes))
    if known and between:
        first = known[0].start
        known += filter(_may_be_habit, between(first - LOOK_BACK_S, first))
    allowed = ((episode, _allowed_s(episode, known)) for episode in episodes)
    return [
        replace(episode, due=max(episode.due, episode.start + allowed_s))
        for episode, allowed_s in allowed
        if episode.end - episode.start > allowed_s
    ]


def habits_among(episodes: Sequence[Episode]) -> list[Episode]:
    known = list(filter(_may_be_habit, episodes))
    return [episode for episode in known if episode.end - episode.start <= _allowed_s(episode, known)]


def _may_be_habit(episode: Episode) -> bool:
    """Whether it only costs money. Too much power, heat, a fridge's faults and an admin's limit always alert."""
    always_alerts = episode.urgent or episode.past_admins_limit or episode.cause == Cause.LONG_COOLING
    return episode.kind in ("overrun", "vacancy") and not always_alerts


def _allowed_s(episode: Episode, known: Sequence[Episode]) -> int:
    return FAR_LONGER * _usual_length_s(episode, known) if _may_be_habit(episode) else 0


def _usual_length_s(episode: Episode, known: Sequence[Episode]) -> int:
    """How long its like lasted at this time in two of the last three weeks, or at any time in all three. Else 0."""
    any_time, same_time = [0] * WEEKS, [0] * WEEKS
    for each in known:
        ago_s, length_s = episode.start - each.start, each.end - each.start
        weeks = round(ago_s / WEEK_S)
        if each.kind == episode.kind and 1 <= weeks <= WEEKS:
            any_time[weeks - 1] = max(any_time[weeks - 1], length_s)
            if abs(ago_s - weeks * WEEK_S) <= SAME_TIME_S:
                same_time[weeks - 1] = max(same_time[weeks - 1], length_s)
    return max(min(any_time), sorted(same_time)[-2])
