"""Gunicorn's threaded worker, which here always has a thread for a probe and does not stay large."""

import gc
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from gunicorn.workers.gthread import ThreadWorker

from energy.site import memory

_PROBES = tuple(f"{method} {path}".encode() for method in ("GET", "HEAD") for path in ("/healthz", "/readyz"))
_FIRST_BYTES_S = 0.2
_TIDY_EVERY_S = 10
_MOST_QUIET_REQUESTS = 100  # between two tidyings
_MOST_PRIVATE_BYTES = 60 * 2**20


class WebWorker(ThreadWorker):
    alive: bool

    def init_process(self) -> None:
        self.side_pool = ThreadPoolExecutor(4)
        self.tidy_at, self.requests_before, self.tidy = 0.0, 0, True
        super().init_process()

    def enqueue_req(self, conn: Any) -> None:
        """Requests that wait for a locked database can take every thread, and a probe must not queue behind them."""
        if self.nr_conns - len(self.keepalived_conns) <= self.cfg.threads:
            super().enqueue_req(conn)
        else:
            self.side_pool.submit(self._enqueue_by_path, conn)

    def _enqueue_by_path(self, conn: Any) -> None:
        start = b""
        with suppress(OSError, ValueError):
            if conn.wait_for_data(_FIRST_BYTES_S):
                start = conn.sock.recv(16, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        handled = (self.side_pool if start.startswith(_PROBES) else self.tpool).submit(self.handle, conn)
        handled.add_done_callback(lambda done: self.method_queue.defer(self.finish_request, conn, done))

    def notify(self) -> None:
        """Gunicorn calls this at least once a second."""
        super().notify()
        if time.monotonic() >= self.tidy_at and self.nr_conns == len(self.keepalived_conns):
            requests, self.requests_before = self.nr - self.requests_before, self.nr
            self.tidy_at = time.monotonic() + _TIDY_EVERY_S
            if 0 < requests <= _MOST_QUIET_REQUESTS or not (requests or self.tidy):
                self._shrink()
            self.tidy = requests <= _MOST_QUIET_REQUESTS

    def _shrink(self) -> None:
        """Modules cannot be unloaded, so a process that stays large makes way for a new fork of the master."""
        memory.give_back()
        if memory.private_bytes() > _MOST_PRIVATE_BYTES:
            gc.collect()
            memory.give_back()
            self.alive = self.alive and memory.private_bytes() <= _MOST_PRIVATE_BYTES
