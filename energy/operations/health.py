"""Whether the site's parts are working. The public learns only yes or no, and of a full disk."""

import logging
import sqlite3
from contextlib import closing
from functools import lru_cache

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from energy.operations.replies import unlogged
from energy.site import disk, pulses

log = logging.getLogger(__name__)

_PATIENCE_S = 1
_QUESTION = "SELECT 1 FROM django_migrations LIMIT 1"


def parts() -> dict[str, bool]:
    alive = pulses.alive()
    found = {"database": _database_answers(), "disk": not disk.room().is_full, "queue": alive is not None}
    return found | {role if role == "scheduler" else f"{role} worker": role in (alive or ()) for role in pulses.ROLES}


def healthz(request: HttpRequest) -> HttpResponse:
    return _verdict(_database_answers())


def readyz(request: HttpRequest) -> HttpResponse:
    down = tuple(part for part, working in parts().items() if not working)
    _log_change(down)
    return _verdict(not down, ": the disk is full" if "disk" in down else "")


@lru_cache(maxsize=1)
def _log_change(down: tuple[str, ...]) -> None:
    if down:
        log.warning("Not ready: waiting for the %s", ", ".join(down).replace("disk", "disk to have room"))


def _database_answers() -> bool:
    """Waits only briefly for a database that another program has locked."""
    try:
        if connection.vendor == "sqlite":  # Django's connection would wait for a minute.
            with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=_PATIENCE_S)) as own:
                own.execute(_QUESTION)
        limit = f"SET LOCAL lock_timeout = '{_PATIENCE_S}s'; " if connection.vendor == "postgresql" else ""
        with connection.cursor() as cursor:
            cursor.execute(limit + _QUESTION)
    except (Error, sqlite3.Error):
        return False
    return True


def _verdict(good: bool, cause: str = "") -> HttpResponse:
    text, status = ("ok\n", 200) if good else (f"unavailable{cause}\n", 503)
    return unlogged(HttpResponse(text, "text/plain", status, headers={"Cache-Control": "no-store"}))
