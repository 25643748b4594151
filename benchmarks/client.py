"""An HTTP client for loopback that costs every server the same."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection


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
