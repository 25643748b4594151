"""After each fault, every acknowledged reading is there, and totals and alerts equal an undisturbed household's."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests

from tests.homes import START, plain_file
from tests.identification.site.captures import capture, zipped
from tests.site import eventually

WATTS = [0] * 100 + [100] * 200 + [260] * 60 + [100] * 2040 + [0] * 600
BATCH_S = 100

# Statements that mark a point in the work. Only the reads are outside a transaction, where others can go on writing.
OPENING_UPLOAD = r'SELECT .* FROM "households_upload"'
STORING = r'INSERT INTO "series_stale"'
JUDGED = r'SELECT .* FROM "alerts_alert"'
RAISING_ALERTS = r'INSERT INTO "alerts_alert"'


def evening(first=0, end=None):
    """Part of an evening with an overload, after which the home is empty."""
    columns = {"tv": WATTS, "lamp": [0] * 500 + [40] * 2300 + [0] * 200, "occupied": [1] * 400 + [0] * 2600}
    return plain_file(
        START + first, **{name: [(1, each) for each in rows[first:end]] for name, rows in columns.items()}
    )


def watts_of(home, **period):
    return [float(row["power_w"]) if row["power_w"] else None for row in home.seconds(**period)]


def assert_whole(home, undisturbed):
    undisturbed.done(undisturbed.upload(evening()))
    assert {alert["kind"] for alert in undisturbed.outcome()["alerts"]} == {"overload", "vacancy"}
    assert home.outcome() == undisturbed.outcome()
    assert watts_of(home) == WATTS


class Sender:
    """Sends the television's evening, which ended a moment ago, a batch at a time."""

    def __init__(self, home, start_s=None):
        self.home, self.start_s, self.acknowledged_s = home, start_s or int(time.time()) - len(WATTS), 0

    def send(self, **request):
        at = self.acknowledged_s
        reading = {"appliance": "tv", "time": self.start_s + at, "power_w": WATTS[at : at + BATCH_S]}
        status = self.home.ask("POST", "readings/", json={"readings": [reading]}, **request).status_code
        self.acknowledged_s += BATCH_S * (status == 200)
        return status

    def send_until(self, end_s):
        while self.acknowledged_s < end_s:
            assert self.send() == 200

    def period(self, length_s):
        bounds = {"from": self.start_s, "to": self.start_s + length_s}
        return {name: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second)) for name, second in bounds.items()}

    def assert_whole(self, undisturbed):
        assert watts_of(self.home, **self.period(self.acknowledged_s)) == WATTS[: self.acknowledged_s]
        self.send_until(len(WATTS))
        Sender(undisturbed, self.start_s).send_until(len(WATTS))
        period = self.period(len(WATTS))
        for home in (self.home, undisturbed):
            eventually(lambda home=home: home.outcome(**period)["appliances"][0]["coverage"] == 1)
        assert [alert["kind"] for alert in undisturbed.outcome(**period)["alerts"]] == ["overload"]
        assert self.home.outcome(**period) == undisturbed.outcome(**period)


def test_a_worker_killed_while_it_stores_an_import_is_replaced_when_its_lease_runs_out(site, home, undisturbed):
    trap = site.trap("imports", STORING)
    job = home.upload(evening())
    trap.caught()
    site.kill_worker("imports")
    assert not home.done(job)["files"][0]["repeated"]
    assert site.attempts(job) > 1
    assert_whole(home, undisturbed)


def test_an_import_killed_while_it_raises_alerts_raises_each_once(site, home, undisturbed):
    trap = site.trap("imports", RAISING_ALERTS)
    job = home.upload(evening())
    os.kill(trap.caught(), signal.SIGKILL)
    site.end_leases()
    assert not home.done(job)["files"][0]["repeated"]
    assert_whole(home, undisturbed)


def test_an_identification_killed_while_it_saves_answers_each_capture_once(site, home, undisturbed):
    files = {"file": ("all.zip", zipped({f"{seed}.csv": capture("kettle", seed=seed) for seed in range(3)}))}

    def answers(home, batch):
        home.done(home.get("jobs/").json()["results"][0]["id"])
        found = home.get(f"identification/batches/{batch}/captures/").json()["results"]
        return [(each["file"], each["label"], each["candidates"]) for each in found]

    trap = site.trap("imports", r'INSERT INTO "identification_samples"')
    batch = home.start("identification/batches/", files=files)
    os.kill(trap.caught(), signal.SIGKILL)
    site.end_leases()
    found = answers(home, batch)
    assert [len(candidates) >= 3 for _, _, candidates in found] == [True] * 3
    assert found == answers(undisturbed, undisturbed.start("identification/batches/", files=files))


def test_a_job_that_always_kills_its_worker_fails_with_a_message_and_holds_up_no_other(site, home, undisturbed):
    submit = f"jobs.submit(models.Household.named({home.slug!r}), 'crash')"
    job = int(site.python(f"from households import jobs, models; print({submit}.pk)"))
    for attempt in (1, 2, 3):
        eventually(lambda attempt=attempt: site.attempts(job) >= attempt)
        site.end_leases()
    assert home.finished(job)["error"].startswith("This failed 3 times (the worker stopped).")
    assert site.attempts(job) == 3
    home.done(home.upload(evening()))
    assert_whole(home, undisturbed)


def test_of_two_workers_on_one_appliance_day_the_slower_does_not_undo_the_other(site, home, undisturbed):
    trap = site.trap("imports", JUDGED)
    slower = home.upload(evening(0, 330))
    trap.caught()
    home.done(home.upload(evening(320)))
    trap.release()
    home.done(slower)
    assert_whole(home, undisturbed)


