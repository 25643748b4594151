"""Keeping stored answers in step with the library. Whatever changes the library calls `follow` in its transaction."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q

from households import jobs
from households.models import Household, Job
from identification.methods import METHODS
from identification.models import Batch, Capture


def library_digest(household: Household) -> str:
    """A value that changes whenever an example is added, replaced, removed or given another name."""
    contents = list(household.examples.values_list("pk", "digest", "label__name"))
    return hashlib.sha256(repr(contents).encode()).hexdigest()


def lock(household: Household) -> None:
    """Lock the household's batches until the transaction ends. Every writer takes them all, in one order."""
    list(household.batches.select_for_update().order_by("pk").values_list("pk"))


def job_kind(method: str) -> str:
    return "identify-by-image" if METHODS[method].needs_tensorflow else "identify"


@transaction.atomic
def follow(household: Household) -> None:
    """Queue new answers for whatever was answered from another library than the present one.

    A batch that is being worked on is left to its job, which calls this as it ends.
    """
    lock(household)
    digest, behind = library_digest(household), defaultdict(list)
    idle = household.batches.exclude(working=True, job__isnull=False, job__finished_at=None)
    for pk, method in idle.exclude(learnt=digest).values_list("pk", "method"):
        behind[job_kind(method)].append(pk)
    for kind, batches in behind.items():
        Batch.objects.filter(pk__in=batches).update(job=jobs.submit(household, kind), working=True, refusal="")
    asked = Capture.objects.filter(Q(opinions_job__isnull=False) | ~Q(opinions={}), batch__household=household)
    stamps = asked.values_list("pk", "opinions_job__arguments__library")
    if outdated := [pk for pk, stamp in stamps if stamp != digest]:
        ask(household, outdated)


@transaction.atomic
def ask(household: Household, captures: Sequence[int]) -> Job:
    """Withdraw what every method said of these captures, and queue the question again."""
    job = jobs.submit(household, "ask-methods", {"library": library_digest(household)})
    Capture.objects.filter(pk__in=captures).update(opinions={}, opinions_job=job)
    return job
