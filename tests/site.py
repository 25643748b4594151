"""A real installation in a folder of its own: commands as processes, and `serve` with its workers."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import redis
import requests

ROOT = Path(__file__).resolve().parents[1]
PASSWORD = "correct horse battery"
_redis_numbers = count()


def eventually(check, timeout_s=90):
    """The first true result of `check`."""
    deadline = time.monotonic() + timeout_s
    while not (result := check()):
        assert time.monotonic() < deadline, "It did not happen in time"
        time.sleep(0.1)
    return result


class Site:
    """On SQLite, or on the servers that WATTWARD_TEST_DATABASE_URL and WATTWARD_TEST_REDIS_URL name."""

    def __init__(self, folder, **env):
        self.folder, self.process, self.url, self.setup_url = Path(folder), None, None, None
        self.env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.env["WATTWARD_DATA_DIR"] = str(self.folder / "data")
        if server := os.environ.get("WATTWARD_TEST_DATABASE_URL"):
            name = f"site_{uuid.uuid4().hex}"
            with psycopg.connect(server, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            self.env["DATABASE_URL"] = urlsplit(server)._replace(path=f"/{name}").geturl()
        if server := os.environ.get("WATTWARD_TEST_REDIS_URL"):
            worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
            self.env["REDIS_URL"] = f"{server}/{worker * 8 + next(_redis_numbers) % 8}"
            redis.from_url(self.env["REDIS_URL"]).flushdb()
        self.env |= env

    def command(self, *arguments):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]

    def run(self, *arguments, check=True):
        done = subprocess.run(self.command(*arguments), env=self.env, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        assert not (check and done.returncode), done.stderr
        return done

    def python(self, code):
        """Run code inside the installation, and give what it prints."""
        return self.run("shell", "--no-imports", "--command", code).stdout.strip()

    def report(self, household="Home", *arguments):
        return json.loads(self.run("report", "--household", household, "--json", *arguments).stdout)

    def token(self, household="Home", scope="write"):
        return self.run("token", "--household", household, "--scope", scope).stdout.strip()

    def client(self, household="Home", scope="write"):
        session = requests.Session()
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {self.token(household, scope)}"
        return session

    def add_admin(self, username="admin", email="admin@example.org"):
        self.python(
            "from django.contrib.auth.models import User;"
            f"User.objects.create_superuser({username!r}, {email!r}, {PASSWORD!r})"
        )

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def serve(self, command="serve", port=0):
        with (self.folder / "serve.log").open("w") as log:
            self.process = subprocess.Popen(
                self.command(command, "--port", port), env=self.env, stdout=log, stderr=log, start_new_session=True
            )

        def address():
            assert self.process.poll() is None, self.log
            return re.search(r" is at (http://\S+)/", self.log)

        self.url = eventually(address, 180)[1]
        self.setup_url = next(iter(re.findall(r"http://\S+/setup/\S+", self.log)), None)
        return self

    def stop(self, number=signal.SIGINT):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)
            self.process.wait(30)
            self.process = None
