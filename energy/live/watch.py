"""Keeping what is derived from live readings current, at a cost that a small machine can bear.

Each refresh works out when an alert could next fall due, and the appliance is checked then. Otherwise it is checked
every few minutes, which also compacts its small segments. Long work goes to a job, so that no alert waits for it.
"""

import logging
import time
from collections.abc import Sequence

from django.db import InterfaceError, OperationalError
from django.db.models import Exists, Min, Q, QuerySet

from energy.alerts.models import Alert
from energy.history.live import feeds
from energy.history.live.checks import IDLE_CHECK_S, check_by, next_check
from energy.history.live.compaction import compact, retime
from energy.history.models import Day, Feed, Profile
from energy.history.refresh import refresh, refresh_latest
from energy.history.staleness import mark_power
from energy.series import rows, store
from energy.series.models import Stale
from energy.series.spans import DAY_S
from households import jobs
from households.models import Household, Job

log = logging.getLogger(__name__)

_TIME_LIMIT_S = 1
_QUIET_S = 3  # a backlog is taken in once its sender pauses
_LONGEST_WAIT_S = 120  # or has kept on for this long
_FEEDS_A_RUN = 200
_MOST_INLINE_DAYS = 2  # work on more history is left to a job


def watch() -> None:
    """Check the feeds that are due. It can run twice at once, as a feed is claimed by moving its next check."""
    now_s, stop_at = int(time.time()), time.monotonic() + _TIME_LIMIT_S
    if not rows.select(_due, now_s):
        return
    waiting = Feed.objects.filter(check_s__lte=now_s).order_by("check_s")
    for pk, household_id in waiting.values_list("pk", "channel__household_id")[:_FEEDS_A_RUN]:
        if waiting.filter(pk=pk).update(check_s=now_s + IDLE_CHECK_S):
            try:
                _check(pk, household_id, now_s)
            except (OperationalError, InterfaceError):
                check_by(pk, now_s + 2)
                raise
            except Exception:
                log.exception("The check of channel %s failed", pk)
                check_by(pk, now_s + 30)
        if time.monotonic() > stop_at:
            return


def _due(now_s: int) -> QuerySet[Feed, tuple[int]]:
    return Feed.objects.filter(check_s__lte=now_s).values_list("pk")[:1]


def pull_in_checks() -> None:
    """After the clock steps back, check at once the feeds that have readings from its future or would wait too long."""
    now_s = int(time.time())
    ahead = Q(check_s__gt=now_s + IDLE_CHECK_S) | Q(check_s__gt=now_s, last_ms__gt=1000 * now_s)
    Feed.objects.filter(ahead).update(check_s=now_s)


def judge_latest(household_id: int, appliance_ids: Sequence[int]) -> None:
    """Judge the latest readings of these appliances by the thresholds in force."""
    now_s = int(time.time())
    # A long refresh starts again whenever a short one writes first, so it would never end.
    running = Job.objects.filter(household_id=household_id, kind="backlog", state=Job.State.RUNNING)
    in_a_job = Q(cause__in=Stale.LEFT_TO_A_JOB) | Q(Exists(running), cause=Stale.Cause.BACKLOG)
    long = Stale.objects.filter(in_a_job, appliance_id__in=appliance_ids)
    busy = set(long.values_list("appliance_id", flat=True))
    for pk in busy:
        check_by(pk, now_s + 2)
    if free := [pk for pk in appliance_ids if pk not in busy]:
        retime(household_id, free, since_s=now_s - _MOST_INLINE_DAYS * DAY_S)
        refresh_latest(free)


def take_in_backlog(job: Job, progress: jobs.Progress) -> None:
    """The job that labels old readings which were sent as live ones, and learns from a long history."""
    now_s, own = int(time.time()), Feed.objects.filter(channel__household=job.household)
    for pk in own.exclude(uncompacted_from_ms=None).values_list("pk", flat=True):
        compact(pk)
    behind = Stale.objects.filter(appliance__household=job.household, cause=Stale.Cause.BACKLOG)
    refresh(list(set(behind.values_list("appliance_id", flat=True))), progress)
    for pk in {feed.appliance_id for feed in feeds.of_household(job.household_id)}:
        if _days_to_relearn(pk, now_s):
            _relearn(pk, now_s)


def _check(pk: int, household_id: int, now_s: int) -> None:
    feed = feeds.of_channel(pk)
    if feed is None:
        return
    uncompacted_s = now_s - feed.uncompacted_from_ms // 1000 if feed.uncompacted_from_ms else 0
    if IDLE_CHECK_S // 3 < uncompacted_s < _MOST_INLINE_DAYS * DAY_S:
        compact(pk)
    pk = feed.appliance_id
    marks = Stale.objects.filter(**{"appliance_id": pk} if feed.is_power else {"appliance__household": household_id})
    backlog = marks.filter(cause=Stale.Cause.BACKLOG).aggregate(since=Min("created_at"), start_s=Min("start_s"))
    since, relearn_days = backlog["since"], 0
    if feed.is_power:
        if since and _is_short_backlog(pk, backlog["start_s"], now_s):
            refresh([pk])
            since = None
        elif marks.exclude(cause__in=Stale.LEARNING).exists():
            judge_latest(household_id, [pk])
        else:
            ongoing = Alert.objects.filter(channel_id=pk, live_until_s__gt=now_s)
            ongoing = ongoing.exclude(kind__in=(Alert.Kind.SILENT, Alert.Kind.DRIFT))
            check_by(pk, next_check(feed.due_s, ongoing.aggregate(first=Min("live_until_s"))["first"], now_s))
        if 0 < (relearn_days := _days_to_relearn(pk, now_s)) <= _MOST_INLINE_DAYS:
            _relearn(pk, now_s)

    if since and now_s - feed.heard_s < _QUIET_S and now_s - since.timestamp() < _LONGEST_WAIT_S:
        check_by(pk, now_s + _QUIET_S)
    elif since or relearn_days > _MOST_INLINE_DAYS or uncompacted_s >= _MOST_INLINE_DAYS * DAY_S:
        job = jobs.submit_once(Household.objects.get(pk=household_id), "backlog")
        if job.state == Job.State.RUNNING:
            check_by(pk, now_s + 3 * _QUIET_S)  # it may have begun before these readings came


def _is_short_backlog(pk: int, start_s: int, now_s: int) -> bool:
    """Whether a backlog, and all the history that learning would read with it, is recent."""
    since_s = now_s - _MOST_INLINE_DAYS * DAY_S
    return start_s > since_s and not store.affecting([pk], store.ALL_TIME[0], since_s).exists()


def _days_to_relearn(pk: int, now_s: int) -> int:
    """How many days learning would read, up to five; or 0 until history has grown by a quarter or by a day."""
    learned_at = Profile.objects.filter(pk=pk).values_list("learned_at", flat=True).first()
    if learned_at is None or now_s - learned_at.timestamp() < IDLE_CHECK_S:
        return 0
    days = list(Day.objects.filter(appliance_id=pk).order_by("-day").values_list("first_s", "end_s")[:5])
    grown = days and days[0][1] - learned_at.timestamp() >= max(IDLE_CHECK_S, min(DAY_S, (now_s - days[-1][0]) / 4))
    return len(days) if grown else 0


def _relearn(pk: int, now_s: int) -> None:
    mark_power(pk, (now_s - 1, now_s))
    refresh([pk])
