from django.utils import timezone

from energy.site import pulses, turns
from households import jobs
from households.models import Household, Job


def start_next():
    job = Job.objects.filter(pk=turns.next_job("imports"))
    job.update(state="running")
    return job.first()


def test_one_household_never_fills_every_place(household):
    many = [jobs.submit(household, "refresh") for _ in range(9)]
    assert [start_next() for _ in range(3)] == [*many[:2], None]
    theirs = jobs.submit(Household.objects.create(name="Next door"), "refresh")
    assert start_next() == theirs


def test_households_take_turns_on_one_worker(household):
    other = Household.objects.create(name="Next door")
    submitted = [jobs.submit(owner, "refresh") for owner in (household, household, household, other, other)]
    order = []
    while job := start_next():
        Job.objects.filter(pk=job.pk).update(state="done", finished_at=timezone.now())
        order.append(submitted.index(job))
    assert order == [0, 3, 1, 4, 2]


def test_periodic_work_does_not_pile_up_while_no_worker_listens(settings, tmp_path, monkeypatch):
    from energy.site import celery

    settings.PULSE_DIR, sent = tmp_path, []
    monkeypatch.setattr(celery.periodic, "apply_async", lambda arguments, **_: sent.extend(arguments))
    celery.send_periodic("households.jobs.sweep")
    pulses.beat("quick")
    celery.send_periodic("households.jobs.sweep")
    assert sent == ["households.jobs.sweep"]
