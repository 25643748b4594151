"""The runs of an appliance, measured or estimated."""

from collections.abc import Iterator

from energy.detection.habits import LONGEST_DROPOUT_S
from energy.detection.runs import PROGRAMMES, SOAK_S, Run, find_runs, outline_for_runs
from energy.history import days, profiles
from energy.history.models import Day
from energy.series import store
from energy.series.spans import DAY_S, Spans
from households.kinds import Kind
from households.models import Appliance

FOLLOWED_S = 2 * DAY_S
_SETTLED_S = LONGEST_DROPOUT_S + SOAK_S  # nothing later than this can still belong to a run
_AT_ONCE_S = 14 * DAY_S


def runs_of(appliance: Appliance, start: int, end: int) -> list[Run]:
    """Give those that overlap a period, oldest first, each followed for up to two days beyond it."""
    kind = Kind(appliance.kind)
    runs = find_runs(days.outline(appliance.pk, start - FOLLOWED_S, end + FOLLOWED_S), kind)
    if kind in PROGRAMMES:
        # The stored outline only shows where to look, as it takes a lit display for running.
        periods = Spans.of((run.start_s, run.end_s + _SETTLED_S) for run in runs)
        periods = periods[(periods.end > start) & (periods.start < end)]
        runs = [run for period in periods for run in runs_in_readings(appliance, *period)]
    return [run for run in runs if run.end_s > start and run.start_s < end]


def runs_in_readings(appliance: Appliance, start: int, end: int) -> list[Run]:
    """Give the runs that a period's readings show, whether or not they have been labelled yet."""
    kind, power = Kind(appliance.kind), store.trace(appliance.pk, start, end)
    return find_runs(outline_for_runs(power, profiles.thresholds(appliance), kind), kind)


def runs_before(appliance: Appliance, before: int) -> Iterator[Run]:
    """Give those that began before a time, newest first, reading only as far back as is asked for."""
    stored = Day.objects.filter(appliance=appliance).order_by("-day").values_list("end_s", flat=True)
    while last := stored.filter(first_s__lt=before).first():
        end = min(before, last)
        before = end - _AT_ONCE_S
        yield from (run for run in reversed(runs_of(appliance, before, end)) if run.start_s >= before)
