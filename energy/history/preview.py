"""The alerts that an appliance would have had under other settings. Nothing is saved."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

from energy.detection.episodes import CONTEXT_S, Episode, find_episodes
from energy.detection.learning import Learned
from energy.detection.outline import Outline
from energy.detection.rules import UNSEEN, apply_rules
from energy.detection.thresholds import Thresholds
from energy.detection.weekly import without_habits
from energy.history import profiles
from energy.history.cnn_labels import alert_outline
from energy.history.occupancy import Occupancy
from energy.history.periods import recorded
from energy.series import store
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Trace
from households.models import Appliance

RECENT_DAYS = 30


@dataclass(frozen=True)
class Preview:
    limits: Thresholds
    episodes: list[Episode]


def recent(appliance: Appliance) -> tuple[int, int] | None:
    """The last days for which it has readings, however long ago those were."""
    known = recorded(appliance)
    return known and (max(known[0], known[1] - RECENT_DAYS * DAY_S), known[1])


def whole_days(appliance: Appliance, start: int, end: int) -> Iterator[Trace]:
    """Its power over the UTC days that a period touches, a few days at a time."""
    return (store.trace(appliance.pk, *window) for window in store.windows(store.days_in(Spans.of([(start, end)]))))


def preview(appliance: Appliance, changes: dict[str, Any], start: int, end: int) -> Preview:
    """`changes` are as for `save_appliance`."""
    changed = copy(appliance)
    for field, value in changes.items():
        setattr(changed, field, value)
    kind = changed.judged_as
    learned = profiles.learned(appliance) if kind == appliance.judged_as else profiles.relearn(appliance, kind)[0]
    learned = learned.overridden(changed.chosen_thresholds)
    replayed = partial(_replayed, changed, learned)
    return Preview(learned.thresholds, without_habits(replayed(start, end), replayed))


def _replayed(changed: Appliance, learned: Learned, start: int, end: int) -> list[Episode]:
    limits = learned.thresholds
    occupancy, parts, states = Occupancy(changed.household), [], [UNSEEN]
    # A run that is too long at the start of the period began at least that long before it.
    lead_s = CONTEXT_S + min(round(60 * (limits.max_run_minutes or 0)), RECENT_DAYS * DAY_S)
    for power in whole_days(changed, start - lead_s, end):
        window = changed, power.start, power.end
        empty, occupied = occupancy.empty(*window), occupancy.occupied(*window)
        part, states = apply_rules(
            power, empty, limits, needs_presence=changed.attended, before=states[-1], occupied=occupied
        )
        parts.append(part)
    outline = Outline.joined(parts, parts[0].start, parts[-1].end)
    outline = alert_outline(changed, outline, limits, range(outline.start // DAY_S, outline.end // DAY_S))
    found = find_episodes(outline, changed.judged_as, limits, learned.habits)
    return [episode for episode in found if episode.start < end and episode.end > start]
