"""Which job runs next. Households take turns, so that one with much to do holds up no other."""

import logging
import time
from collections import Counter

from django.db import close_old_connections
from django.db.models import Max

from households import jobs
from households.models import Job

log = logging.getLogger(__name__)

# One fewer than an imports worker runs at once, so a place is always left for somebody else.
MOST_FOR_A_HOUSEHOLD = 2
_SHIFT_S = 10


def kinds_in(queue: str) -> list[str]:
    return [kind for kind, (_, its_queue) in jobs.declared("jobs").items() if its_queue == queue]


def next_job(queue: str) -> int | None:
    """Of the household with the fewest jobs running, and then of the one that has waited longest for a turn.

    Only a household's oldest unfinished jobs are ever chosen, so workers that choose at once cannot pass its share.
    """
    in_queue = Job.objects.filter(kind__in=kinds_in(queue))
    unfinished = in_queue.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).order_by("pk")
    seen, running, first = Counter[int](), Counter[int](), dict[int, int]()
    for pk, household, state in unfinished.values_list("pk", "household", "state"):
        seen[household] += 1
        if state == Job.State.RUNNING:
            running[household] += 1
        elif seen[household] <= MOST_FOR_A_HOUSEHOLD:
            first.setdefault(household, pk)
    if len(first) < 2:
        return next(iter(first.values()), None)
    finished = in_queue.filter(household__in=unfinished.values("household"), finished_at__isnull=False)
    served_s = {
        pk: at.timestamp() for pk, at in finished.order_by().values_list("household").annotate(Max("finished_at"))
    }
    return first[min(first, key=lambda household: (running[household], served_s.get(household, 0)))]


def work_through(queue: str) -> int | None:
    """Gives a job that still waits once the shift is over. Shifts end so that a worker can stop when asked to."""
    stop_at = time.monotonic() + _SHIFT_S
    while (job_id := next_job(queue)) and time.monotonic() < stop_at:
        started = time.monotonic()
        jobs.carry_out(job_id)
        close_old_connections()
        if job := Job.objects.filter(pk=job_id, finished_at__isnull=False).defer("result", "arguments").first():
            outcome = f"{'refused' if job.refused else job.state} in {time.monotonic() - started:.1f} s"
            log.info("Job %s of household %s: %s. %s", job, job.household_id, outcome, job.error)
    return job_id
