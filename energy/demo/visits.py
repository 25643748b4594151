"""A demo on a real site: a simulated household that only its visitor sees, and that goes after a day."""

import time
from typing import Any

from django.db import transaction

from energy.demo import household as demo
from households import jobs
from households.models import Household, Job


@transaction.atomic
def begin(user: Any) -> None:
    """Have the visitor's demo made, unless it is there or on its way."""
    household = demo.household_for(Household.demo_slug(user), int(time.time()))
    if not household.jobs.filter(kind="demo").exclude(state=Job.State.FAILED).exists():
        jobs.submit(household, "demo")


def fill_job(job: Job, progress: jobs.Progress) -> None:
    demo.fill(job.household, int(time.time()), progress)
