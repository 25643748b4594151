"""The page of market prices: files, live prices and the choice of a sensor."""

from contextlib import ExitStack
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from energy.money import sensors
from energy.money.forms import AnswersForm
from energy.money.importing import Answers, import_prices, undo
from energy.money.models import NO_CURRENCY, Billing
from households.access import Level, household_page
from households.models import Household, Upload
from households.refusal import Question, Refusal
from households.times import instant
from households.uploads import on_disk, receive

_WAITING = "waiting price files"


@household_page(Level.ADMIN)
def market(request: HttpRequest, household: Household) -> HttpResponse:
    """A file is kept while a question about it is open, so that it need not be chosen again."""
    following = household.tariffs.filter(follows_market=True).last()
    initial: dict[str, Any] = {"follow": "compare" not in request.GET}
    if following:
        initial |= {
            "markup": f"{following.price_per_kwh.normalize():f}",
            "vat": f"{following.vat_percent.normalize():f}",
        }
    form = AnswersForm(request.POST or None, initial=initial)
    if request.method == "POST":
        uploads = _uploads(request, household)
        try:
            if form.is_valid():
                messages.success(request, " ".join(_imported(household, uploads, form.answers())))
                _discard(request, household)
                return redirect("compare-tariffs" if "compare" in request.GET else "market", household.slug)
        except Question as question:
            return render(request, "money/market_question.html", _asking(question, form, uploads))
        except Refusal:
            _discard(request, household)
            raise
    context = {
        "form": form,
        "following": following,
        "no_currency": not Billing.objects.filter(pk=household.pk).exclude(currency=NO_CURRENCY).exists(),
        "sources": [(each, instant(each.first_s), instant(each.end_s)) for each in household.price_sources.reverse()],
        "sensors": household.price_sensors.all(),
    }
    return render(request, "money/market.html", context)


@household_page(Level.ADMIN)
@require_POST
def undo_prices(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    messages.success(request, undo(get_object_or_404(household.price_sources, pk=pk)))
    return redirect("market", household.slug)


@household_page(Level.ADMIN)
@require_POST
def price_sensor(request: HttpRequest, household: Household) -> HttpResponse:
    sensor = next((each for each in household.price_sensors.all() if each.entity == request.POST.get("sensor")), None)
    sensors.choose(household, sensor)
    messages.success(request, f"Market prices now come from {sensor}." if sensor else "No sensor gives prices now.")
    return redirect("market", household.slug)


def _uploads(request: HttpRequest, household: Household) -> list[Upload]:
    """The files that came with the form, or those that a question was asked about."""
    if "answering" not in request.POST:
        _discard(request, household)
        request.session[_WAITING] = [upload.pk for upload in receive(household, request.FILES.getlist("files"))]
    if not (uploads := list(household.uploads.filter(pk__in=request.session.get(_WAITING, [])).order_by("pk"))):
        raise Refusal("That file is no longer here. Choose it again.")
    return uploads


def _discard(request: HttpRequest, household: Household) -> None:
    household.uploads.filter(pk__in=request.session.pop(_WAITING, [])).delete()


@transaction.atomic
def _imported(household: Household, uploads: list[Upload], answers: Answers) -> list[str]:
    lines = []
    for upload in uploads:
        with ExitStack() as copies, on_disk(upload, copies).open("rb") as file:
            lines += import_prices(household, file, upload.name, answers)
    return list(dict.fromkeys(lines))


def _asking(question: Question, form: AnswersForm, uploads: list[Upload]) -> dict[str, Any]:
    name = question.option.replace("-", "_")
    labels = dict(getattr(form.fields[name], "choices", ()))
    return {
        "question": question,
        "name": name,
        "choices": [(choice, labels.get(choice, choice)) for choice in question.choices],
        "form": form,
        # Whoever is asked about the markup or the VAT may want to correct them.
        "shown": ["markup", "vat"] if name == "confirm" else [],
        "uploads": uploads,
    }
