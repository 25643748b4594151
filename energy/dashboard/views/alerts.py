"""The list of alerts, an alert's own page, and what residents do with them."""

from datetime import timedelta
from typing import Any, cast

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from energy.alerts import feedback
from energy.alerts.filters import AlertFilter, filter_value
from energy.alerts.models import Alert, AlertQuerySet, WithdrawnAlert
from energy.dashboard.forms import SNOOZES, AcknowledgeForm, SnoozeForm, cleaned
from energy.dashboard.limits import offered
from energy.dashboard.views.appliance import timeline_settings
from energy.dashboard.views.thresholds import save_and_relabel
from energy.detection.drift.measures import Job
from energy.detection.meter.drift import least_rise_w
from energy.detection.profiles import PROFILES
from energy.history.cnn_labels import agrees
from energy.history.periods import recorded
from energy.history.refresh import catch_up
from energy.history.suggestion import side_effects, suggestion
from energy.history.watching import watched
from households.access import Level, household_page
from households.models import Appliance, Household, Sensor
from households.next_page import next_page
from households.refusal import Refusal

_PAGE_SIZE = 25
_LEAST_MARGIN_S = 120
_BEFORE_DRIFT_S = 42 * 86_400
_USUAL_MARGIN_S = 86_400  # to show an ordinary day on each side


def _matching(request: HttpRequest, household: Household) -> tuple[AlertFilter, AlertQuerySet]:
    chosen = AlertFilter(request.GET, Alert.objects.filter(household=household))
    cleaned(chosen.form)  # A filter that is not understood would otherwise match everything.
    return chosen, cast(AlertQuerySet, chosen.qs)


def _names(household: Household) -> list[tuple[str, str]]:
    """What the filter offers: each value, and its text."""
    channels = [*Appliance.with_estimates.filter(household=household), *Sensor.objects.filter(household=household)]
    return sorted({(filter_value(each), str(each)) for each in channels}, key=lambda pair: pair[1].casefold())


@household_page()
def alerts(request: HttpRequest, household: Household) -> HttpResponse:
    catch_up(household)
    chosen, matching = _matching(request, household)
    context: dict[str, Any] = {
        "form": chosen.form,
        "filtered": any(chosen.form.cleaned_data.values()),
        "names": _names(household),
        "backwards": chosen.backwards,
        "page": Paginator(matching.for_wording(), _PAGE_SIZE).get_page(request.GET.get("page")),
        "waiting": matching.filter(acknowledged_at=None).aggregate(count=Count("pk"), newest=Max("pk")),
    }
    if not context["page"] and (known := recorded(household)):
        context["watch"] = watched(household, *known)
    return render(request, "dashboard/alerts.html", context)


@household_page()
@require_POST
def acknowledge(request: HttpRequest, household: Household) -> HttpResponse:
    _, matching = _matching(request, household)
    asked = cleaned(AcknowledgeForm(request.POST))
    chosen = matching.filter(pk__lte=asked["up_to"]) if asked["up_to"] else matching.filter(pk=asked["alert"])
    count = feedback.acknowledge(chosen, request.user)
    messages.success(request, f"Acknowledged {count:,} alert{pluralize(count)}.")
    return redirect(next_page(request) or reverse("alerts", args=[household.slug]))


@household_page()
def alert(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    catch_up(household)
    if withdrawn := WithdrawnAlert.objects.filter(household=household, pk=pk).first():
        if request.method == "POST":
            messages.warning(request, "Nothing was changed: this alert went while its page was open.")
        context: dict[str, Any] = {"alert": withdrawn, "kind": Alert.Kind(withdrawn.kind).label}
        return render(request, "dashboard/alert_withdrawn.html", context)
    shown = get_object_or_404(Alert, household=household, pk=pk)
    if request.method == "POST":
        _give_feedback(request, Alert.objects.filter(pk=pk))
        return redirect(shown)
    appliance = getattr(shown.channel, "appliance", None)
    # An overrun starts when the run becomes too long, and its evidence is the whole run.
    start = shown.start_s - (round(60 * (shown.limit or 0)) if shown.kind == Alert.Kind.OVERRUN else 0)
    margin_s = max((shown.end_s - start) // 2, _USUAL_MARGIN_S if shown.is_excess else _LEAST_MARGIN_S)
    changes = suggestion(shown) if shown.normal else {}
    context = {
        "alert": shown,
        "appliance": appliance,
        "timeline": timeline_settings(shown.channel, start - margin_s, shown.end_s + margin_s),
        "cnn_agrees": agrees(shown) if appliance and shown.kind != Alert.Kind.SILENT and not shown.is_excess else None,
        "snoozes": SNOOZES,
        "hot": appliance and PROFILES[appliance.judged_as].hot,
        "suggested": offered(changes),
        "offer": urlencode(changes),
        "effects": side_effects(shown, changes) if changes else None,
    }
    if shown.kind == Alert.Kind.DRIFT:
        view = [start - max(margin_s, _BEFORE_DRIFT_S), shown.end_s]
        band_w = [max((shown.limit or 0) + side * least_rise_w(shown.limit or 0), 0) for side in (-1, 1)]
        drift: dict[str, object] = {"band_w": band_w, "ceiling_w": 2 * (shown.peak_w or 0)}
        if shown.cause in (Job.COOLING, Job.STANDBY):
            band_w = [share * (shown.limit or 0) for share in (0.9, 1.1)]
            ceiling_w = 2 * (shown.level or 0) if shown.cause == Job.STANDBY else None
            drift = {"band_w": band_w, "ceiling_w": ceiling_w, "means_only": True}
        context["timeline"] |= {"view": view, "drift": drift}
    return render(request, "dashboard/alert.html", context)


def _give_feedback(request: HttpRequest, chosen: AlertQuerySet) -> None:
    match request.POST.get("action"):
        case "acknowledge":
            feedback.acknowledge(chosen, request.user)
        case "snooze":
            hours = cleaned(SnoozeForm(request.POST))["hours"]
            feedback.snooze(chosen, timezone.now() + timedelta(hours=hours), request.user)
        case "normal":
            feedback.mark_normal(chosen, request.user)
        case "reopen":
            feedback.reopen(chosen)
        case _:
            raise Refusal("Choose what to do with the alert.")


@household_page(Level.ADMIN)
@require_POST
def quieten(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    if WithdrawnAlert.objects.filter(household=household, pk=pk).exists():
        return redirect("alert", household.slug, pk)
    shown = get_object_or_404(Alert, household=household, pk=pk)
    if not (changes := suggestion(shown)):
        raise Refusal("There is no change to apply for this alert.")
    if request.POST.get("offer", urlencode(changes)) != urlencode(changes):
        raise Refusal("Nothing was applied: the offer changed while its page was open. This is the new one.")
    return save_and_relabel(request, shown.channel.appliance, changes)
