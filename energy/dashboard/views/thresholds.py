"""Every appliance's limits, and the page on which an admin previews and changes one's."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from energy.alerts.models import Alert
from energy.alerts.reconcile import detected
from energy.dashboard.forms import ApplianceForm
from energy.dashboard.limits import described, limits_of
from energy.dashboard.plots.histogram import histogram
from energy.detection.thresholds import OVERLOAD_SHARE
from energy.history import profiles
from energy.history.configure import save_appliance
from energy.history.meter.loads import meter_among
from energy.history.preview import preview, recent
from energy.history.refresh import catch_up, refresh
from households.access import household_page
from households.models import Appliance, Household
from households.refusal import Refusal
from households.roles import Role

_ROWS_SHOWN = 20


@household_page()
def thresholds(request: HttpRequest, household: Household) -> HttpResponse:
    catch_up(household)
    appliances = Appliance.objects.filter(household=household).select_related("room")
    rows = [(appliance, limits_of(appliance, profiles.thresholds(appliance))) for appliance in appliances]
    context = {
        "rows": [row for row in rows if row[0].role == Role.APPLIANCE],
        "meters": [appliance for appliance in appliances if meter_among([appliance])],
    }
    return render(request, "dashboard/thresholds.html", context)


@household_page()
def appliance_thresholds(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    catch_up(household)
    appliance = get_object_or_404(Appliance, household=household, pk=pk)
    if request.method == "POST" and not vars(request)["is_admin"]:
        raise PermissionDenied("Only an admin can change thresholds.")
    learned = profiles.learned(appliance).thresholds
    form = ApplianceForm(request.POST or None, appliance, learned)
    if form.is_valid() and "preview" not in request.POST:
        return save_and_relabel(request, appliance, form.changes)

    changes = appliance.setting_changes.all()[:_ROWS_SHOWN]
    context: dict[str, Any] = {
        "appliance": appliance,
        "form": form,
        "limits": limits_of(appliance, learned.overridden(appliance.chosen_thresholds)),
        "record": [(change, described(change)) for change in changes],
    }
    if appliance.role == Role.APPLIANCE and (period := recent(appliance)):
        drawn = learned.overridden(appliance.chosen_thresholds)
        if form.is_valid():
            replayed = preview(appliance, form.changes, *period)
            drawn, episodes = replayed.limits, replayed.episodes
            context["preview"] = {
                "count": len(episodes),
                "now": detected(appliance).during(*period).count(),
                "latest": [(each, Alert.Kind(each.kind).label) for each in episodes[::-1][:_ROWS_SHOWN]],
            }
        lines = {"limits": asdict(drawn), "learned": asdict(learned), "overload_share": OVERLOAD_SHARE}
        context |= {"period": period, "histogram": histogram(appliance, *period) | lines}
    return render(request, "dashboard/appliance_thresholds.html", context)


def save_and_relabel(request: HttpRequest, appliance: Appliance, changes: dict[str, Any]) -> HttpResponse:
    before = set(detected(appliance).values_list("pk", flat=True))
    try:
        save_appliance(appliance, changes, by=request.user.get_username())
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from error
    refresh([appliance.pk])
    text = f"Saved. The labels and alerts of {appliance} are up to date."
    if gone := len(before - set(detected(appliance).values_list("pk", flat=True))):
        text += f" {gone:,} alert{pluralize(gone, ' is,s are')} gone, and would return if you changed this back."
    messages.success(request, text)
    return redirect("appliance-thresholds", appliance.household.slug, appliance.pk)
