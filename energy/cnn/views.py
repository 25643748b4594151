"""The model page."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from energy.cnn import upkeep
from energy.cnn.summary import curve_figure, summarise
from energy.cnn.training import use_shipped
from energy.detection.cnn.scores import Confusion
from energy.history.configure import save_appliance
from households import jobs
from households.access import Level, household_page
from households.models import Appliance, Household
from households.refusal import Refusal

_NAMES = ("Normal", "Switched on", "Switched off", "Too much or too long", "On with nobody there")


@household_page()
def model(request: HttpRequest, household: Household, pk: int, number: int | None = None) -> HttpResponse:
    appliance = get_object_or_404(Appliance, household=household, pk=pk)
    summary = summarise(appliance)
    version = summary.in_use if number is None else next((v for v in summary.versions if v.number == number), None)
    if number is not None and version is None:
        raise Http404
    context: dict[str, Any] = {"appliance": appliance, "summary": summary, "version": version, "names": _NAMES}
    context["has_readings"] = appliance.days.exists()
    if version:
        validation = version.validation
        context |= {"validation": validation, "curve": curve_figure(version)}
        context |= {"recorded": _rows(validation.recorded), "stressed": _rows(validation.stressed)}
    return render(request, "cnn/model.html", context)


@household_page(Level.ADMIN)
@require_POST
def train(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    upkeep.request_training(get_object_or_404(Appliance, household=household, pk=pk))
    return redirect("cnn-model", household.slug, pk)


@household_page(Level.ADMIN)
@require_POST
def back_to_shipped(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    appliance = get_object_or_404(Appliance, household=household, pk=pk)
    use_shipped(appliance)
    jobs.submit(household, "refresh")
    messages.success(request, f"The built-in network labels {appliance} again.")
    return redirect("cnn-model", household.slug, pk)


@household_page(Level.ADMIN)
@require_POST
def choose_source(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    appliance = get_object_or_404(Appliance, household=household, pk=pk)
    source = request.POST.get("source")
    if source not in Appliance.AlertSource.values:
        raise Refusal("Alerts come from the rules or from the CNN.")
    save_appliance(appliance, {"alert_source": source}, by=request.user.get_username())
    jobs.submit(household, "refresh")
    messages.success(request, f"Alerts for {appliance} now come from the {'CNN' if source == 'cnn' else 'rules'}.")
    return redirect("cnn-model", household.slug, pk)


def _rows(confusion: Confusion) -> list[dict[str, Any]]:
    return [
        {"name": name, "cells": list(zip(counts, shares, strict=True)), "f1": f1}
        for name, counts, shares, f1 in zip(
            _NAMES, confusion.counts.tolist(), confusion.shares, confusion.f1, strict=True
        )
    ]
