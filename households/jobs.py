"""Background work that survives crashes. The row is the record; a Celery message only says to look at it.

An app declares its work on its `AppConfig`:

    jobs = {"import": ("energy.imports.uploads.import_job", "imports")}    # kind: (function, queue)
    periodic = {"energy.history.jobs.sweep": 10}                            # function: seconds between calls
    clock_set = ["households.jobs.shorten_leases"]                          # at start, and after a step of the clock
    listeners = ["energy.homeassistant.listening.listen"]                   # each runs until its `Event` is set

A job's function takes the `Job` and a `Progress`, returns its JSON result, and must be safe to run again.
"""

import logging
import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from households.models import Household, Job
from households.refusal import Question, Refusal, is_out_of_room

log = logging.getLogger(__name__)

QUEUES = ("quick", "imports", "models")
_UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)
_BACKOFF_LEASES = (1, 20)  # after the first try, and after the second

Progress = Callable[[float, str], None]
"""Takes the share done, from 0 to 1, and what is being done. It is cheap to call."""


def no_progress(share: float, stage: str) -> None:
    pass


@cache
def declared(attribute: str) -> dict[str, Any]:
    return {key: value for app in apps.get_app_configs() for key, value in getattr(app, attribute, {}).items()}


def listed(attribute: str) -> list[str]:
    return [path for app in apps.get_app_configs() for path in getattr(app, attribute, ())]


def submit(household: Household, kind: str, arguments: dict[str, Any] | None = None, *, user: Any = None) -> Job:
    job = Job.objects.create(household=household, kind=kind, arguments=arguments or {}, user=user, lease_until=_lease())
    transaction.on_commit(lambda: _send(job))
    return job


def submit_once(household: Household, kind: str, arguments: dict[str, Any] | None = None) -> Job:
    """Like `submit`, unless the same work is already waiting or under way."""
    unfinished = household.jobs.filter(kind=kind, state__in=_UNFINISHED)
    same = (job for job in unfinished if job.arguments == (arguments or {}))
    return next(same, None) or submit(household, kind, arguments)


def retry(job: Job) -> None:
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
    if failed.update(state=Job.State.QUEUED, attempts=0, error="", finished_at=None, lease_until=_lease()):
        transaction.on_commit(lambda: _send(job))


def carry_out(job_id: int) -> None:
    """Run a job, unless another worker has it."""
    queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    if not queued.update(state=Job.State.RUNNING, attempts=F("attempts") + 1, lease_until=_lease()):
        return
    job = Job.objects.select_related("household").get(pk=job_id)
    mine = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, attempts=job.attempts)
    try:
        with _heartbeat(mine) as progress:
            result = import_string(declared("jobs")[job.kind][0])(job, progress)
    except Question as question:
        _finish(mine, Job.State.FAILED, error=question.text, refused=True, result={"question": question.as_dict()})
    except Refusal as refusal:
        _finish(mine, Job.State.FAILED, error=str(refusal), refused=True)
    except Exception as error:
        log.exception("Job %s failed on attempt %s", job, job.attempts)
        cause = getattr(error, "strerror", None) or type(error).__name__
        mine.update(lease_until=timezone.now() + _backoff(error, job.attempts), error=cause)
    else:
        _finish(mine, Job.State.DONE, result=result, progress=1, error="")


def sweep() -> None:
    """Send again the jobs whose worker or message was lost, and give up on those that keep crashing."""
    for job in Job.objects.filter(state__in=_UNFINISHED, lease_until__lte=timezone.now()):
        lost = Job.objects.filter(pk=job.pk, state=job.state, lease_until=job.lease_until)
        if job.state == Job.State.RUNNING and job.attempts >= settings.JOB_ATTEMPTS:
            cause = job.error or "the worker stopped"
            _finish(lost, Job.State.FAILED, error=f"This failed {job.attempts} times ({cause}). The log has more.")
        elif lost.update(state=Job.State.QUEUED, lease_until=_lease()):
            _send(job)


def shorten_leases() -> None:
    """After the clock steps back, a lost job must not wait for it to catch up."""
    Job.objects.filter(state__in=_UNFINISHED, lease_until__gt=_lease()).update(lease_until=_lease())


def _lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_S)


def _backoff(error: Exception, attempts: int) -> timedelta:
    """A full disk or an absent database is no fault of the job's, and would use up its tries within seconds."""
    outage = isinstance(error, OperationalError | InterfaceError) or is_out_of_room(error)
    leases = _BACKOFF_LEASES[attempts - 1] if outage and attempts <= len(_BACKOFF_LEASES) else 0
    return timedelta(seconds=leases * settings.JOB_LEASE_S)


def _finish(job: QuerySet[Job], state: str, **fields: Any) -> None:
    job.update(state=state, stage="", finished_at=timezone.now(), **_storable(fields))


def _storable(value: Any) -> Any:
    """A file's text gets into results and errors, and PostgreSQL takes no NUL, lone surrogate or NaN."""
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(each) for each in value]
    if isinstance(value, str):
        return re.sub("[\0\ud800-\udfff]", "\ufffd", value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _send(job: Job) -> None:
    queue = declared("jobs")[job.kind][1]
    try:
        import_string(settings.CELERY_APP).send_task("wattward.job", [job.pk], queue=queue, retry=False)
    except Exception as error:
        log.warning("Job %s waits for the sweeper, as the queue is away: %s", job, type(error).__name__)


@contextmanager
def _heartbeat(job: QuerySet[Job]) -> Iterator[Progress]:
    """Renews the lease and saves the progress from a thread, so that neither waits for the work."""
    if connection.in_atomic_block:  # Another connection could not see the claim, and on SQLite would wait for it.
        yield no_progress
        return
    latest: dict[str, Any] = {}
    done = threading.Event()

    def beat() -> None:
        saved: dict[str, Any] = {}
        renew_at = time.monotonic() + settings.JOB_LEASE_S / 4
        while not done.wait(0.3):
            if latest != saved or time.monotonic() >= renew_at:
                saved, renew_at = dict(latest), time.monotonic() + settings.JOB_LEASE_S / 4
                try:
                    job.update(lease_until=_lease(), **_storable(saved))
                except DatabaseError:
                    connection.close()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield lambda share, stage: latest.update(progress=round(share, 3), stage=stage[:200])
    finally:
        done.set()
        thread.join()
