"""Refuses a body that is too large from its stated length, before any of it is read."""

import shutil
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from energy.operations.replies import turn_away
from households.uploads import too_large

# These check the token and then the size themselves, as their bodies may be zipped or chunked.
_LIVE = ("influx-write", "influx-write-2", "api-readings")
_FRAMING_BYTES = 2**20


class BodySizes(MiddlewareMixin):
    """It must come before the CSRF check, which reads a page's whole body whoever sent it."""

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        size = int(request.META.get("CONTENT_LENGTH") or 0)
        if size <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE or getattr(request.resolver_match, "url_name", "") in _LIVE:
            return None
        if size > settings.LARGEST_UPLOAD_BYTES + _FRAMING_BYTES:
            return turn_away(request, 413, "That is too large", str(too_large()))
        # A REST route reads nothing until it knows who is asking.
        unknown = not getattr(view, "csrf_exempt", False) and not request.user.is_authenticated
        if unknown and request.path.startswith("/h/"):
            return redirect_to_login(request.get_full_path())
        if unknown or request.content_type != "multipart/form-data":
            most_mb = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20
            return turn_away(request, 413, "That is too large", f"This request can be at most {most_mb:g} MB.")
        if size > shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free:
            return turn_away(request, 413, "That is too large", "The server's disk has no room for this upload.")
        return None
