"""Bringing labels, rollups and alerts up to date with readings and settings."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from energy.history.deriving import Outcome, draft_of, write
from energy.history.live.compaction import retime
from energy.history.meter.judging import judge
from energy.history.models import MeterState
from energy.history.occupancy import Occupancy
from energy.history.placement.review import review
from energy.history.threads import in_two_threads
from energy.series import store
from energy.series.models import Stale
from households.jobs import Progress, no_progress
from households.models import Appliance, Household

_WORTH_TWO_THREADS = 2_000_000  # readings; with fewer, the work is mostly Python's, which threads do not share
_WRITTEN_TOGETHER = 16  # appliances; live writes wait meanwhile


def refresh_household(household: Household, progress: Progress = no_progress) -> None:
    marks = Stale.objects.filter(appliance__household=household, cause__in=Stale.LEFT_TO_A_JOB)
    if len(behind := sorted(set(marks.values_list("appliance", flat=True)))) > 1:
        segments = store.affecting(behind, *store.ALL_TIME)
        if segments.aggregate(all=Sum("count", default=0))["all"] >= _WORTH_TWO_THREADS:
            # Work grows with the changes in a signal, and so does its packed size.
            sizes = dict(segments.values_list("channel").annotate(size=Sum(Length("data"))))
            behind.sort(key=lambda pk: -sizes.get(pk, 0))
            in_two_threads(partial(_refresh_marked, Stale.objects.all()), behind, progress)
    refresh(_appliance_ids([household.pk]), progress)


def refresh(appliance_ids: Sequence[int], progress: Progress = no_progress) -> None:
    """Returns once everything that was stale for these appliances at the call is current."""
    while appliance_ids:
        household_ids = set(Appliance.objects.filter(pk__in=appliance_ids).values_list("household", flat=True))
        for household_id in household_ids:
            retime(household_id)
        behind = _refresh_marked(Stale.objects.all(), appliance_ids, progress)
        for household_id in household_ids:
            if review(household_id):
                behind.add(household_id)
            judge(household_id)
        appliance_ids, progress = _appliance_ids(behind), no_progress


def catch_up(household: Household) -> None:
    """Before a read: take in the latest live readings. An import under way is left to its own job."""
    marks = Stale.objects.filter(appliance__household=household)
    while marks.exists():
        retime(household.pk)
        behind = marks.exclude(cause=Stale.Cause.HELD, start_s__gt=time.time())
        causes = set(behind.values_list("appliance_id", "cause").distinct())
        in_a_job = {pk for pk, cause in causes if cause in Stale.LEFT_TO_A_JOB}
        if not _refresh_marked(Stale.objects.all(), list({pk for pk, _ in causes} - in_a_job), no_progress):
            break
    if review(household.pk):
        refresh_household(household)
    judge(household.pk)


def refresh_latest(appliance_ids: Sequence[int]) -> None:
    """Leaves out the long work: imports, changed settings and backlogs of live readings."""
    _refresh_marked(Stale.objects.filter(cause__in=Stale.QUICK), appliance_ids, no_progress)
    behind = MeterState.objects.filter(household__channels__in=appliance_ids, stale_from_s__isnull=False)
    for household_id in set(behind.values_list("pk", flat=True)):
        judge(household_id)


def _appliance_ids(household_ids: Iterable[int]) -> list[int]:
    return list(Appliance.objects.filter(household__in=household_ids).values_list("pk", flat=True))


def _refresh_marked(marks: QuerySet[Stale], appliance_ids: Sequence[int], progress: Progress) -> set[int]:
    """Refresh the appliances that have such marks. Gives the households whose presence that put out of date."""
    presence_changed: set[int] = set()
    fields = ("pk", "appliance_id", "start_s", "end_s", "cause")
    waiting = list(marks.filter(appliance_id__in=appliance_ids).values_list(*fields, named=True))
    while waiting:
        conflicts = set()
        for appliance, outcome in _attempts(waiting, progress):
            if outcome is Outcome.CONFLICT:
                conflicts.add(appliance.pk)
            elif outcome is Outcome.PRESENCE_CHANGED:
                presence_changed.add(appliance.household_id)
        first_seen = {row.pk for row in waiting}
        waiting = list(marks.filter(appliance_id__in=conflicts).values_list(*fields, named=True))
        unfinished = {row.appliance_id for row in waiting if row.pk in first_seen}
        waiting = [row for row in waiting if row.appliance_id in unfinished]
    return presence_changed


def _attempts(marks: list[Any], progress: Progress) -> Iterator[tuple[Appliance, Outcome]]:
    """Try once for each appliance. Its marks were read first, so a change made from here on leaves one of its own."""
    stale: dict[int, list[Any]] = defaultdict(list)
    for row in marks:
        stale[row.appliance_id].append(row)
    occupancy: dict[int, Occupancy] = {}
    began_s = int(time.time())
    # One query, so that the settings are no older than the revision.
    by_id = Appliance.objects.select_related("household", "profile").in_bulk(stale)
    appliances = [by_id[pk] for pk in stale if pk in by_id]
    # SQLite has one write lock, and on a busy site waiting for it takes longer than deriving a few live readings.
    together = connection.vendor == "sqlite" and all(row.cause in Stale.QUICK for row in marks)
    at_once = _WRITTEN_TOGETHER if together else 1
    for first in range(0, len(appliances), at_once):
        lot, drafts = appliances[first : first + at_once], []
        for done, appliance in enumerate(lot, first):
            progress(done / len(appliances), f"Labelling {appliance}")
            if appliance.household_id not in occupancy:
                occupancy[appliance.household_id] = Occupancy(appliance.household)
            drafts.append(draft_of(appliance, stale[appliance.pk], occupancy[appliance.household_id], began_s))
        with transaction.atomic() if len(lot) > 1 else nullcontext():
            outcomes = [write(draft) if draft else Outcome.CONFLICT for draft in drafts]
        yield from zip(lot, outcomes, strict=True)
