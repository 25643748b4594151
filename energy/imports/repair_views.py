"""The page that mends an appliance's readings."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from energy.history import repairing
from energy.history.periods import recorded
from energy.series.store import ALL_TIME
from households.access import Level, household_page
from households.models import Appliance, Household, Repair
from households.refusal import Refusal
from households.refused_forms import mark_refused
from households.times import parse_second


@household_page(Level.ADMIN)
def repair(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    appliances = Appliance.objects.filter(household=household)
    appliance = get_object_or_404(appliances, pk=pk)
    if request.method != "POST":
        context: dict[str, Any] = {"appliance": appliance, "others": appliances.exclude(pk=pk), "all_time": ALL_TIME}
        context["merged"] = appliance.merged.all()
        return render(request, "imports/repair.html", context)
    action, chosen = request.POST.get("action", ""), request.POST.get("id", "")
    chosen_id = int(chosen) if chosen.isdecimal() and len(chosen) < 19 else 0
    if action == "merge":
        duplicate, appliance = appliance, get_object_or_404(appliances, pk=chosen_id)
        repairing.merge(duplicate, appliance, by=request.user.get_username())
    elif action == "unmerge":
        duplicate = get_object_or_404(Appliance.with_merged, merged_into=appliance, pk=chosen_id)
        repairing.undo_merge(duplicate, by=request.user.get_username())
    elif action == "undo":
        repairing.undo_repair(get_object_or_404(appliance.repairs, pk=chosen_id))
    elif action in Repair.Action.values:
        start, end = (
            parse_second(text, household.zone) if (text := request.POST.get(name)) else bound
            for name, bound in zip(("start", "end"), ALL_TIME, strict=True)
        )
        known = recorded(appliance) or ALL_TIME
        if action == Repair.Action.EXCLUDE and start <= known[0] and end >= known[1] and "sure" not in request.POST:
            mark_refused(request)
            return render(request, "imports/exclude_all.html", {"appliance": appliance})
        repairing.add_repair(appliance, action, (start, end))
    else:
        raise Refusal("Choose a repair.")
    messages.success(request, f"Done. The totals and alerts of {appliance} have followed.")
    return redirect("repair", household.slug, appliance.pk)
