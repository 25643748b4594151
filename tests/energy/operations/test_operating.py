from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from energy.operations.housekeeping import prune
from energy.site import pulses
from households import jobs, uploads
from households.models import Job
from tests.homes import plain_file, work


@pytest.fixture
def operator(db):
    client = Client()
    client.force_login(User.objects.create_superuser("operator"))
    return client


def test_readiness_needs_every_worker_and_tells_the_public_no_more(db, client, settings, tmp_path):
    settings.PULSE_DIR = tmp_path
    for role in pulses.ROLES:
        response = client.get("/readyz")
        assert (response.status_code, response.text) == (503, "unavailable\n")
        pulses.beat(role)
    assert client.get("/readyz").status_code == 200


def test_probes_need_neither_the_right_host_nor_tls(db, settings):
    settings.SECURE_SSL_REDIRECT, settings.SECURE_SSL_HOST, settings.METRICS_TOKEN = True, "example.org", "scraper"
    probe = Client(headers={"Host": "pod-7:8000", "Authorization": "Bearer scraper"})
    assert [probe.get(path).status_code for path in ("/healthz", "/metrics", "/login/")] == [200, 200, 301]


def test_metrics_are_for_the_operator_alone(client, admin, writer, operator, household):
    jobs.submit(household, "refresh")
    for outsider in (client, admin, writer, Client(headers={"Authorization": "Bearer "})):
        assert outsider.get("/metrics").status_code == 404
    families = text_string_to_metric_families(operator.get("/metrics").text)
    found = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert found["wattward_jobs", "queued"] == found["wattward_up", "database"] == found["wattward_households",] == 1
    assert found["wattward_request_seconds_count", "metrics", "404"] >= 4


def test_a_site_admin_retries_a_failed_job(admin, operator, household):
    job = jobs.submit(household, "refresh")
    Job.objects.update(state="failed", error="<i>It broke</i>", finished_at=timezone.now())
    assert admin.get("/jobs/").status_code == admin.post("/jobs/", {"job": job.pk}).status_code == 404
    assert "&lt;i&gt;It broke" in operator.get("/jobs/").text
    operator.post("/jobs/", {"job": job.pk})
    work()
    assert Job.objects.get().state == "done"
    assert "No job has failed" in operator.get("/jobs/").text


def test_the_database_being_away_is_a_503_that_says_so(admin, writer):
    def away(*query):
        raise OperationalError("connection refused")

    admin.raise_request_exception = False
    with connection.execute_wrapper(away):
        replies = [admin.get("/h/home/"), admin.post("/login/"), writer.post("/influx/write")]
        replies += [writer.get("/api/v1/households/home/report/")]
        assert admin.get("/healthz").status_code == 503
    for reply in replies:
        assert (reply.status_code, reply["Retry-After"]) == (503, "5")
        assert "cannot use its database" in reply.text


def test_old_jobs_and_sessions_are_pruned_but_not_the_latest_or_unfinished(admin, household):
    long_ago = timezone.now() - timedelta(days=31)
    unfinished, old, recent, latest = (jobs.submit(household, "refresh") for _ in range(4))
    Job.objects.filter(pk__in=[old.pk, latest.pk]).update(finished_at=long_ago)
    Job.objects.filter(pk=recent.pk).update(finished_at=timezone.now())
    Session.objects.create(session_key="old", expire_date=long_ago)
    prune()
    assert (set(Job.objects.all()), Session.objects.count()) == ({unfinished, recent, latest}, 1)


def test_uploads_work_on_a_storage_with_no_paths(writer, household, settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "tests.energy.operations.remote.RemoteStorage"}}
    text = plain_file(tv=[(60, 100)]).encode()
    writer.post("/api/v1/households/home/uploads/", {"file": SimpleUploadedFile("tv.csv", text)})
    with ExitStack() as copies:
        path = uploads.on_disk(household.uploads.get(), copies)
        assert path.read_bytes() == text
    work()
    assert (path.exists(), household.channels.get().name, household.uploads.count()) == (False, "tv", 0)
