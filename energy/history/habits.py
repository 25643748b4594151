"""The waste that an appliance repeats every week. It raises no alerts, so it is read off the stored outlines."""

from energy.detection.episodes import CONTEXT_S, Episode, find_episodes
from energy.detection.mending import mended
from energy.detection.weekly import LOOK_BACK_S, habits_among
from energy.history import days, profiles
from households.models import Appliance


def weekly_habits(appliance: Appliance, start: int, end: int) -> list[Episode]:
    """The episodes that began in a period and were habits."""
    learned = profiles.in_force(appliance)
    outline = mended(days.outline(appliance.pk, start - LOOK_BACK_S - CONTEXT_S, end), learned.thresholds)
    found = find_episodes(outline, appliance.judged_as, learned.thresholds, learned.habits)
    return [episode for episode in habits_among(found) if start <= episode.start < end]
