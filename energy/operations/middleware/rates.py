"""Applies the rate limits to passwords, links and tokens."""

import logging
import math
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse

from energy.operations import limits
from energy.operations.replies import turn_away
from households.refused_forms import mark_refused
from households.rest import secret_in

log = logging.getLogger(__name__)

_LINKS = ("setup", "join", "password_reset_confirm")
_ASK_FOR_OWN_PASSWORD = ("account", "delete-account", "password_change", "admin:password_change")


class RateLimits:
    """A password can be guessed, so it is counted before it is tried. A token or a link cannot, so only a wrong one is
    counted, and nobody's failures lock out a right one.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.tokens = limits.TokenRate()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path.startswith(("/api/", "/influx/")):
            return self._with_token(request)
        response = self.get_response(request)
        if guesses := vars(request).get("guesses"):
            if response.status_code == 302:
                for guess in guesses:
                    limits.forgive(*guess)
            else:
                mark_refused(request)
                log.info("Wrong password from %s", limits.client_address(request))
        elif _is_bad_link(request, response):
            return _past(request, [("bad links", limits.client_address(request))]) or response
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        if request.method not in ("POST", "PUT") or not request.resolver_match:
            return None
        name = request.resolver_match.view_name
        if name == "password_reset":
            email = _folded(request.POST.get("email", ""))
            return _past(request, [("resets by address", limits.client_address(request)), ("resets by email", email)])
        if name in ("login", "admin:login"):
            username = _folded(request.POST.get("username", ""))
        elif name in _ASK_FOR_OWN_PASSWORD and request.user.is_authenticated:
            username = _folded(request.user.get_username())
        else:
            return None
        address = limits.client_address(request)
        guesses = [("logins", f"{address} {username}"), ("logins by address", address), ("logins by name", username)]
        if refusal := _past(request, guesses):
            return refusal
        vars(request)["guesses"] = guesses
        return None

    def _with_token(self, request: HttpRequest) -> HttpResponse:
        secret = secret_in(request.META.get("HTTP_AUTHORIZATION", ""))
        if not secret.startswith("ww_"):
            secret = request.GET.get("p", secret)
        if wait_s := self.tokens.wait_s(secret):
            return _too_many(request, wait_s)
        response = self.get_response(request)
        with suppress(DatabaseError):  # Readings may have been stored, and their sender must hear so.
            if secret and response.status_code == 401:
                return _past(request, [("bad tokens", limits.client_address(request))]) or response
            if secret.startswith("ww_") and len(secret) < 100:
                self.tokens.note(secret)
        return response


def _past(request: HttpRequest, attempts: list[tuple[str, str]]) -> HttpResponse | None:
    wait_s = next(filter(None, (limits.count(*attempt) for attempt in attempts)), 0)
    return _too_many(request, wait_s) if wait_s else None


def _too_many(request: HttpRequest, wait_s: int) -> HttpResponse:
    wait = f"{math.ceil(wait_s / 60)} minutes" if wait_s > 60 else "a minute"
    return turn_away(request, 429, "Too many requests", f"That was tried too often. Try again in {wait}.", wait_s)


def _is_bad_link(request: HttpRequest, response: HttpResponse) -> bool:
    if not (request.resolver_match and request.resolver_match.view_name in _LINKS):
        return False
    return response.status_code == 404 or getattr(response, "context_data", {}).get("validlink") is False


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name.strip()[:300]).casefold()
