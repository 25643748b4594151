"""Debian's InfluxDB 1.6 on loopback, set up for speed, and an HTTP client that costs either side the same."""

import json
import socket
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode

from tests.site import eventually

# It logs nothing, monitors nothing, and compacts fully as soon as writes stop. Like Wattward, it syncs each write.
CONFIG = """
reporting-enabled = false
bind-address = "127.0.0.1:{rpc_port}"
[meta]
dir = "{folder}/meta"
[data]
dir = "{folder}/data"
wal-dir = "{folder}/wal"
query-log-enabled = false
cache-max-memory-size = "8g"
cache-snapshot-memory-size = "256m"
cache-snapshot-write-cold-duration = "2s"
compact-full-write-cold-duration = "3s"
[monitor]
store-enabled = false
[continuous_queries]
enabled = false
[http]
bind-address = "127.0.0.1:{port}"
log-enabled = false
max-body-size = 0
[logging]
level = "error"
"""


class Client:
    def __init__(self, port, headers=None):
        self.port, self.headers = port, headers or {}

    def call(self, method, path, body=None, connection=None):
        connection = connection or HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, body, self.headers)
        reply = connection.getresponse()
        content = reply.read()
        assert reply.status < 300, (reply.status, content[:300])
        return content

    def write_s(self, path, bodies, clients=2):
        def send(share):
            connection = HTTPConnection("127.0.0.1", self.port)
            for body in bodies[share::clients]:
                self.call("POST", path, body, connection)

        began = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(send, range(clients)))
        return time.perf_counter() - began

    def read_s(self, path, repeats=15):
        """The median, after a first call that warms the caches."""
        connection, times = HTTPConnection("127.0.0.1", self.port), []
        for _ in range(repeats + 1):
            began = time.perf_counter()
            self.call("GET", path, connection=connection)
            times.append(time.perf_counter() - began)
        return statistics.median(times[1:])


class InfluxDB(Client):
    def __init__(self, port, folder):
        super().__init__(port)
        self.folder = folder

    def path(self, query, database=""):
        return "/query?" + urlencode({"db": database, "q": query, "epoch": "s"})

    def ask(self, query, database=""):
        [result] = json.loads(self.call("POST", self.path(query, database)))["results"]
        assert "error" not in result, result
        return result

    def create(self, database):
        self.ask(f"DROP DATABASE {database}")
        self.ask(f"CREATE DATABASE {database} WITH SHARD DURATION 520w")

    def compacted_bytes(self, database):
        data, log = self.folder / "data" / database, self.folder / "wal" / database

        def settled():
            with suppress(FileNotFoundError):
                in_log = sum(file.stat().st_size for file in log.rglob("*.wal"))
                return not in_log and len(list(data.rglob("*.tsm*"))) == 1 and next(data.rglob("*.tsm"), None)

        return eventually(settled, 600).stat().st_size


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def influxdb(folder):
    folder.mkdir()
    subprocess.run(["apt-get", "download", "-qq", "influxdb"], cwd=folder, check=True, stderr=subprocess.DEVNULL)
    subprocess.run(["dpkg", "--extract", next(folder.glob("*.deb")), folder / "package"], check=True)
    server = InfluxDB(_free_port(), folder)
    (folder / "config").write_text(CONFIG.format(folder=folder, port=server.port, rpc_port=_free_port()))

    def answers():
        with suppress(OSError):
            return server.call("GET", "/ping") == b""

    command = [folder / "package/usr/bin/influxd", "run", "-config", folder / "config"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(answers)
            yield server
        finally:
            process.terminate()
