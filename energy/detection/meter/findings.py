"""Everything that a meter's readings show, with each load in one episode."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from energy.detection.episodes import Episode
from energy.detection.meter.absence import vacancies
from energy.detection.meter.drift import drifts
from energy.detection.meter.excess import Cause, episode
from energy.detection.meter.load import HOUR_S, Load
from energy.detection.meter.long_loads import long_loads
from energy.detection.meter.short_loads import AVERAGED, STEADY, short_loads
from energy.detection.meter.usual import Usual
from energy.detection.thresholds import OVERLOAD_SHARE
from energy.series.spans import Spans

_ALIKE_POWER = 1.3
_ALIKE_DURATION = 1.5


def find_episodes(load: Load, empty: Spans, *, with_drifts: bool = True) -> list[Episode]:
    """In order of start. `empty` is when the home is known to have been so."""
    usual = Usual(load)
    long = list(long_loads(usual))
    loads, vacant = unusual(usual, long), list(vacancies(usual, empty))
    # A load that was on mostly with nobody there is told as that. Otherwise the absences within it are no news.
    loads = [each for each in loads if 2 * _shared_s(each, vacant) < each.end - each.start]
    found = [*loads, *(each for each in vacant if not _shared_s(each, loads))]
    if with_drifts:
        found += drifts(load, times_of(found), times_of(each for each in long if each.kind == "drift"))
    return sorted(found, key=lambda each: each.start)


def overloads(load: Load, contracted_w: float) -> list[Episode]:
    """The quarter hours whose mean came near the contracted power."""
    limit_w = OVERLOAD_SHARE * contracted_w
    near = Spans.where(np.arange(len(load.edges)), load.mean_w >= limit_w)
    found = []
    for first, after in near:
        mean_w, due = float(load.mean_w[first:after].mean()), int(load.edges[first + 1])
        found.append(episode(load, "overload", Cause.CONTRACTED_POWER, (first, after), due, mean_w))
    return [replace(each, limit=limit_w) for each in found]


def unusual(usual: Usual, long: Iterable[Episode]) -> list[Episode]:
    """Add the short loads to the long ones, less those that stayed to become a drift."""
    found = [each for each in long if each.kind == "unusual"]
    long_times = times_of(found)
    for power_w, rule in (usual.load.least_w, STEADY), (usual.load.mean_w, AVERAGED):
        for short in short_loads(usual, power_w, rule, long_times):
            place = next((place for place, each in enumerate(found) if _shared_s(short, [each])), None)
            if place is None:
                found.append(short)
            else:
                found[place] = replace(found[place], due=max(min(found[place].due, short.due), found[place].start))
    return found


def is_like(found: Episode, normal_w: float, normal_s: int) -> bool:
    """Whether an episode has about the extra power of one that a resident called normal, and is not much longer."""
    alike = normal_w / _ALIKE_POWER <= extra_w(found) <= normal_w * _ALIKE_POWER
    return alike and (found.kind == "vacancy" or found.duration_s <= _ALIKE_DURATION * normal_s)


def extra_w(found: Episode) -> float:
    return found.energy_wh * HOUR_S / found.duration_s


def times_of(episodes: Iterable[Episode]) -> Spans:
    return Spans.of((each.start, each.end) for each in episodes)


def _shared_s(one: Episode, others: Sequence[Episode]) -> int:
    return sum(max(min(one.end, other.end) - max(one.start, other.start), 0) for other in others)
