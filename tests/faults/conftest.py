"""One running site for all the fault tests, in which each test has households of its own."""

import csv
import os
import signal
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import pytest
import requests

from tests.faults.parts import Disk, PostgreSQL, QueueFile, Redis, SQLite
from tests.site import ROOT, Site, eventually

_MAKE_HOMES = """
from households.models import Appliance, Household, Token
for number in range(30):
    home = Household.objects.create(name=f"home-{number}", timezone="UTC")
    limits = {"standby_max_w": 5, "active_min_w": 20, "active_max_w": 200, "max_run_minutes": 60}
    tv = Appliance.objects.create(household=home, name="tv", kind="tv", **limits)
    print(home.slug, tv.pk, Token.issue(home, "write")[1])
"""


class Trap:
    """The test's side of `traps`."""

    def __init__(self, folder, role, statement):
        self.path = folder / uuid.uuid4().hex
        self.path.write_text(statement)
        self.path.rename(self.path.with_suffix(f".{role}"))

    def _files(self, suffix):
        return list(self.path.parent.glob(f"{self.path.name}.{suffix}"))

    def caught(self):
        """Waits for a process, and gives its id."""
        return int(eventually(lambda: self._files("[0-9]*"), 180)[0].suffix[1:])

    def release(self):
        for file in self._files("*"):
            file.unlink()


class Home:
    """A household with a television, as its write token sees it."""

    def __init__(self, site, slug, tv, token):
        self.site, self.slug, self.tv, self.token = site, slug, tv, token

    def ask(self, method, path, timeout=90, **request):
        with requests.Session() as session:
            session.trust_env = False
            url = f"{self.site.url}/api/v1/households/{self.slug}/{path}"
            headers = {"Authorization": f"Bearer {self.token}"}
            return session.request(method, url, headers=headers, timeout=timeout, **request)

    def get(self, path, **query):
        response = self.ask("GET", path, params=query)
        assert response.status_code == 200, response.text
        return response

    def start(self, path, **request):
        response = self.ask("POST", path, **request)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def upload(self, text):
        return self.start("uploads/", files={"file": ("file.csv", text)})

    def finished(self, job_id):
        def outcome():
            return self.site.database.query(f"SELECT finished_at FROM households_job WHERE id = {job_id}")[0][0]

        eventually(outcome, 240)
        return self.get(f"jobs/{job_id}/").json()

    def done(self, job_id):
        job = self.finished(job_id)
        assert job["state"] == "done", job
        return job["result"]

    def seconds(self, **period):
        return list(csv.DictReader(self.get(f"appliances/{self.tv}/export/", **period).text.splitlines()))

    def outcome(self, **period):
        """Totals and alerts. Whether a live sender has fallen silent depends on the clock, so that is left out."""
        report = self.get("report/", **period).json()
        return {
            part: [row | {"id": None} for row in report[part] if row["kind"] != "silent"]
            for part in ("appliances", "alerts")
        }


class FragileSite(Site):
    def __init__(self, folder, stack):
        self.traps = folder / "traps"
        self.traps.mkdir()
        super().__init__(
            folder,
            DJANGO_SETTINGS_MODULE="tests.faults.settings",
            PYTHONPATH=str(ROOT),
            WATTWARD_TEST_TRAPS=str(self.traps),
            WATTWARD_JOB_LEASE_S="10",
        )

        def own(part):
            return stack.enter_context(closing(part))

        self.disk = own(Disk(folder / "data"))
        self.database, self.queue = SQLite(folder / "data/wattward.sqlite3"), QueueFile(folder / "data/queue.sqlite3")
        if "DATABASE_URL" in self.env:
            self.database = own(PostgreSQL(self.env["DATABASE_URL"]))
            self.env["DATABASE_URL"] = self.database.url
        if "REDIS_URL" in self.env:
            self.queue = own(Redis(folder))
            self.env["REDIS_URL"] = self.queue.url
        stack.callback(self.stop, signal.SIGKILL)
        self.homes = (Home(self, *line.split()) for line in self.python(_MAKE_HOMES).splitlines())

    def trap(self, role, statement):
        return Trap(self.traps, role, statement)

    def pids(self, *words):
        """Of the processes in this site's own group whose command has these words."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.getpgid(int(process.name)) == self.process.pid:
                    command = (process / "cmdline").read_text().split("\0")
                    found += [int(process.name)] if any(command) and set(words) <= set(command) else []
        return found

    def kill_worker(self, queue):
        """Its jobs' processes end with it. The supervisor starts another."""
        pids = [*eventually(lambda: self.pids("worker", queue)), *self.pids("work", queue)]
        os.kill(pids[0], signal.SIGKILL)
        eventually(lambda: not set(pids) & set(self.pids()))

    @contextmanager
    def without_worker(self, queue):
        self.process.send_signal(signal.SIGSTOP)
        try:
            self.kill_worker(queue)
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def end_leases(self):
        """Spares the wait for them."""
        self.database.query("UPDATE households_job SET lease_until = created_at WHERE finished_at IS NULL")

    def attempts(self, job_id):
        return self.database.query(f"SELECT attempts FROM households_job WHERE id = {job_id}")[0][0]


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    with ExitStack() as stack:
        yield FragileSite(tmp_path_factory.mktemp("faults"), stack).serve()


@pytest.fixture
def site(running_site):
    logged = len(running_site.log)
    yield running_site
    for trap in running_site.traps.iterdir():
        trap.unlink()
    print(running_site.log[logged:])


@pytest.fixture
def home(site):
    return next(site.homes)


@pytest.fixture
def undisturbed(site):
    return next(site.homes)
