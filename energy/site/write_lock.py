"""Waiting for SQLite's one write lock.

SQLite sleeps longer after each failed try, up to 0.1 s, so on a busy site new writers keep overtaking the one that has
waited longest. Short waits, one after another, give all the same chance.
"""

from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")
_SHORT_WAIT_MS = 8
_SHORT_WAITS = 250  # after which the lock is held by something long, and the usual wait is cheaper


def wait_fairly(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)


def _in_turn(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    sqlite = context["connection"].connection
    # Of many statements, some may be done when the lock is refused.
    if sql.startswith(_WRITES) and not (many or sqlite.in_transaction):
        (usual_ms,) = sqlite.execute("PRAGMA busy_timeout").fetchone()
        sqlite.execute(f"PRAGMA busy_timeout={_SHORT_WAIT_MS}")
        try:
            for _ in range(_SHORT_WAITS):
                try:
                    return execute(sql, params, many, context)
                except OperationalError as error:
                    if getattr(error.__cause__, "sqlite_errorname", "") != "SQLITE_BUSY":
                        raise
        finally:
            sqlite.execute(f"PRAGMA busy_timeout={usual_ms}")
    return execute(sql, params, many, context)
