"""The days on which a home looked empty, and of which nobody has yet said whether it was."""

from energy.detection.habits import covered_s
from energy.history.models import MeterState
from energy.series.spans import Spans
from households.models import Household


def unanswered(household: Household) -> list[tuple[int, int]]:
    """Each run's start and end, latest first. One that is mostly within an absence or a stay has its answer."""
    looked = MeterState.objects.filter(pk=household.pk).values_list("empty_looking", flat=True).first()
    if not looked:
        return []
    runs = Spans.of(map(tuple, looked))
    answers = (rows.values_list("start_s", "end_s") for rows in (household.aways, household.stays))
    answered = Spans.of(period for periods in answers for period in periods)
    return list(runs[2 * covered_s(runs, answered) < runs.lengths_s])[::-1]
