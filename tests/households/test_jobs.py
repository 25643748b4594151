import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from households import jobs
from households.models import Job
from households.refusal import Refusal
from tests.homes import work

calls = []


def behave(job, progress):
    calls.append(job.pk)
    if job.arguments.get("refuse"):
        raise Refusal("Row 3 has no time.")
    if job.attempts <= job.arguments.get("crashes", 0):
        raise ZeroDivisionError("secret detail")
    return {"answer": 42}


@pytest.fixture(autouse=True)
def declared(monkeypatch):
    calls.clear()
    monkeypatch.setitem(jobs.declared("jobs"), "behave", (f"{__name__}.behave", "quick"))


def settle(job):
    for _ in range(5):
        work()
        jobs.sweep()
    job.refresh_from_db()
    return job


def test_a_message_delivered_twice_runs_the_job_once(household):
    job = jobs.submit(household, "behave")
    jobs.carry_out(job.pk)
    jobs.carry_out(job.pk)
    assert (settle(job).result, calls) == ({"answer": 42}, [job.pk])


def test_a_refusal_is_final_and_shown(household):
    job = settle(jobs.submit(household, "behave", {"refuse": True}))
    assert (job.state, job.error, job.attempts) == ("failed", "Row 3 has no time.", 1)


def test_a_crash_is_tried_again(household):
    job = settle(jobs.submit(household, "behave", {"crashes": 2}))
    assert (job.state, job.error) == ("done", "")


def test_a_job_that_always_crashes_fails_after_three_tries(household):
    job = settle(jobs.submit(household, "behave", {"crashes": 9}))
    assert (job.state, len(calls)) == ("failed", 3)
    assert "3 times" in job.error
    assert "secret" not in job.error


def test_a_running_job_is_taken_over_only_when_its_lease_runs_out(household):
    job = jobs.submit(household, "behave")
    Job.objects.update(state="running", attempts=1)
    assert settle(job).state == "running"
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    assert settle(job).state == "done"


def fill_the_disk(job, progress):
    raise OSError(errno.ENOSPC, "No space left on device")


def quote_a_file(job, progress):
    if job.arguments:
        raise Refusal("No time in a\0b.")
    return {"a\0": ["\udcff", float("nan")]}


def test_a_full_disk_does_not_use_up_a_jobs_tries_at_once(household, monkeypatch):
    monkeypatch.setitem(jobs.declared("jobs"), "behave", (f"{__name__}.fill_the_disk", "quick"))
    job = jobs.submit(household, "behave")
    for attempts in (1, 2):
        assert (settle(job).attempts, job.finished) == (attempts, False)
        Job.objects.update(lease_until=timezone.now())
    assert "No space left" in settle(job).error
    assert job.state == "failed"


def test_whatever_a_file_holds_its_jobs_outcome_can_be_stored(household, monkeypatch):
    monkeypatch.setitem(jobs.declared("jobs"), "behave", (f"{__name__}.quote_a_file", "quick"))
    assert settle(jobs.submit(household, "behave")).result == {"a\ufffd": ["\ufffd", None]}
    assert settle(jobs.submit(household, "behave", {"refuse": True})).error == "No time in a\ufffdb."
