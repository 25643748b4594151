"""The scheduler: periodic work, and the threads that keep connections to brokers and hubs."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection
from django.utils.module_loading import import_string

from energy.site import pulses
from energy.site.clock import Clock
from households import jobs
from households.refusal import Refusal

log = logging.getLogger(__name__)

_RESTART_AFTER_S = 5
_LAST_WORK_S = 3

# Work that is stuck, on a slow mail server say, then leaves threads for the rest.
_places = {path: threading.Semaphore(2) for path in jobs.declared("periodic")}
_clock = Clock()


def schedule(send: Callable[[str], object], stopping: threading.Event) -> None:
    """Give each periodic function's path to `send` at its interval. It counts ticks, which no clock's step moves."""
    periodic, ticks = jobs.declared("periodic"), 0
    while True:
        if ticks % pulses.EVERY_S == 0:
            pulses.beat("scheduler")
        if stopping.wait(1):
            return
        ticks += 1
        for path, every_s in periodic.items():
            if ticks % every_s == 0:
                send(path)


def run_periodic(path: str) -> None:
    if path in _places and _places[path].acquire(blocking=False):
        try:
            with surviving(path):
                _clock.follow()
                import_string(path)()
        finally:
            _places[path].release()


@contextmanager
def surviving(work: str) -> Iterator[None]:
    """Logs a failure and goes on, with a new connection to the database."""
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        log.warning("Work waits, as the database cannot be used: %s", error)
        connection.close()
    except Refusal as refusal:
        log.error("%s failed: %s", work, refusal)
    except Exception:
        log.exception("%s failed", work)
        connection.close()


@contextmanager
def listening(listeners: Iterable[Callable[[threading.Event], None]]) -> Iterator[threading.Event]:
    """Run each in a thread, again if it fails, until the event that they are given is set or the context ends."""
    stopping = threading.Event()

    def keep(listen: Callable[[threading.Event], None]) -> None:
        while not stopping.is_set():
            with surviving("A listener"):
                return listen(stopping)
            stopping.wait(_RESTART_AFTER_S)
        return None

    threads = [threading.Thread(target=keep, args=[listen], daemon=True) for listen in listeners]
    for thread in threads:
        thread.start()
    try:
        yield stopping
    finally:
        stopping.set()
        deadline = time.monotonic() + _LAST_WORK_S
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))


def listeners(*attributes: str) -> list[Callable[[threading.Event], None]]:
    return [import_string(path) for attribute in attributes for path in jobs.listed(attribute)]
