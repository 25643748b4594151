"""Deriving one appliance's labels, rollups and alerts.

They are computed outside any transaction, then written in one, on condition that no other refresh wrote first. So there
is no lock to lose in a crash, and a page never sees half a relabelling.
"""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import Enum, auto
from typing import Any

from django.db import transaction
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
from energy.history.live.forecast import Forecast, forecast_of
from energy.history.live.witnessed import witnessed
from energy.history.meter.loads import SUPPLIES
from energy.history.meter.marks import mark_from, mark_live
from energy.history.models import Day, Profile
from energy.history.occupancy import Occupancy
from energy.history.placement.choosing import is_presumed
from energy.history.split.marks import LIVE_WAIT_S, mark_split
from energy.history.staleness import mark_power
from energy.history.uses import record_uses
from energy.series import store
from energy.series.models import Stale
from energy.series.rows import delete
from energy.series.signs import orient
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Trace
from households.models import Appliance


class Outcome(Enum):
    WRITTEN = auto()
    CONFLICT = auto()  # another refresh wrote first, or there is more to do than its marks said
    PRESENCE_CHANGED = auto()  # written, and a use of the appliance has put the household's presence out of date


@dataclass
class Draft:
    """What an appliance's stale marks call for, not yet written."""

    appliance: Appliance
    revision: int  # its profile's, when it was read
    stale: list[Any]
    heard: appending.Heard
    began_s: int
    relearned: dict[str, Any]  # the profile's new fields
    rows: dict[int, Day | None]
    zone: tuple[int, int] = (0, 0)  # the period whose alerts `found` replaces
    found: Sequence[Episode] = ()
    live: Sequence[Any] = ()
    forecast: Forecast | None = None


def draft_of(appliance: Appliance, stale: list[Any], occupancy: Occupancy, began_s: int) -> Draft | None:
    """None if its readings were just turned round, which leaves more to do than these marks say."""
    profile = getattr(appliance, "profile", None) or Profile.objects.get_or_create(pk=appliance.pk)[0]
    kind, heard = appliance.judged_as, appending.heard(appliance.pk, stale)
    learned, relearned = profiles.learned_in(profile, kind), {}
    period = Spans.of((row.start_s, row.end_s) for row in stale)
    read: dict[tuple[int, int], Trace] = {}
    if not profile.thresholds or any(row.cause in Stale.LEARNING for row in stale):
        if orient(appliance, stale[0].cause):
            return None
        before, (learned, read) = learned, profiles.relearn(appliance, kind)
        relearned = {"learned_at": timezone.now(), **asdict(learned)}
        if learned != before:
            period = Spans.of([store.ALL_TIME])

    learned = learned.overridden(appliance.chosen_thresholds)
    rows = _relabel(appliance, learned.thresholds, period, occupancy, read)
    draft = Draft(appliance, profile.revision, stale, heard, began_s, relearned, rows)
    if rows:
        draft.zone, outline, found = _episodes(appliance, learned, rows)
        live = [reach for reach in store.reaches(appliance.pk, *draft.zone) if reach[store.REACH.index("source__live")]]
        if live and max(rows) >= (began_s - LONGEST_DROPOUT_S) // DAY_S:
            draft.forecast = forecast_of(appliance, learned, outline, found, live, began_s)
            found = draft.forecast.episodes
        draft.found, draft.live = found, live
    return draft


@transaction.atomic
def write(draft: Draft) -> Outcome:
    appliance, stale, rows, revision = draft.appliance, draft.stale, draft.rows, draft.revision
    appending.mark_unseen(appliance, stale, draft.heard)
    unchanged = Profile.objects.filter(pk=appliance.pk, revision=revision)
    is_first = unchanged.update(revision=revision + 1, **draft.relearned)
    # If marks are gone, another refresh did this work after the occupancy here was read, so it may have known better.
    if not is_first or delete(Stale, ("id",), [(row.pk,) for row in stale]) < len(stale):
        transaction.set_rollback(True)
        return Outcome.CONFLICT
    if draft.relearned and appliance.proposal is not None and not is_presumed(appliance):
        Appliance.objects.filter(pk=appliance.pk).update(proposal=None)
    if not rows:
        return Outcome.WRITTEN
    delete(Day, ("appliance_id", "day"), [(appliance.pk, day) for day in rows])
    for row in filter(None, rows.values()):
        row.revision = revision + 1
    Day.objects.bulk_create(filter(None, rows.values()), batch_size=500)
    if draft.found or detected_periods(appliance, *draft.zone):
        seen_live = witnessed(store.spans_of(draft.live), [appliance.pk], draft.found)
        reconcile(appliance, detected(appliance).during(*draft.zone), draft.found, seen_live)
    quick = all(row.cause in Stale.QUICK for row in stale)
    _mark_meter(appliance, stale, rows, quick=quick)
    # Drift is judged by whole days, so today's live readings cannot change it.
    if not quick or min(rows) < draft.began_s // DAY_S:
        update_drifts(appliance, min(rows))
    if forecast := draft.forecast:
        if forecast.held:
            mark_power(appliance.pk, (draft.began_s + 1, store.ALL_TIME[1]), Stale.Cause.HELD)
        checks.expect(appliance.pk, forecast.due_s, forecast.open_until_s, int(time.time()))
    live = all(row.cause not in Stale.LEFT_TO_A_JOB for row in stale)
    return Outcome.PRESENCE_CHANGED if _record_uses(appliance, rows, live=live) else Outcome.WRITTEN


def _mark_meter(appliance: Appliance, stale: list[Any], rows: dict[int, Day | None], *, quick: bool) -> None:
    """Note what these rows put out of date in the whole home's alerts and estimates.

    A plug's live readings wait for the meter's.
    """
    if not quick:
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
