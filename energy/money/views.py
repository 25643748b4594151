"""The tariff pages, and the comparison of candidates."""

import time
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from energy.history.periods import recorded
from energy.history.refresh import catch_up
from energy.money import comparison
from energy.money.forms import BillingForm, CandidateForm, TermsForms
from energy.money.models import NO_CURRENCY, Billing, Candidate, Tariff
from energy.money.prices import Prices
from energy.money.terms import Terms
from households.access import Level, household_page
from households.models import Household
from households.refusal import Refusal
from households.times import instant

MOST_CANDIDATES = 20


@household_page()
def tariffs(request: HttpRequest, household: Household) -> HttpResponse:
    prices = Prices(household)
    latest = household.price_sources.order_by("end_s").last()
    context = {
        "prices": prices,
        "no_currency": prices.currency == NO_CURRENCY,
        "needs_market": any(terms.needs_market for terms in prices.terms),
        "priced_until": latest and instant(latest.end_s),
    }
    return render(request, "money/tariffs.html", context)


@household_page(Level.ADMIN)
def tariff(request: HttpRequest, household: Household, pk: int | None = None) -> HttpResponse:
    instance = get_object_or_404(household.tariffs, pk=pk) if pk is not None else Tariff(household=household)
    if instance.pk and "remove" in request.POST:
        instance.delete()
        return redirect("tariffs", household.slug)
    known = None if household.tariffs.exists() else recorded(household)
    first_day = instant(known[0], household.zone).date() if known else timezone.localdate()
    blank = {"starts_on": first_day, "follows_market": "market" in request.GET}
    forms = TermsForms(request.POST, Terms.of(instance).as_dict() if instance.pk else blank, instance)
    stored = Billing.objects.filter(pk=household.pk).first() or Billing(household=household)
    billing = BillingForm(request.POST or None, instance=stored)
    if billing.is_valid() and (terms := forms.terms(stored.currency)):
        with transaction.atomic():
            billing.save()
            terms.save(household, forms.form.save().starts_on)
        messages.success(request, "The tariff is saved, and costs follow it.")
        waiting = terms.needs_market and not household.price_sources.exists()
        return redirect("market" if waiting else "tariffs", household.slug)
    return render(request, "money/tariff.html", {"forms": forms, "billing": billing})


@household_page()
def compare(request: HttpRequest, household: Household) -> HttpResponse:
    catch_up(household)
    prices = Prices(household)
    offers = comparison.offers(household, prices, int(time.time()))
    found = comparison.compare(household, prices, offers)
    context: dict[str, Any] = {"offers": offers, "comparison": found, "currency": _currency(household)}
    if found:
        context |= {"first_day": instant(found.start_s), "last_day": instant(found.end_s - 1)}
    return render(request, "money/compare.html", context)


@household_page()
def candidate(request: HttpRequest, household: Household, pk: int | None = None) -> HttpResponse:
    instance = get_object_or_404(household.candidates, pk=pk) if pk is not None else Candidate(household=household)
    if instance.pk and "remove" in request.POST:
        instance.delete()
        return redirect("compare-tariffs", household.slug)
    if not instance.pk and household.candidates.count() >= MOST_CANDIDATES:
        raise Refusal(f"At most {MOST_CANDIDATES} tariffs can be compared. Remove one first.")
    forms = TermsForms(request.POST, instance.terms or {})
    named = CandidateForm(request.POST or None, instance=instance)
    if (terms := forms.terms(_currency(household))) and named.is_valid():
        instance.terms = terms.as_dict()
        named.save()
        return redirect("compare-tariffs", household.slug)
    return render(request, "money/candidate.html", {"forms": forms, "named": named})


def _currency(household: Household) -> str:
    return Billing.objects.filter(pk=household.pk).values_list("currency", flat=True).first() or NO_CURRENCY
