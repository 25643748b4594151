"""Takes a refused form back to its page, with the cause and with what was typed."""

from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from households.refusal import Refusal

Typed = dict[str, list[str]]

_SESSION_KEY = "refused form"
_FIELDS = "input[name], select[name], textarea[name]"


def page_before(request: HttpRequest) -> str | None:
    """The address of the page that the request came from, if that is one of this site's."""
    came_from = request.headers.get("Referer", "")
    return came_from if came_from.startswith(request.build_absolute_uri("/")) else None


def mark_refused(request: HttpRequest) -> None:
    """Says that the form did nothing, so that sending it again is a new attempt."""
    vars(request)["refused"] = True


def was_refused(request: HttpRequest) -> bool:
    return "refused" in vars(request)


def warn_of_backwards_dates(request: HttpRequest) -> None:
    messages.error(request, "The last day must not be before the first, so those dates were not used.")


def send_back(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if request.method != "POST" or not (page := page_before(request)):
        return render(request, "400.html", {"refusal": refusal}, status=400)
    mark_refused(request)
    messages.error(request, str(refusal))
    secret = {name for name in request.POST if "password" in name or name == "csrfmiddlewaretoken"}
    typed = {name: values for name, values in request.POST.lists() if name not in secret}
    request.session[_SESSION_KEY] = {"page": _path_of(page), "action": request.path, "typed": typed}
    return redirect(page)


def with_what_was_typed(request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
    """If a form of this page was just refused, fills it in as it was sent. Views and templates need do nothing."""
    refused = request.session.get(_SESSION_KEY)
    if not (refused and request.method == "GET" and request.path == refused["page"]):
        return response
    del request.session[_SESSION_KEY]
    if isinstance(response, HttpResponse) and response.get("Content-Type", "").startswith("text/html"):
        from bs4 import BeautifulSoup

        page = BeautifulSoup(response.content.decode(), "html.parser")
        forms = [
            form
            for form in page.select("form[method=post i]")
            if _path_of(urljoin(request.get_full_path(), str(form.get("action", "")))) == refused["action"]
        ]
        if form := _sender_among(forms, refused["typed"]):
            _fill(form, refused["typed"])
            response.content = page.decode()
    return response


def _path_of(address: str) -> str:
    return unquote(urlsplit(address).path)


def _sender_among(forms: list[Any], typed: Typed) -> Any:
    """The one form that has most in common with what was sent. Rows of a list differ only in a hidden field."""

    def likeness(form: Any) -> int:
        names = {field["name"] for field in form.select(_FIELDS)} & set(typed)
        fixed = form.select("input[type=hidden][name], button[name]")
        return len(names) + sum(each.get("value", "") in typed.get(each["name"], ()) for each in fixed)

    most = max(map(likeness, forms), default=0)
    likeliest = [form for form in forms if likeness(form) == most]
    return likeliest[0] if len(likeliest) == 1 else None


def _fill(form: Any, typed: Typed) -> None:
    """Hidden fields too: they may say what the person was shown, and so which fields they changed."""
    unused = {name: list(values) for name, values in typed.items()}
    for field in form.select(f":is({_FIELDS}):not(:disabled, [type=file], [type=password], [type=submit])"):
        name = field["name"]
        if field.name == "select":
            for option in field.select("option"):
                _set_flag(option, "selected", option.get("value", option.text) in typed.get(name, ()))
        elif field.get("type") in ("checkbox", "radio"):
            _set_flag(field, "checked", field.get("value", "on") in typed.get(name, ()))
        elif unused.get(name) and field.name == "textarea":
            field.string = "\n" + unused[name].pop(0)  # A browser drops the first line break.
        elif unused.get(name):
            field["value"] = unused[name].pop(0)
    for folded in form.find_parents("details"):
        folded["open"] = ""


def _set_flag(element: Any, name: str, is_set: bool) -> None:
    element.attrs.pop(name, None)
    if is_set:
        element[name] = ""
