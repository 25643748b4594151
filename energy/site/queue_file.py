"""Celery's queue when there is no Redis: a Kombu transport on one small SQLite file.

A message only wakes a worker, and the sweeper sends lost ones again. So the file is never synced, a poll that finds
nothing writes nothing, and a damaged file is made again.
"""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from queue import Empty
from typing import Any

import orjson
from django.conf import settings
from kombu.transport import virtual

log = logging.getLogger(__name__)

_TABLE = "CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue TEXT, body BLOB)"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    """Opens the file for one use, so that no process goes on with one that was replaced."""
    try:
        with closing(sqlite3.connect(settings.QUEUE_FILE, timeout=5, isolation_level=None)) as file:
            file.executescript(f"PRAGMA synchronous=OFF; PRAGMA journal_mode=MEMORY; {_TABLE}")
            yield file
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in _DAMAGED:
            log.warning("%s was damaged, and is made again. It holds no readings or jobs.", settings.QUEUE_FILE.name)
            settings.QUEUE_FILE.unlink(missing_ok=True)
        raise


def _version() -> tuple[int, ...]:
    with suppress(OSError):
        status = settings.QUEUE_FILE.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return ()


class Channel(virtual.Channel):
    _found_empty: tuple[object, ...] = ()  # what the last two empty polls asked for, and of which version

    def _put(self, queue: str, message: dict[str, Any], **kwargs: Any) -> None:
        with _opened() as file:
            file.execute("INSERT INTO message (queue, body) VALUES (?, ?)", [queue, orjson.dumps(message)])

    def _get_many(self, queues: Sequence[str], timeout: float | None = None) -> None:
        """Delivers the oldest message. A file that cannot be used just now has none."""
        # Opening the file would be much of an idle site's work. It takes two polls, as a file's time is coarse.
        poll = _version(), tuple(queues)
        if self._found_empty == (poll, poll):
            raise Empty
        oldest = f"SELECT id, queue, body FROM message WHERE queue IN ({', '.join('?' * len(queues))}) LIMIT 1"
        with suppress(sqlite3.DatabaseError, orjson.JSONDecodeError), _opened() as file:
            for pk, queue, body in file.execute(oldest, queues).fetchall():
                if file.execute("DELETE FROM message WHERE id = ? AND queue = ?", [pk, queue]).rowcount:
                    self.connection._deliver(orjson.loads(body), queue)
                    return
            self._found_empty = *self._found_empty[-1:], poll
        raise Empty


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.5
