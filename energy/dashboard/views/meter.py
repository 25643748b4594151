"""The page of a household's meter, and the one on which an admin gives its main fuse."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from energy.history.meter.connection import save_connection
from energy.history.meter.loads import always_on_w
from energy.history.models import Connection
from energy.history.refresh import refresh_household
from energy.series.spans import DAY_S
from households.access import Level, household_page
from households.editing import keep_newer_changes
from households.models import Appliance, Household
from households.refusal import Refusal

_LATELY_S = 30 * DAY_S


class ConnectionForm(forms.ModelForm):
    class Meta:
        model = Connection
        fields = ["fuse_a", "phases", "volts", "contracted_kw"]
        labels = {"fuse_a": "Main fuse (A)", "volts": "Voltage (V)", "contracted_kw": "Contracted power (kW)"}
        help_texts = {
            "fuse_a": "It is printed on the fuse or main breaker. For 3 × 25 A, give 25 and three phases.",
            "volts": "230 in Europe, and 240 in North America.",
            "contracted_kw": "If your bill names one. Take kVA as kW.",
        }

    def __init__(self, data: Any, household: Household) -> None:
        saved = Connection.objects.filter(household=household).first()
        super().__init__(data, instance=saved or Connection(household=household))
        keep_newer_changes(self)


def meter_context(household: Household, end: int) -> dict[str, Any]:
    """What a meter's page has that an appliance's has not."""
    channels = list(Appliance.objects.filter(household=household))
    return {
        "always_on_w": always_on_w(channels, household.zone, end - _LATELY_S, end),
        "year_before_w": always_on_w(channels, household.zone, end - 365 * DAY_S - _LATELY_S, end - 365 * DAY_S),
    }


@household_page(Level.ADMIN)
def connection(request: HttpRequest, household: Household) -> HttpResponse:
    form = ConnectionForm(request.POST or None, household)
    if not form.is_valid():
        return render(request, "dashboard/connection.html", {"form": form})
    try:
        save_connection(form.instance, by=request.user.get_username())
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from error
    refresh_household(household)
    messages.success(request, "Saved. The alerts are up to date.")
    return redirect("connection", household.slug)
