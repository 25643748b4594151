"""The first to see a request and the last to see its answer."""

import logging
import sys
import time
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.views import defaults

from energy.operations import health, metrics
from energy.operations.limits import client_address
from energy.operations.replies import turn_away, unlogged
from households.refusal import is_out_of_room

log = logging.getLogger(__name__)

_PROBES = {"/healthz": health.healthz, "/readyz": health.readyz}
_REFUSED = (400, 401, 403, 413, 429)


class Front:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.logged_at = 0.0

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Probes and scrapers come by plain HTTP to a container's own address, so they skip the host check and redirect.
        if probe := _PROBES.get(request.path):
            return probe(request)
        if request.path == "/metrics" and metrics.has_token(request):
            return metrics.metrics(request)
        if request.path.startswith("/influx/"):
            # A token decides who writes here, and no answer holds a link. Home Assistant would take the 400 for an
            # unlisted host as proof of a good connection, and then drop every batch.
            request.META["HTTP_HOST"] = "localhost"
        started = time.monotonic()
        response = self.get_response(request)
        metrics.observe(request, response.status_code, time.monotonic() - started)
        if response.status_code in _REFUSED and started > self.logged_at + 0.1:  # A flood must not fill the disk.
            self.logged_at = started
            said = (request.method, request.path[:200], client_address(request), response.status_code)
            log.info("Refused %s %s from %s with %s", *said)
        return response

    def process_exception(self, request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
        return _unavailable(request, error)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this for what fails outside a view, such as loading or saving a session."""
    return _unavailable(request, sys.exception()) or defaults.server_error(request)


def _unavailable(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if is_out_of_room(error):
        text = "The server's disk is full, so this was not saved. Try again later."
    elif isinstance(error, OperationalError | InterfaceError):
        text = "Wattward cannot use its database just now. Try again in a moment."
    else:
        return None
    log.error("%s %s cannot be served: %s", request.method, request.path[:200], error)
    return unlogged(turn_away(request, 503, "Unavailable", text, 5))
