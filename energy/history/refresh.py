"""Bringing labels, rollups and alerts up to date with readings and settings.

An appliance's work is computed outside any transaction, then written in one, on condition that no other refresh wrote
first. So there is no lock to lose in a crash, and a page never sees half a relabelling.
"""

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from enum import Enum, auto
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length
from django.utils import timezone

from energy.alerts.reconcile import detected, detected_periods, reconcile
from energy.detection import episodes
from energy.detection.episodes import Episode
from energy.detection.habits import LONGEST_DROPOUT_S
from energy.detection.learning import Learned
from energy.detection.outline import Outline
from energy.detection.presence import HAND_STARTED
from energy.detection.rules import apply_rules
from energy.detection.thresholds import Thresholds
from energy.detection.weekly import LOOK_BACK_S, without_habits
from energy.history import days, profiles
from energy.history.cnn_labels import alert_outline
from energy.history.drift import update_drifts
from energy.history.live import appending, checks
from energy.history.live.compaction import retime
from energy.history.live.forecast import forecast_of
from energy.history.live.witnessed import witnessed
from energy.history.meter.judging import judge
from energy.history.meter.loads import SUPPLIES
from energy.history.meter.marks import mark_from, mark_live
from energy.history.models import Day, MeterState, Profile
from energy.history.occupancy import Occupancy
from energy.history.placement.choosing import is_presumed
from energy.history.placement.review import review
from energy.history.split.marks import LIVE_WAIT_S, mark_split
from energy.history.staleness import mark_power
from energy.history.threads import in_two_threads
from energy.history.uses import record_uses
from energy.series import store
from energy.series.models import Stale
from energy.series.signs import orient
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Trace
from households.jobs import Progress, no_progress
from households.models import Appliance, Household

_WORTH_TWO_THREADS = 2_000_000  # readings; with fewer, the work is mostly Python's, which threads do not share


class _Outcome(Enum):
    WRITTEN = auto()
    CONFLICT = auto()  # another refresh wrote first, or there is more to do than its marks said
    PRESENCE_CHANGED = auto()  # written, and a use of the appliance has put the household's presence out of date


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
        # Stale rows are read before anything else, so that a change made from here on leaves a row of its own.
        stale: dict[int, list[Any]] = defaultdict(list)
        for row in waiting:
            stale[row.appliance_id].append(row)
        occupancy: dict[int, Occupancy] = {}
        conflicts, began_s = set(), int(time.time())
        # One query, so that the settings are no older than the revision.
        appliances = Appliance.objects.select_related("household", "profile").in_bulk(stale)
        for done, appliance_id in enumerate(stale):
            if (appliance := appliances.get(appliance_id)) is None:
                continue
            progress(done / len(stale), f"Labelling {appliance}")
            if appliance.household_id not in occupancy:
                occupancy[appliance.household_id] = Occupancy(appliance.household)
            profile = getattr(appliance, "profile", None) or Profile.objects.get_or_create(pk=appliance_id)[0]
            outcome = _attempt(appliance, profile, stale[appliance_id], occupancy[appliance.household_id], began_s)
            if outcome is _Outcome.CONFLICT:
                conflicts.add(appliance_id)
            elif outcome is _Outcome.PRESENCE_CHANGED:
                presence_changed.add(appliance.household_id)
        first_seen = {row.pk for row in waiting}
        waiting = list(marks.filter(appliance_id__in=conflicts).values_list(*fields, named=True))
        unfinished = {row.appliance_id for row in waiting if row.pk in first_seen}
        waiting = [row for row in waiting if row.appliance_id in unfinished]
    return presence_changed


def _attempt(appliance: Appliance, profile: Profile, stale: list[Any], occupancy: Occupancy, began_s: int) -> _Outcome:
    kind, heard = appliance.judged_as, appending.heard(appliance.pk, stale)
    learned, changes = profiles.learned_in(profile, kind), {}
    period = Spans.of((row.start_s, row.end_s) for row in stale)
    read: dict[tuple[int, int], Trace] = {}
    if not profile.thresholds or any(row.cause in Stale.LEARNING for row in stale):
        if orient(appliance, stale[0].cause):
            return _Outcome.CONFLICT
        before, (learned, read) = learned, profiles.relearn(appliance, kind)
        changes = {"learned_at": timezone.now(), **asdict(learned)}
        if learned != before:
            period = Spans.of([store.ALL_TIME])

    learned = learned.overridden(appliance.chosen_thresholds)
    rows, forecast = _relabel(appliance, learned.thresholds, period, occupancy, read), None
    if rows:
        zone, outline, found = _episodes(appliance, learned, rows)
        live = [reach for reach in store.reaches(appliance.pk, *zone) if reach[store.REACH.index("source__live")]]
        if live and max(rows) >= (began_s - LONGEST_DROPOUT_S) // DAY_S:
            forecast = forecast_of(appliance, learned, outline, found, live, began_s)
            found = forecast.episodes
    # Drift is judged by whole days, so today's live readings cannot change it.
    only_today = all(row.cause in Stale.QUICK for row in stale) and min(rows, default=0) >= began_s // DAY_S

    with transaction.atomic():
        appending.mark_unseen(appliance, stale, heard)
        unchanged = Profile.objects.filter(pk=profile.pk, revision=profile.revision)
        if not unchanged.update(revision=profile.revision + 1, **changes):
            return _Outcome.CONFLICT
        pks = [row.pk for row in stale]
        lots = (Stale.objects.filter(pk__in=pks[first : first + 10_000]) for first in range(0, len(pks), 10_000))
        if sum(lot.delete()[0] for lot in lots) < len(stale):
            # Another refresh did this work after the occupancy here was read, so it may have known better.
            transaction.set_rollback(True)
            return _Outcome.CONFLICT
        if changes and appliance.proposal is not None and not is_presumed(appliance):
            Appliance.objects.filter(pk=appliance.pk).update(proposal=None)
        if rows:
            Day.objects.filter(appliance=appliance, day__in=rows).delete()
            for row in filter(None, rows.values()):
                row.revision = profile.revision + 1
            Day.objects.bulk_create(filter(None, rows.values()), batch_size=500)
            seen_live = witnessed(store.spans_of(live), [appliance.pk], found)
            if found or detected_periods(appliance, *zone):
                reconcile(appliance, detected(appliance).during(*zone), found, seen_live)
            _mark_meter(appliance, stale, rows)
            if not only_today:
                update_drifts(appliance, min(rows))
        if forecast:
            if forecast.held:
                mark_power(appliance.pk, (began_s + 1, store.ALL_TIME[1]), Stale.Cause.HELD)
            checks.expect(appliance.pk, forecast.due_s, forecast.open_until_s, int(time.time()))
        uses_changed = bool(rows) and _record_uses(
            appliance, rows, live=all(row.cause not in Stale.LEFT_TO_A_JOB for row in stale)
        )
    return _Outcome.PRESENCE_CHANGED if uses_changed else _Outcome.WRITTEN