@pytest.mark.parametrize("first_to_go_on", [0, 1])
def test_a_worker_that_was_taken_for_dead_and_its_successor_import_a_file_once(site, home, undisturbed, first_to_go_on):
    traps = [site.trap("imports", OPENING_UPLOAD)]
    job = home.upload(evening())
    traps[0].caught()
    traps.append(site.trap("imports", OPENING_UPLOAD))
    eventually(lambda: site.attempts(job) > 1 or site.end_leases())
    traps[1].caught()
    traps[first_to_go_on].release()
    eventually(lambda: home.outcome()["alerts"])
    traps[1 - first_to_go_on].release()
    assert not home.done(job)["files"][0]["repeated"]
    assert_whole(home, undisturbed)


def test_overlapping_uploads_at_once_count_each_second_once(site, home, undisturbed):
    traps, jobs = [], []
    for part in [(0, 1500), (0, 1500)]:
        traps.append(site.trap("imports", OPENING_UPLOAD))
        jobs.append(home.upload(evening(*part)))
        traps[-1].caught()
    with ThreadPoolExecutor() as pool:
        jobs += pool.map(home.upload, [evening(330), evening(200, 2500)])
    for trap in traps:
        trap.release()
    assert sorted(home.done(job)["files"][0]["repeated"] for job in jobs) == [False, False, False, True]
    assert_whole(home, undisturbed)


def test_jobs_outlive_a_queue_that_restarts_empty(site, home, undisturbed):
    with site.without_worker("imports"):
        jobs = [home.upload(evening(0, 1500))]
        eventually(lambda: site.queue.waiting("imports"))
        with site.queue.lost():
            jobs.append(home.upload(evening(1500)))
    site.end_leases()
    for job in jobs:
        home.done(job)
    assert_whole(home, undisturbed)


def test_nothing_is_acknowledged_while_the_database_is_away_and_work_goes_on_after(site, home, undisturbed):
    sender, trap = Sender(next(site.homes)), site.trap("imports", JUDGED)
    sender.send_until(300)
    job = home.upload(evening())
    trap.caught()
    with site.database.away():
        trap.release()
        with suppress(requests.ReadTimeout):  # SQLite waits for its lock
            assert sender.send(timeout=3) == 503
        with ThreadPoolExecutor(24) as pool:  # more writes than the web server has threads
            for _ in range(24):
                pool.submit(sender.send, timeout=1)
        assert requests.get(f"{site.url}/healthz", timeout=20).status_code in (200, 503)
    home.done(job)
    assert_whole(home, undisturbed)
    sender.assert_whole(next(site.homes))


def test_a_full_disk_refuses_what_it_cannot_keep_and_loses_nothing_else(site, home, undisturbed):
    sender, trap = Sender(next(site.homes)), site.trap("imports", OPENING_UPLOAD)
    sender.send_until(300)
    job = home.upload(evening())
    trap.caught()
    with site.disk.full(site.pids()):
        trap.release()
        refused = home.ask("POST", "uploads/", files={"file": ("file.csv", evening(1))})
        assert (refused.status_code, "Try again" in refused.json()["detail"]) == (503, True)
        if site.disk.mounted:
            ready = requests.get(f"{site.url}/readyz")
            assert (ready.status_code, ready.text) == (503, "unavailable: the disk is full\n")
            (site.folder / "evening.csv").write_text(evening())
            stopped = site.run("import", site.folder / "evening.csv", "--household", "Elsewhere", check=False)
            assert "The disk is full" in stopped.stderr
        # PostgreSQL has a disk of its own, and SQLite may have room left in its log.
        assert {sender.send() for _ in range(20)} <= {200, 503}
        eventually(lambda: not site.disk.mounted or f"import {job} failed" in site.log)
    home.done(job)
    assert_whole(home, undisturbed)
    sender.assert_whole(next(site.homes))
    assert not list((site.disk.folder / "files/uploads").iterdir())


def test_a_training_killed_before_it_saves_ends_in_the_same_model_and_labels(site, home, undisturbed):
    def train(home):
        home.done(home.upload(plain_file(step_s=10, tv=[(3000, 0), (540, 100), (60, 260)] * 13)))
        return home.start(f"appliances/{home.tv}/model/")

    trap = site.trap("models", r'INSERT INTO "cnn_version"')
    job = train(home)
    trap.caught()
    site.kill_worker("models")
    site.end_leases()
    assert home.done(job)["version"] == 1
    undisturbed.done(train(undisturbed))
    seconds = home.seconds()
    assert all(row["cnn_label"] for row in seconds)
    assert seconds == undisturbed.seconds()
    assert home.outcome() == undisturbed.outcome()
    eventually(lambda: not site.pids("work", "models"))  # and so its memory is free


def test_the_whole_server_killed_during_live_writes_keeps_every_acknowledged_reading(site, home, undisturbed):
    sender = Sender(home)
    sender.send_until(400)
    trap = site.trap("web", r"INSERT INTO \W?series_stale")
    with ThreadPoolExecutor() as pool:
        unanswered = pool.submit(sender.send)
        trap.caught()
        site.stop(signal.SIGKILL)
        assert isinstance(unanswered.exception(), requests.ConnectionError)
    site.serve()
    assert watts_of(home, **sender.period(500))[-1] is None
    sender.assert_whole(undisturbed)
