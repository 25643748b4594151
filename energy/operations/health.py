"""Whether the site's parts are working. The public learns only yes or no."""

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from energy.site import pulses


def parts() -> dict[str, bool]:
    alive = pulses.alive()
    found = {"database": _database_answers(), "queue": alive is not None}
    return found | {role if role == "scheduler" else f"{role} worker": role in (alive or ()) for role in pulses.ROLES}


def healthz(request: HttpRequest) -> HttpResponse:
    return _verdict(_database_answers())


def readyz(request: HttpRequest) -> HttpResponse:
    return _verdict(all(parts().values()))


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except Error:
        return False
    return True


def _verdict(good: bool) -> HttpResponse:
    text, status = ("ok\n", 200) if good else ("unavailable\n", 503)
    return HttpResponse(text, "text/plain", status, headers={"Cache-Control": "no-store"})
