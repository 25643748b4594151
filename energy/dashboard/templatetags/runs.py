"""The card of an appliance's runs, for measured and estimated ones alike."""

from itertools import islice
from typing import Any

from django import forms, template
from django.template import Context

from energy.dashboard.forms import cleaned
from energy.history.runs import runs_before
from energy.money.prices import Prices
from energy.money.runs import run_costs
from energy.notifications.finished import can_finish
from energy.series import store
from energy.series.store import ALL_TIME
from households.models import Appliance

register = template.Library()

_RUNS_A_PAGE = 10


class _PageForm(forms.Form):
    before = forms.IntegerField(min_value=0, max_value=ALL_TIME[1], required=False)


@register.inclusion_tag("dashboard/runs.html", takes_context=True)
def runs_card(context: Context, appliance: Appliance) -> dict[str, Any]:
    """A plug's is left out for a fridge, whose cycles nobody starts. An estimate's may need rejecting."""
    request = context["request"]
    if not (appliance.estimated or can_finish(appliance)):
        return {}
    before = cleaned(_PageForm(request.GET))["before"]
    found = list(islice(runs_before(appliance, before or ALL_TIME[1]), _RUNS_A_PAGE + 1))
    runs, prices = found[:_RUNS_A_PAGE], Prices(appliance.household)
    return {
        "request": request,
        "appliance": appliance,
        "runs": list(zip(runs, run_costs(prices, appliance.pk, runs), strict=True)),
        "currency": prices.currency,
        "before": before,
        "earlier": runs[-1].start_s if len(found) > len(runs) else None,
        "can_finish": can_finish(appliance),
        "asked": appliance.finish_requests.filter(user=request.user.pk).exists(),
        "reachable": appliance.household.subscriptions.filter(user=request.user.pk).exists(),
        "live": store.affecting([appliance.pk], *ALL_TIME).filter(source__live=True).exists(),
    }
