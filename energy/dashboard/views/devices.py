"""What each channel measures: the list of devices, new ones first, and an admin's choices about them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from energy.dashboard.doubts import doubts
from energy.dashboard.role_forms import ROLE_NAMES, PlaceForm, RoleForm, role_word
from energy.history.buckets import buckets
from energy.history.periods import recorded
from energy.history.placement.choosing import choose, stored_changes, undo_choice
from energy.history.refresh import catch_up, refresh_household
from energy.series.spans import DAY_S
from households.access import Level, household_page
from households.models import Appliance, Household
from households.refusal import Refusal
from households.refused_forms import page_before


@household_page()
def devices(request: HttpRequest, household: Household) -> HttpResponse:
    catch_up(household)
    channels = list(Appliance.objects.filter(household=household).select_related("household", "part_of"))
    known = recorded(household)
    context = {
        "waiting": [_waiting(each) for each in channels if each.role is None],
        "placed": [(each, ROLE_NAMES[role_word(each)]) for each in channels if each.role],
        "doubts": doubts(channels, *known) if known else [],
    }
    return render(request, "dashboard/devices.html", context)


def _waiting(channel: Appliance) -> dict[str, Any]:
    """With its last day's power, which is what tells a meter from a plug."""
    row: dict[str, Any] = {"channel": channel, "form": RoleForm(None, channel)}
    if known := recorded(channel):
        found = buckets([channel.pk], np.array([max(known[0], known[1] - DAY_S), known[1]]))[channel.pk]
        row |= {"min_w": found.min_w[0], "mean_w": found.mean_w[0], "max_w": found.max_w[0]}
    return row


@household_page(Level.ADMIN)
def role(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    channel = get_object_or_404(Appliance, household=household, pk=pk)
    placing = "place" in request.POST
    forms: dict[str, Any] = {
        "form": RoleForm(request.POST if request.POST and not placing else None, channel),
        "place": PlaceForm(request.POST if placing else None, channel),
    }
    form = forms["place" if placing else "form"]
    if not form.is_valid():
        return render(request, "dashboard/role.html", {"appliance": channel, **forms})
    if form.changes:
        with _then_totals(household):
            choose(channel, form.changes, by=request.user.get_username())
        messages.success(request, f"Saved. The totals follow what {channel} measures.")
    return redirect(page_before(request) or reverse("devices", args=[household.slug]))


@household_page(Level.ADMIN)
@require_POST
def answer(request: HttpRequest, household: Household) -> HttpResponse:
    """Accept or decline what was proposed for some channels."""
    every = Appliance.objects.filter(household=household)
    channels = [each for each in every if each.proposal and each.proposal["why"] == request.POST.get("why")]
    if not channels:
        raise Refusal("That has been answered, or new readings have settled it.")
    with _then_totals(household):
        for channel in channels:
            changes = stored_changes(channel, channel.proposal["fields"]) if "accept" in request.POST else {}  # type: ignore[index]
            choose(channel, changes, by=request.user.get_username())
    messages.success(request, "Saved. You can undo it here.")
    return redirect("devices", household.slug)


@household_page(Level.ADMIN)
@require_POST
def undo(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    channel = get_object_or_404(Appliance, household=household, pk=pk)
    with _then_totals(household):
        undo_choice(channel, by=request.user.get_username())
    messages.success(request, f"Undone. {channel} counts as it did before.")
    return redirect("devices", household.slug)


@contextmanager
def _then_totals(household: Household) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from error
    refresh_household(household)
