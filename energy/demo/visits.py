"""A demo on a real site: a simulated household that only its visitor sees, and that goes after a day."""

import time
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from energy.demo import household as demo
from households import jobs
from households.models import Household, Job
from households.models.people import DEMO_PREFIX

_KEPT_FOR = timedelta(days=1)


@transaction.atomic
def begin(user: Any) -> None:
    """Have the visitor's demo made, unless it is there or on its way."""
    household = demo.household_for(Household.demo_slug(user), int(time.time()))
    if not household.jobs.filter(kind="demo").exclude(state=Job.State.FAILED).exists():
        jobs.submit(household, "demo")


def fill_job(job: Job, progress: jobs.Progress) -> None:
    demo.fill(job.household, int(time.time()), progress)


def remove_old() -> None:
    old = Household.objects.filter(slug__startswith=DEMO_PREFIX, created_at__lt=timezone.now() - _KEPT_FOR)
    for household in old:
        household.delete()
