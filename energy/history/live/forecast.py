"""When a live appliance's next alert could fall due, found by asking the detector about the worst that could follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from energy.detection.episodes import VACANCY_S, Episode, find_episodes
from energy.detection.habits import LONGEST_DROPOUT_S, PAUSE_S, Habits
from energy.detection.learning import Learned
from energy.detection.outline import STRETCH, Flag, Outline
from energy.detection.thresholds import Thresholds
from households.kinds import Kind
from households.models import Appliance

HORIZON_S = 900
_ON = Flag.KNOWN | Flag.ON


@dataclass(frozen=True)
class Forecast:
    """A live appliance's episodes up to its latest reading, and when they could next change."""

    episodes: list[Episode]
    due_s: int | None
    open_until_s: int | None  # when the first of those that go on is over, unless more readings extend it
    held: bool  # the latest reading still counts


def forecast_of(
    appliance: Appliance, learned: Learned, outline: Outline, found: list[Episode], live: list[Any], now_s: int
) -> Forecast:
    """Forecast its alerts. `learned` includes the admin's values; `live` has its live segments' `store.REACH`."""
    _, last_ms, _, _, step_s, hold_s, tail_s = max(live, key=lambda reach: reach[1])
    held = tail_s > 1 and last_ms // 1000 + tail_s > now_s + 1
    known = np.flatnonzero(outline.has(Flag.KNOWN))
    past = Outline(outline.start, outline.stretches[: known[-1] + 1 if len(known) else 0])
    end = past.end
    if end < now_s - LONGEST_DROPOUT_S:
        return Forecast(found, None, None, held)
    # An episode that lasts to the latest reading of a slow plug is not over until its next one is overdue.
    # A value that is held for longer than a step has had that wait already.
    wait_s = min(hold_s, LONGEST_DROPOUT_S) if step_s == tail_s else 0
    found = [replace(e, pause_s=max(e.pause_s, wait_s)) if e.end == end else e for e in found]
    due_s = next_due(past, appliance.judged_as, learned.thresholds, learned.habits, attended=appliance.attended)
    open_until_s = min((e.end + e.pause_s for e in found if e.end + e.pause_s > now_s), default=None)
    return Forecast(found, due_s, open_until_s, held)


def next_due(past: Outline, kind: Kind, limits: Thresholds, habits: Habits, *, attended: bool) -> int | None:
    """The earliest that an alert could fall due within `HORIZON_S`, leaving aside an overload that has not begun."""
    end = past.end
    dues = [end + VACANCY_S] if attended else []
    # A harmless episode falls due by its energy, so the appliance is taken to go on at its latest power.
    latest = past.stretches[past.has(Flag.ON)][-1:]
    power_w = float((3600 * latest["energy_wh"] / latest["length_s"]).sum())
    for future in _worst_continuations(past, limits, habits, attended):
        stretches = [(length_s, flags, 0, power_w * length_s / 3600, power_w) for length_s, flags in future if length_s]
        added = np.array(stretches, STRETCH)
        outline = Outline(past.start, np.frombuffer(past.stretches.tobytes() + added.tobytes(), STRETCH))
        dues += [episode.due for episode in find_episodes(outline, kind, limits, habits) if episode.due > end]
    return min(dues, default=None)


def _worst_continuations(
    past: Outline, limits: Thresholds, habits: Habits, attended: bool
) -> Iterator[list[tuple[int, int]]]:
    end = past.end

    def lately(flag: int, within_s: int) -> bool:
        return bool(past.lengths_within(end - within_s, end)[past.has(flag)].any())

    if lately(Flag.HIGH, PAUSE_S):
        yield [(HORIZON_S, _ON | Flag.HIGH)]
    if attended and lately(Flag.VACANT, LONGEST_DROPOUT_S):
        yield [(HORIZON_S, _ON | Flag.EMPTY | Flag.VACANT)]
    if limits.max_run_minutes is not None:
        allowed_s, on = round(limits.max_run_minutes * 60), past.where(Flag.ON)
        if allowed_s < HORIZON_S or lately(Flag.ON, LONGEST_DROPOUT_S):
            run_s = int(on.lengths_s[-1]) if len(on) and on.end[-1] == end else 0
            left_s = min(max(allowed_s - run_s, 0), HORIZON_S)
            yield [(left_s, _ON), (HORIZON_S - left_s, _ON | Flag.LONG)]
    if habits.max_rest_minutes is not None:
        yield [(HORIZON_S, Flag.KNOWN)]
