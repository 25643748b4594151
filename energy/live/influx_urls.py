"""As much of InfluxDB's HTTP interface as a writer needs. The token picks the household."""

import time

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from energy.live.bodies import TooLarge, body_of
from energy.live.writing import write
from energy.readers.live.lines import read_lines
from households.models import Token
from households.refusal import Refusal
from households.rest import secret_in

_VERSION = {"X-Influxdb-Version": "1.8-wattward"}


@csrf_exempt
@require_POST
def write_lines(request: HttpRequest) -> HttpResponse:
    secret = secret_in(request.headers.get("Authorization", ""))
    token = Token.find(secret if secret.startswith("ww_") else request.GET.get("p", ""))
    if token is None:
        return _error(401, "unauthorized", "Give an ingest token, as the token or as the password.")
    if token.scope == Token.Scope.READ:
        return _error(403, "forbidden", "A read token cannot write.")
    try:
        batch = read_lines(body_of(request), request.GET.get("precision") or "ns", int(time.time() * 1000))
        stored = write(token.household, batch)
    except TooLarge as refusal:
        return _error(413, "request too large", str(refusal))
    except Refusal as refusal:
        return _error(400, "invalid", str(refusal))
    # Home Assistant drops a whole batch on a 400, so that is kept for one of which nothing could be used.
    if not stored and batch.complaint:
        return _error(400, "invalid", batch.complaint)
    warning = {"X-Wattward-Warning": batch.complaint} if batch.complaint else {}
    return HttpResponse(status=204, headers=_VERSION | warning)


@require_safe
def ping(request: HttpRequest) -> HttpResponse:
    return HttpResponse(status=204, headers=_VERSION)


def _error(status: int, code: str, text: str) -> HttpResponse:
    """The first version's clients read `error`, and the second's `message`."""
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"code": code, "message": text, "error": text}, status=status, headers=_VERSION | challenge)


urlpatterns = [
    path("write", write_lines, name="influx-write"),
    path("api/v2/write", write_lines, name="influx-write-2"),
    path("ping", ping, name="influx-ping"),
]
