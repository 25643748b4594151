"""The presence page."""

import time

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from energy.history.occupancy import Occupancy
from energy.presence import plans
from energy.presence.forms import AbsenceForm, SensorForm
from energy.presence.models import UsualAbsence
from households import jobs
from households.access import Level, household_page
from households.models import Household, Sensor
from households.refusal import Refusal


@household_page()
def presence(request: HttpRequest, household: Household) -> HttpResponse:
    form, now = AbsenceForm(request.POST or None), int(time.time())
    if form.is_valid():
        hours = {name: form.cleaned_data[name] for name in ("start", "end")}
        added = [UsualAbsence(household=household, weekday=day, **hours) for day in form.cleaned_data["weekdays"]]
        plans.change_schedule(household, add=added)
        return _relabel(request, household)
    occupied = Occupancy(household).trace(None, now, now + 1).values[0]
    context = {
        "form": form,
        "state": "home" if occupied == 1 else "empty" if occupied == 0 else "unknown",
        "away_since": plans.away_since(household),
        "absences": household.usual_absences.all(),
        "sensors": [SensorForm(instance=sensor) for sensor in Sensor.objects.filter(household=household)],
    }
    return render(request, "presence/presence.html", context)


@household_page()
@require_POST
def away(request: HttpRequest, household: Household) -> HttpResponse:
    plans.set_away(household, request.POST.get("away") == "yes", int(time.time()))
    return redirect("presence", household.slug)


@household_page()
@require_POST
def remove_absence(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    plans.change_schedule(household, remove=[get_object_or_404(household.usual_absences, pk=pk).pk])
    return _relabel(request, household)


@household_page(Level.ADMIN)
@require_POST
def sensor(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    form = SensorForm(request.POST, instance=get_object_or_404(Sensor, household=household, pk=pk))
    if not form.is_valid():
        raise Refusal("Choose what the sensor tells, and one of this household's rooms.")
    form.save()
    return _relabel(request, household)


def _relabel(request: HttpRequest, household: Household) -> HttpResponse:
    jobs.submit(household, "refresh")
    messages.success(request, "Saved. Past alerts are being worked out again.")
    return redirect("presence", household.slug)
