"""Asking to be told when an appliance has finished."""

from typing import cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from energy.notifications import finished
from households.access import household_page
from households.models import Appliance, Household
from households.refusal import Refusal


@household_page()
@require_POST
def finish_request(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    appliance = get_object_or_404(Appliance, household=household, pk=pk)
    if "stop" in request.POST:
        appliance.finish_requests.filter(user=request.user.pk).delete()
    elif finished.can_finish(appliance):
        finished.ask(appliance, cast(int, request.user.pk))
    else:
        raise Refusal(f"{appliance} has no runs that finish.")
    return redirect(f"{appliance.get_absolute_url()}#runs")
