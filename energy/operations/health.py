"""Whether the site's parts are working. The public learns only yes or no."""

import logging
from functools import lru_cache

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from energy.operations.replies import unlogged
from energy.site import pulses

log = logging.getLogger(__name__)


def parts() -> dict[str, bool]:
    alive = pulses.alive()
    found = {"database": _database_answers(), "queue": alive is not None}
    return found | {role if role == "scheduler" else f"{role} worker": role in (alive or ()) for role in pulses.ROLES}


def healthz(request: HttpRequest) -> HttpResponse:
    return _verdict(_database_answers())


def readyz(request: HttpRequest) -> HttpResponse:
    down = tuple(part for part, working in parts().items() if not working)
    _log_change(down)
    return _verdict(not down)


@lru_cache(maxsize=1)
def _log_change(down: tuple[str, ...]) -> None:
    if down:
        log.warning("Not ready: waiting for the %s", ", ".join(down))


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except Error:
        return False
    return True


def _verdict(good: bool) -> HttpResponse:
    text, status = ("ok\n", 200) if good else ("unavailable\n", 503)
    return unlogged(HttpResponse(text, "text/plain", status, headers={"Cache-Control": "no-store"}))