def _mark_meter(appliance: Appliance, stale: list[Any], rows: dict[int, Day | None]) -> None:
    """Note what these rows put out of date in the whole home's alerts and estimates.

    A plug's live readings wait for the meter's.
    """
    if any(row.cause not in Stale.QUICK for row in stale):
        mark_from(appliance.household_id, min(rows) * DAY_S)
        mark_split(appliance.household_id)
    elif appliance.role in SUPPLIES:
        end = max((row.end_s for row in rows.values() if row), default=0)
        mark_live(appliance.household_id, min(row.start_s for row in stale), end)
        mark_split(appliance.household_id, LIVE_WAIT_S)


def _record_uses(appliance: Appliance, rows: dict[int, Day | None], *, live: bool) -> bool:
    if live and appliance.judged_as not in HAND_STARTED:
        return False
    # No job is coming after live readings, and marks that waited for one would hold up the household's live alerts.
    cause = Stale.Cause.LIVE if live else Stale.Cause.RELABEL
    return record_uses(appliance, min(rows) * DAY_S, (max(rows) + 1) * DAY_S, cause)


def _relabel(
    appliance: Appliance, limits: Thresholds, period: Spans, occupancy: Occupancy, read: dict[tuple[int, int], Trace]
) -> dict[int, Day | None]:
    """New rows for the stale days, and for later ones as far as a changed state at midnight carries."""
    bounds = int(period.start[0]), int(period.end[-1])
    stored = days.stored_spans(appliance.pk, *bounds)
    stale_days = store.days_in(period & (store.spans_of(store.reaches(appliance.pk, *bounds)) | stored))
    is_long = len(stale_days) > store.WINDOW_DAYS
    to_read = store.affecting([appliance.pk, *occupancy.sensor_ids], *bounds) if is_long else None
    todo = deque(store.windows(stale_days, to_read))
    rows: dict[int, Day | None] = {}
    done_until = None
    while todo:
        start, end = todo.popleft()
        if start != done_until:
            state = days.state_at(appliance.pk, start)
        power = read.pop((start, end), None) or store.trace(appliance.pk, start, end)
        empty, occupied = occupancy.empty(appliance, start, end), occupancy.occupied(appliance, start, end)
        outline, states = apply_rules(
            power, empty, limits, needs_presence=appliance.attended, before=state, occupied=occupied
        )
        rows.update(days.days_of(appliance.pk, power, outline, states))
        state, done_until = states[-1], end
        if not (todo and todo[0][0] == end) and state != days.state_at(appliance.pk, end):
            todo.appendleft((end, end + DAY_S))
    return rows


def _episodes(
    appliance: Appliance, learned: Learned, rows: dict[int, Day | None]
) -> tuple[tuple[int, int], Outline, list[Episode]]:
    """A period that holds every episode and stored alert which the new rows can affect, and what is in it."""

    def between(start: int, end: int) -> tuple[Outline, list[Episode]]:
        outline = days.outline(appliance.pk, start - episodes.CONTEXT_S, end + episodes.CONTEXT_S, unsaved=rows)
        outline = alert_outline(appliance, outline, learned.thresholds, rows)
        found = episodes.find_episodes(outline, appliance.judged_as, learned.thresholds, learned.habits)
        return outline, [episode for episode in found if episode.start < end and episode.end > start]

    # What happened on these days decides whether the same is a habit in the weeks after them.
    start, end = min(rows) * DAY_S - episodes.CONTEXT_S, (max(rows) + 1) * DAY_S + episodes.CONTEXT_S + LOOK_BACK_S
    while True:
        outline, found = between(start, end)
        bounds = [(start, end), *((e.start, e.end) for e in found)]
        bounds += detected_periods(appliance, start, end)
        wider = min(first for first, _ in bounds), max(last for _, last in bounds)
        if wider == (start, end):
            return wider, outline, without_habits(found, lambda *period: between(*period)[1])
        # Overshooting keeps the rounds few for an episode of months.
        start, end = 2 * wider[0] - start, 2 * wider[1] - end
