from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from energy.homeassistant import connecting
from energy.homeassistant.forms import AccessForm, FindingsForm
from energy.homeassistant.media import EVENT
from energy.homeassistant.models import Gap, Hub
from households.access import Level, household_page
from households.models import Household
from households.refusal import Refusal
from households.refused_forms import mark_refused


@sensitive_post_parameters("token")
@household_page(Level.ADMIN)
def home_assistant(request: HttpRequest, household: Household) -> HttpResponse:
    hub = Hub.objects.filter(household=household).first()
    form = AccessForm(request.POST if request.method == "POST" else None, initial={"address": hub and hub.address})
    if form.is_valid():
        try:
            hub = connecting.connect(household, form.cleaned_data["address"], form.cleaned_data["token"], request.user)
        except Refusal as refusal:
            form.add_error(None, str(refusal))  # a refusal that left the view would put the token in the session
        else:
            return redirect("home-assistant-found" if hub.seen is None else "home-assistant", household.slug)
    if form.errors:
        mark_refused(request)
    job = household.jobs.filter(kind="hub-history").order_by("pk").last()
    context = {
        "hub": hub,
        "form": form,
        "event": EVENT,
        "job": job,
        "followed": hub.links.exclude(channel=None).count() if hub else 0,
        "unfilled": job and job.error and Gap.objects.filter(link__hub=hub, end_s__isnull=False).exists(),
    }
    return render(request, "homeassistant/hub.html", context)


@household_page(Level.ADMIN)
def found(request: HttpRequest, household: Household) -> HttpResponse:
    if (hub := Hub.objects.filter(household=household).first()) is None:
        return redirect("home-assistant", household.slug)
    form = FindingsForm(hub, request.POST if request.method == "POST" else None)
    if form.is_valid():
        form.save(by=request.user.get_username())
        messages.success(request, "Saved. Readings and their history are on their way.")
        return redirect("home-assistant", household.slug)
    rows = form.rows
    power = [row for row in rows if row.finding.is_power]
    context = {
        "hub": hub,
        "form": form,
        "stated": [row for row in power if row.finding.stated],
        "others": [row for row in power if not row.finding.stated],
        "presence": [row for row in rows if row.finding.sense],
        "has_tariff": household.tariffs.exists(),
    }
    return render(request, "homeassistant/found.html", context)


@household_page(Level.ADMIN)
@require_POST
def look_again(request: HttpRequest, household: Household) -> HttpResponse:
    for hub in Hub.objects.filter(household=household):
        connecting.look_again(hub)
    return redirect("home-assistant-found", household.slug)


@household_page(Level.ADMIN)
@require_POST
def disconnect(request: HttpRequest, household: Household) -> HttpResponse:
    for hub in Hub.objects.filter(household=household):
        connecting.disconnect(hub)
    messages.success(request, "Home Assistant is disconnected, and its token is forgotten. The readings stay.")
    return redirect("home-assistant", household.slug)
