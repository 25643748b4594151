"""An appliance's page, and the data that its plots fetch."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Max, Min, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from energy.alerts.models import Alert
from energy.dashboard.forms import PlotForm, cleaned
from energy.dashboard.limits import limits_of
from energy.dashboard.liveness import changing
from energy.dashboard.plots.heatmap import heatmap
from energy.dashboard.plots.scatter import scatter
from energy.dashboard.plots.timeline import power_timeline, presence_timeline
from energy.dashboard.views.estimates import estimate_context
from energy.dashboard.views.meter import meter_context
from energy.detection.rules import COARSEST_UNBROKEN_S
from energy.history import profiles
from energy.history.configure import save_appliance
from energy.history.meter.loads import meter_among
from energy.history.periods import recorded
from energy.history.refresh import catch_up
from energy.history.watching import watched
from energy.series.spans import DAY_S
from households.access import Level, household_page
from households.models import Appliance, Channel, Household
from households.names import tidy
from households.refusal import Refusal
from households.roles import Role

_POINTS = 800
_FIRST_VIEW_S = 7 * DAY_S


@household_page()
def appliance(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    catch_up(household)
    shown = get_object_or_404(Appliance.with_estimates, household=household, pk=pk)
    known = recorded(shown)
    context: dict[str, Any] = {
        "appliance": shown,
        "known": known,
        "timeline": known and timeline_settings(shown, max(known[0], known[1] - _FIRST_VIEW_S), known[1]),
        "limits": limits_of(shown, profiles.thresholds(shown)),
        "steps": shown.days.aggregate(finest=Min("step_s"), coarsest=Max("step_s")),
        "times_long_means": profiles.in_force(shown).habits.times_long_means,
        "coarsest_unbroken_s": COARSEST_UNBROKEN_S,
        "alerts": Alert.objects.filter(channel_id=pk).for_wording()[:5],
    }
    if shown.estimated:
        context["watch"] = known and watched(household, *known, only=shown)
        return render(request, "dashboard/estimate.html", context | estimate_context(request, shown))
    if whole_home := bool(meter_among([shown])):
        # Its phases and registers share the alerts of the first.
        alerts = Alert.objects.filter(Q(channel_id=pk) | Q(pk__in=household.alerts.of_whole_home()))
        context |= {"alerts": alerts.for_wording()[:5], "whole_home": True}
    if known and (whole_home or shown.role == Role.APPLIANCE):
        context["watch"] = watched(household, *known, only=shown)
    if known and whole_home:
        context |= meter_context(household, known[1])
    return render(request, f"dashboard/{'appliance' if shown.role == Role.APPLIANCE else 'meter'}.html", context)


@household_page(Level.ADMIN)
@require_POST
def rename(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    shown = get_object_or_404(Appliance, household=household, pk=pk)
    if (name := tidy(request.POST.get("name", ""))) != shown.label:
        try:
            save_appliance(shown, {"name": name}, by=request.user.get_username())
        except ValidationError as error:
            raise Refusal(" ".join(error.messages)) from error
        messages.success(request, f"It is called {shown} now.")
    return redirect(shown)


def timeline_settings(channel: Channel, start: int, end: int) -> dict[str, Any]:
    """What static/dashboard/timeline.js starts from."""
    household, powered = channel.household, Appliance.with_estimates.filter(pk=channel.pk).first()
    limits = powered and profiles.thresholds(powered)
    lines = limits and asdict(limits) | {"overload_w": limits.overload_w}
    if powered and limits and powered.role != Role.APPLIANCE:
        lines = {"overload_w": limits.overload_w, "supply": True}
    elif powered and powered.estimated:
        lines = {"estimated": True}
    return {
        "url": reverse("channel-timeline", args=[household.slug, channel.pk]),
        "zone": household.zone.key,
        "view": [start, end],
        "known": (powered and recorded(powered)) or [start, end],
        "live": changing(household),
        "limits": lines,
    }


@household_page()
def timeline_data(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    catch_up(household)
    channel = get_object_or_404(Channel, household=household, pk=pk)
    asked = cleaned(PlotForm(request.GET))
    view = asked["start"], asked["end"], asked["points"] or _POINTS
    if not hasattr(channel, "appliance"):
        return JsonResponse(presence_timeline(channel, *view))
    shown = channel.appliance
    return JsonResponse(power_timeline(shown, *view, cnn=asked["cnn"]) | {"known": recorded(shown)})


@household_page()
def scatter_data(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    shown = get_object_or_404(Appliance, household=household, pk=pk)
    asked = cleaned(PlotForm(request.GET))
    return JsonResponse(scatter(shown, asked["start"], asked["end"], 60 if asked["minutes"] else 1, cnn=asked["cnn"]))


@household_page()
def heatmap_data(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    shown = get_object_or_404(Appliance.with_estimates, household=household, pk=pk)
    asked = cleaned(PlotForm(request.GET))
    return JsonResponse(heatmap(shown, asked["start"], asked["end"]))
