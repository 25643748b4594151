"""A site's database, queue and disk, each of which a test can take away without touching another test's."""

import resource
import select
import socket
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import redis

from tests.site import eventually


class SQLite:
    def __init__(self, path):
        self.path = path

    def query(self, sql):
        with closing(sqlite3.connect(self.path, timeout=60)) as connection, connection:
            connection.execute("PRAGMA wal_autocheckpoint=0")
            return connection.execute(sql).fetchall()

    @contextmanager
    def away(self):
        """A file cannot go away, but another program can lock it."""
        with closing(sqlite3.connect(self.path, timeout=60)) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            yield

    def close(self):
        pass


class PostgreSQL:
    """The site reaches the shared server through a relay on loopback."""

    def __init__(self, url):
        self.direct_url, self.server = url, urlsplit(url)
        self.listener, self.links, self.open = socket.create_server(("127.0.0.1", 0)), set(), True
        self.url = url.replace(f":{self.server.port}/", f":{self.listener.getsockname()[1]}/")
        threading.Thread(target=self._accept, daemon=True).start()

    def query(self, sql):
        with psycopg.connect(self.direct_url) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def away(self):
        self.open = False
        for link in list(self.links):
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
        try:
            yield
        finally:
            self.open = True

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self.listener.accept()[0]], daemon=True).start()

    def _relay(self, near):
        self.links.add(near)
        with suppress(OSError), near, socket.create_connection((self.server.hostname, self.server.port)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.open:
                ready = select.select([near, far], [], [])[0][0]
                if not (data := ready.recv(65536)):
                    break
                (far if ready is near else near).sendall(data)
        self.links.discard(near)


class QueueFile(SQLite):
    def waiting(self, name):
        return self.query(f"SELECT count(*) FROM message WHERE queue = '{name}'")[0][0]

    @contextmanager
    def lost(self):
        yield
        self.path.write_bytes(self.path.read_bytes()[:1000])


class Redis:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.folder, self.port = folder, probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._start()

    def waiting(self, name):
        with redis.from_url(self.url) as client:
            return client.llen(name)

    @contextmanager
    def lost(self):
        self.close()
        try:
            yield
        finally:
            self._start()

    def close(self):
        self.process.kill()
        self.process.wait()

    def _start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def _answers(self):
        with suppress(redis.ConnectionError), redis.from_url(self.url) as client:
            return client.ping()


class Disk:
    """A small tmpfs. For a user who may not mount one, RLIMIT_FSIZE stands in for its being full."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir()
        command = ["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", self.folder]
        self.mounted = subprocess.run(command, capture_output=True).returncode == 0

    @contextmanager
    def full(self, pids):
        ballast = self.folder / "ballast"
        try:
            if self.mounted:
                with suppress(OSError), ballast.open("wb", buffering=0) as file:
                    while True:
                        file.write(bytes(2**20))
            else:
                _limit_files(pids, 0)
            yield
        finally:
            ballast.unlink(missing_ok=True)
            _limit_files(pids, resource.RLIM_INFINITY)

    def close(self):
        if self.mounted:
            subprocess.run(["umount", "--lazy", self.folder], check=True)


def _limit_files(pids, size_bytes):
    for pid in pids:
        with suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))
