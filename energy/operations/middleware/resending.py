"""Makes a form that is sent twice act once, and gives the second sending the answer of the first.

Django masks the CSRF token afresh for every page that it draws, so the token tells one loading of a page from another.
Two sendings are the same if they come from one loading, go to one address and hold the same fields and files.
"""

import base64
import hashlib
import json
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from energy.operations.models import SentForm
from households.refused_forms import page_before, was_refused

# Later, the answer may be out of date, and a secret in it should not be shown to whoever next sits at that browser.
ANSWER_REPEATED_FOR = timedelta(minutes=10)
LONGEST_WAIT_S = 30


@dataclass(frozen=True)
class _Sending:
    page: str
    key: str
    cipher: (
        Fernet  # Its key comes from the CSRF token, which is not stored. So the database alone gives no secret away.
    )

    @classmethod
    def of(cls, request: HttpRequest, token: str) -> "_Sending":
        content = hashlib.sha256(ascii((request.get_full_path(), sorted(request.POST.lists()))).encode())
        for name, files in request.FILES.lists():
            for file in files:
                content.update(ascii((name, file.name, file.size)).encode())
                for chunk in file.chunks():
                    content.update(chunk)
                file.seek(0)
        page, key, secret = (
            salted_hmac(f"sent form {use}", value, algorithm="sha256").digest()
            for use, value in (("page", ascii(token)), ("key", content.digest()), ("answer", content.digest()))
        )
        return cls(page.hex(), key.hex(), Fernet(base64.urlsafe_b64encode(secret)))


class ActOnce:
    """It must come before the session and CSRF middleware.

    Signing in changes both cookies. The repeated answer has to carry them, and the second click may already have them.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if sending := vars(request).get("sending"):
            with suppress(DatabaseError):  # The form has acted, and its sender must hear so.
                _record(request, sending, response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        token = request.POST.get("csrfmiddlewaretoken", "")
        if len(token) != CSRF_TOKEN_LENGTH:  # A script may send the cookie's own value, which came from no page.
            return None
        sending, give_up_at = _Sending.of(request, token), time.monotonic() + LONGEST_WAIT_S
        while True:
            sent, is_first = SentForm.objects.get_or_create(key=sending.key, defaults={"page": sending.page})
            if is_first:
                vars(request)["sending"] = sending
                return None
            if not _is_recent(sent) and "text/html" not in request.headers.get("Accept", ""):
                return None  # Only a browser reloads. A script may keep one token and send the same thing daily.
            if sent.answer is not None:
                return _repeat(request, sending, sent)
            if time.monotonic() > give_up_at:
                return _back(request, "That was sent before and has not finished. Check it before you send it again.")
            time.sleep(0.1)


def _record(request: HttpRequest, sending: _Sending, response: HttpResponse) -> None:
    rows = SentForm.objects.filter(key=sending.key)
    if response.status_code >= 400 or response.streaming or was_refused(request):
        rows.delete()  # Nothing was done, so it may be tried again.
        return
    given = {name: cookie.value for name, cookie in response.cookies.items()}
    answer = {
        "browsers": [_browser(request.COOKIES), _browser(request.COOKIES | given)],
        "status": response.status_code,
        "headers": dict(response.items()),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
        "body": response.content.decode("latin-1"),
    }
    rows.update(answer=sending.cipher.encrypt(zlib.compress(json.dumps(answer).encode())))
    # "Away", "back" and "away" from one loading of a page are three acts.
    SentForm.objects.filter(page=sending.page).exclude(key=sending.key).exclude(answer=None).delete()


def _repeat(request: HttpRequest, sending: _Sending, sent: SentForm) -> HttpResponse:
    """The first answer again, if it is recent and this is the browser that it was for."""
    answer = json.loads(zlib.decompress(sending.cipher.decrypt(bytes(sent.answer or b""))))
    if _browser(request.COOKIES) not in answer["browsers"] or not _is_recent(sent):
        return _back(request, "That was sent before, so it was not done again.")
    location = answer["headers"].get("Location")
    response = HttpResponseRedirect(location) if location else HttpResponse()
    response.status_code, response.content = answer["status"], answer["body"].encode("latin-1")
    for name, value in answer["headers"].items():
        response[name] = value
    for cookie in answer["cookies"]:
        response.cookies.load(cookie)
    return response


def _is_recent(sent: SentForm) -> bool:
    return sent.sent_at > timezone.now() - ANSWER_REPEATED_FOR


def _browser(cookies: dict[str, str]) -> list[str]:
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]


def _back(request: HttpRequest, text: str) -> HttpResponse:
    messages.info(request, text)
    return redirect(page_before(request) or "home")
