"""The presence page, and the pages that edit one of its rows."""

import time

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from energy.alerts.models import Alert
from energy.history.meter.absences import unanswered
from energy.history.occupancy import Occupancy
from energy.history.refresh import catch_up, refresh_household
from energy.presence import plans
from energy.presence.forms import AbsenceForm, ScheduleForm, ScheduleRowForm, SensorForm
from households import jobs
from households.access import Level, household_page
from households.models import Household, Sensor
from households.next_page import next_page
from households.refusal import Refusal

_PAGE_SIZE = 10


@household_page()
def presence(request: HttpRequest, household: Household) -> HttpResponse:
    form = ScheduleForm(request.POST or None)
    if form.is_valid():
        plans.add_to_schedule(household, **form.cleaned_data)
        return _relabel(request, household)
    return _page(request, household, form=form)


@household_page()
@require_POST
def away(request: HttpRequest, household: Household) -> HttpResponse:
    plans.set_away(household, request.POST.get("away") == "yes", int(time.time()))
    return redirect("presence", household.slug)


@household_page()
def new_absence(request: HttpRequest, household: Household) -> HttpResponse:
    form = AbsenceForm(request.POST or None)
    if form.is_valid():
        plans.add_absence(household, *form.period)
        return _relabel(request, household)
    return _page(request, household, absence_form=form)


@household_page()
@require_POST
def were_you_away(request: HttpRequest, household: Household) -> HttpResponse:
    """Takes the answer about days that looked empty. Only such days are accepted."""
    answer, asked = request.POST.get("answer"), (request.GET.get("start"), request.GET.get("end"))
    periods = household.stays.values_list("start_s", "end_s") if answer == "undo" else unanswered(household)
    start_s, end_s = next((period for period in periods if tuple(map(str, period)) == asked), (0, 0))
    if not end_s or answer not in ("yes", "no", "undo"):
        raise Refusal("That question has been answered already, or is no longer asked.")
    if answer == "yes":
        plans.add_absence(household, start_s, end_s)
        refresh_household(household)
        count = household.alerts.filter(kind=Alert.Kind.VACANCY).during(start_s, end_s).count()
        found = f"It has {count} alert{pluralize(count)}." if count else "No alert was raised for it."
        messages.success(request, f"The absence is saved, and can be changed under Presence. {found}")
    elif answer == "no":
        household.stays.create(start_s=start_s, end_s=end_s)
        messages.success(request, "Wattward will not ask about those days again.")
    else:
        household.stays.filter(start_s=start_s, end_s=end_s).delete()
    return redirect(next_page(request) or reverse("presence", args=[household.slug]))


@household_page()
def absence(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    row = get_object_or_404(household.aways, pk=pk)
    if "remove" in request.POST:
        plans.remove_absence(row)
        return _relabel(request, household)
    form = AbsenceForm(request.POST or None, row)
    if form.is_valid():
        plans.change_absence(row, *form.period)
        return _relabel(request, household)
    return render(request, "presence/edit.html", {"form": form, "heading": "Edit an absence"})


@household_page()
def schedule_row(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    row = get_object_or_404(household.usual_absences, pk=pk)
    form = ScheduleRowForm(request.POST or None, row)
    if form.is_valid():
        plans.change_schedule_row(row, **form.cleaned_data)
        return _relabel(request, household)
    return render(request, "presence/edit.html", {"form": form, "heading": "Edit the schedule"})


@household_page()
@require_POST
def remove_schedule_row(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    plans.remove_schedule_row(get_object_or_404(household.usual_absences, pk=pk))
    return _relabel(request, household)


@household_page(Level.ADMIN)
@require_POST
def sensor(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    form = SensorForm(request.POST, instance=get_object_or_404(Sensor, household=household, pk=pk))
    if not form.is_valid():
        return _page(request, household, refused_sensor=form)
    form.save()
    return _relabel(request, household)


def _page(request: HttpRequest, household: Household, **sent: forms.BaseForm) -> HttpResponse:
    catch_up(household)
    now, occupancy, refused = int(time.time()), Occupancy(household), sent.get("refused_sensor")
    occupied = occupancy.trace(None, now, now + 1).values[0]
    sensors = [SensorForm(instance=sensor) for sensor in Sensor.objects.filter(household=household)]
    context = {
        "form": ScheduleForm(None),
        "absence_form": AbsenceForm(None),
        "state": "home" if occupied == 1 else "empty" if occupied == 0 else "unknown",
        "away_since": plans.away_since(household, now),
        "scheduled": occupancy.scheduled(now),
        "stays": household.stays.order_by("-start_s"),
        "schedule": household.usual_absences.all(),
        "page": Paginator(household.aways.order_by("-start_s", "-pk"), _PAGE_SIZE).get_page(request.GET.get("page")),
        "sensors": [refused if refused and refused.prefix == form.prefix else form for form in sensors],
    }
    return render(request, "presence/presence.html", context | sent)


def _relabel(request: HttpRequest, household: Household) -> HttpResponse:
    jobs.submit(household, "refresh")
    messages.success(request, "Saved. Past alerts are being worked out again.")
    return redirect("presence", household.slug)
