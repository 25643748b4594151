"""The buttons on an alert's page, and the page of automatic switch-offs."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from energy.alerts.models import Alert, WithdrawnAlert
from energy.history.refresh import catch_up
from energy.live.relays import relays_of
from energy.notifications.announcing import active_subscriptions
from energy.switching import automatic, rules, switching
from energy.switching.forms import RuleForm
from energy.switching.loads import names_of, on_relay, why_never
from energy.switching.models import Rule, SwitchOff
from households.access import Level, household_page
from households.models import Appliance, Household
from households.refusal import Refusal
from households.refused_forms import mark_refused

_LATEST = 30


@household_page()
@require_POST
def switch_off(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    catch_up(household)
    alert, now = _alert(household, pk), timezone.now()
    switching.follow(SwitchOff.objects.filter(household=household), now)
    if alert is None or not alert.ongoing:
        messages.warning(request, "Nothing was switched: this alert is over.")
    elif (relay := switching.offered(alert)) is None:
        messages.warning(request, "Nothing more was sent: it is off, is being switched off, or is out of reach.")
    elif request.POST.get("names") != names_of(on_relay(alert.channel.appliance, relay)):
        messages.warning(request, "Nothing was switched: what is on this plug has changed. Check the button again.")
    elif switching.switch_off(alert, relay, now, user=request.user).state != SwitchOff.State.FAILED:
        return redirect(alert)
    mark_refused(request)
    return redirect("alert", household.slug, pk)


@household_page()
@require_POST
def keep_on(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    if (alert := _alert(household, pk)) and not automatic.cancel(alert, request.user):
        messages.warning(request, "It was too late to keep it on. Wattward never switches anything on.")
    return redirect("alert", household.slug, pk)


def _alert(household: Household, pk: int) -> Alert | None:
    """None if it has been withdrawn."""
    withdrawn = WithdrawnAlert.objects.filter(household=household, pk=pk).exists()
    return None if withdrawn else get_object_or_404(Alert, household=household, pk=pk)


@household_page()
def overview(request: HttpRequest, household: Household) -> HttpResponse:
    records = SwitchOff.objects.filter(household=household)
    switching.follow(records, timezone.now())
    context = {
        "plugs": list(filter(None, map(_plug, Appliance.objects.filter(household=household)))),
        "records": records.select_related("user", "household").order_by("-pk")[:_LATEST],
        "anyone_listens": active_subscriptions().filter(household=household).exclude(user=None).exists(),
    }
    return render(request, "switching/switching.html", context)


def _plug(appliance: Appliance) -> dict[str, Any] | None:
    relay, rule = next(iter(relays_of(appliance)), None), Rule.objects.filter(pk=appliance.pk).first()
    if not (relay or rule):
        return None
    never = why_never(appliance, relay) if relay else ""
    return {
        "appliance": appliance,
        "rule": rule,
        "idle": rule and rules.why_idle(rule, relay),
        "never": never,
        "form": RuleForm(None, appliance) if relay and not never else None,
    }


@household_page(Level.ADMIN)
@require_POST
def rule(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    appliance = get_object_or_404(Appliance.objects, household=household, pk=pk)
    form = RuleForm(request.POST, appliance)
    if "remove" not in request.POST and not form.is_valid():
        raise Refusal("Choose how long the warning lasts.")
    chosen = rules.choose(appliance, {} if "remove" in request.POST else form.choices, request.user)
    messages.success(request, f"Saved. {appliance} {'can now be' if chosen else 'is not'} switched off automatically.")
    return redirect("switching", household.slug)
