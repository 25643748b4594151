"""Turning a request away, in the form that its sender reads."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string


def turn_away(request: HttpRequest, status: int, heading: str, text: str, wait_s: int = 0) -> HttpResponse:
    """It uses neither the database nor the request's body."""
    headers = {"Cache-Control": "no-store"} | ({"Retry-After": str(wait_s)} if wait_s else {})
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": text}, status=status, headers=headers)
    if request.path.startswith("/influx/"):
        return JsonResponse({"code": heading.lower(), "message": text, "error": text}, status=status, headers=headers)
    page = render_to_string("operations/turned_away.html", {"heading": heading, "text": text})
    return HttpResponse(page, status=status, headers=headers)


def unlogged(response: HttpResponse) -> HttpResponse:
    """Django logs every 5xx as an error, unless it finds this mark."""
    vars(response)["_has_been_logged"] = True
    return response
