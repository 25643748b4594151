"""The tariff pages."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from energy.history.periods import recorded
from energy.money.forms import BillingForm, RateForms, TariffForm
from energy.money.models import Billing, Tariff
from energy.money.prices import Prices
from households.access import Level, household_page
from households.models import Household
from households.times import instant


@household_page()
def tariffs(request: HttpRequest, household: Household) -> HttpResponse:
    return render(request, "money/tariffs.html", {"prices": Prices(household)})


@household_page(Level.ADMIN)
def tariff(request: HttpRequest, household: Household, pk: int | None = None) -> HttpResponse:
    instance = get_object_or_404(household.tariffs, pk=pk) if pk is not None else Tariff(household=household)
    if instance.pk and "remove" in request.POST:
        instance.delete()
        return redirect("tariffs", household.slug)
    known = None if household.tariffs.exists() else recorded(household)
    initial = (
        {}
        if instance.pk
        else {"starts_on": instant(known[0], household.zone).date() if known else timezone.localdate()}
    )
    billing = Billing.objects.filter(pk=household.pk).first() or Billing(household=household)
    forms = {
        "billing": BillingForm(request.POST or None, instance=billing),
        "form": TariffForm(request.POST or None, instance=instance, initial=initial),
        "rates": RateForms(request.POST or None, instance=instance),
    }
    if all(form.is_valid() for form in forms.values()):
        with transaction.atomic():
            for form in forms.values():
                form.save()
        messages.success(request, "The tariff is saved, and costs follow it.")
        return redirect("tariffs", household.slug)
    return render(request, "money/tariff.html", forms)
