"""Debian's VictoriaMetrics, unpacked into a folder and run on loopback."""

import json
import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

from benchmarks.client import Client
from tests.site import eventually

FLAGS = ["-retentionPeriod=100y", "-loggerLevel=ERROR", "-search.disableCache"]


class VictoriaMetrics(Client):
    def load_s(self, path, bodies, count):
        """Until the last reply. It has then neither synced the readings nor made them all searchable."""
        seconds = self.write_s(path, bodies)

        def all_stored():
            self.call("GET", "/internal/force_flush")
            return self.metric("vm_rows") == count

        eventually(all_stored)
        return seconds

    def merged_bytes(self):
        """Of the readings' blocks once they are fully merged, without the index of series."""

        def merged():
            self.call("GET", "/internal/force_merge")  # it passes over parts that are already being merged
            time.sleep(1.2)  # its metrics are cached for a second
            return not self.metric("vm_active_merges") and self.metric("vm_parts") == 1

        eventually(merged)
        return self.metric("vm_data_size_bytes")

    def buckets_s(self, start, end, points, repeats):
        """The least, mean and greatest of every series in each bucket."""
        step = (end - start) // points
        query = {"query": f'rollup({{__name__!=""}}[{step}s])', "start": start + step, "end": end, "step": step}
        path = f"/api/v1/query_range?{urlencode(query)}"
        assert json.loads(self.call("GET", path))["data"]["result"]
        return self.read_s(path, repeats)

    def metric(self, name):
        text = self.call("GET", "/metrics").decode()
        return sum(map(float, re.findall(rf'^{name}{{type="storage/(?:small|big)"}} (\S+)', text, re.MULTILINE)))


def unpacked(folder):
    """The program, and its version."""
    folder.mkdir()
    download = ["apt-get", "download", "-qq", "victoria-metrics"]
    subprocess.run(download, cwd=folder, check=True, stderr=subprocess.DEVNULL)
    package = next(folder.glob("*.deb"))
    subprocess.run(["dpkg", "--extract", package, folder], check=True)
    return folder / "usr/bin/victoria-metrics", re.search(r"_([\d.]+)", package.name)[1]


@contextmanager
def running(program, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = VictoriaMetrics(probe.getsockname()[1])

    def answers():
        with suppress(OSError):
            return server.call("GET", "/health")

    command = [program, f"-storageDataPath={folder}", f"-httpListenAddr=127.0.0.1:{server.port}", *FLAGS]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(answers)
            yield server
        finally:
            process.terminate()
