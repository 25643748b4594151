"""The appliances that are estimated from the meter, and what a resident says of them."""

from typing import Any

import numpy as np
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from energy.dashboard.forms import cleaned
from energy.history.buckets import buckets
from energy.history.models import SplitState
from energy.history.periods import recorded
from energy.history.runs import runs_of
from energy.history.split import decisions, naming
from energy.history.split.channels import shown_estimates
from energy.history.split.coverage import unsplit
from energy.money.prices import Prices
from energy.series.spans import DAY_S
from energy.series.store import ALL_TIME
from households.access import household_page
from households.kinds import Kind
from households.models import Appliance, Household
from households.names import LONGEST_NAME
from households.refused_forms import page_before

_RECENT_S = 30 * DAY_S


class _RunForm(forms.Form):
    at = forms.IntegerField(min_value=0, max_value=ALL_TIME[1])


class _NameForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME)
    kind = forms.ChoiceField(choices=[(kind.value, kind.label) for kind in naming.KINDS])


@household_page()
def estimates(request: HttpRequest, household: Household) -> HttpResponse:
    known = recorded(household)
    context = {
        "rows": sorted(map(_recent, shown_estimates(household)), key=lambda row: -row["energy_wh"]),
        "denied": Appliance.estimates.filter(household=household, estimate=Appliance.Estimate.DENIED),
        "unsplit": unsplit(household, *(known or (0, 1))),
        "working": SplitState.objects.filter(pk=household.pk, due_s__isnull=False).exists(),
    }
    return render(request, "dashboard/estimates.html", context)


def estimate_context(request: HttpRequest, channel: Appliance) -> dict[str, Any]:
    """For an estimate's own page."""
    return {
        "recent": _recent(channel),
        "kinds": naming.KINDS,
        "longest_name": LONGEST_NAME,
        "rejected": channel.rejected_runs.all(),
    }


@household_page()
@require_POST
def deny(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    channel = get_object_or_404(Appliance.estimates, household=household, pk=pk)
    if "undo" in request.POST:
        decisions.undo_denial(channel)
        messages.success(request, f"Undone. {channel} is shown again, where the readings suggest one.")
    else:
        decisions.deny(channel)
        messages.success(request, f"{channel} is no longer shown. You can undo that here.")
    return redirect("estimates", household.slug)


@household_page()
@require_POST
def reject(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    """The run is named by a second within it, as it has no id that would outlive a rebuild."""
    channel = get_object_or_404(Appliance.estimates, household=household, pk=pk)
    at_s = cleaned(_RunForm(request.POST))["at"]
    if "undo" in request.POST:
        for rejected in channel.rejected_runs.filter(start_s=at_s):
            decisions.undo_rejection(rejected)
        messages.success(request, "Undone. That run counts again.")
    else:
        decisions.reject(channel, at_s)
        messages.success(request, "That run now counts as something else. You can undo this under Rejected runs.")
    return redirect(page_before(request) or channel.get_absolute_url())


@household_page()
@require_POST
def name(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    channel = get_object_or_404(Appliance.estimates, household=household, pk=pk, large_load__isnull=False)
    if "forget" in request.POST:
        naming.forget_name(channel)
        messages.success(request, "It has no name again.")
    else:
        given = cleaned(_NameForm(request.POST))
        naming.name_load(channel, given["name"], Kind(given["kind"]))
        messages.success(request, f"It is called {channel.name} now, in past and future readings.")
    return redirect(channel)


def _recent(channel: Appliance) -> dict[str, Any]:
    """Over its last 30 days."""
    first, end = recorded(channel) or (0, 1)
    start, prices = max(first, end - _RECENT_S), Prices(channel.household)
    return {
        "appliance": channel,
        "start": start,
        "last": end - 1,
        "energy_wh": float(buckets([channel.pk], np.array([start, end]))[channel.pk].energy_wh[0]),
        "cost": prices.of_energy([channel.pk], start, end)[channel.pk],
        "currency": prices.currency,
        "runs": len(runs_of(channel, start, end)),
    }
