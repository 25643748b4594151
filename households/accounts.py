"""Pages outside any one household: the first admin, joining, a person's own account, and the site's address."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from households import leaving
from households.first_admin import setup_key
from households.forms import AccountForm, HouseholdForm, OwnPasswordForm, SignUpForm, SiteAddressForm
from households.models import Household, Invitation, Membership, SiteAddress
from households.models.people import digest
from households.next_page import next_page
from households.refusal import Refusal
from households.refused_forms import send_back
from households.site_address import chosen_url, origin_of, site_url


@never_cache
def setup(request: HttpRequest, key: str) -> HttpResponse:
    def check() -> None:
        if not ((expected := setup_key()) and constant_time_compare(key, expected)):
            raise Http404

    check()
    form = SignUpForm(request.POST or None)
    household_form = (
        None if Household.objects.exists() else HouseholdForm(request.POST or None, initial={"name": "Home"})
    )
    if form.is_valid() and (household_form is None or household_form.is_valid()):
        form.instance.is_staff = form.instance.is_superuser = True
        user = form.save(commit=False)
        with transaction.atomic():
            check()
            user.save()
            if household_form:
                household_form.save()
            for household in Household.without_demos().filter(memberships=None):
                Membership.objects.create(household=household, user=user, role=Membership.Role.ADMIN)
        login(request, user)
        return redirect("home")
    return render(request, "households/setup.html", {"form": form, "household_form": household_form})


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = Invitation.unexpired().filter(digest=digest(secret)).first()
    if invitation is None or invitation.predates_removal_of(request.user):
        return render(request, "households/join.html", status=404)
    if invitation.adds_nothing_for(request.user):
        messages.info(request, f"You are already in {invitation.household}. The invitation is still unused.")
        return redirect(invitation.household)
    form = None
    if not request.user.is_authenticated:
        form = SignUpForm(request.POST or None, initial={"email": invitation.email})
    if request.method == "POST" and (form is None or form.is_valid()):
        user: Any = form.save(commit=False) if form else request.user
        with transaction.atomic():
            if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
                raise Http404
            if form:
                user.save()
            invitation.admit(user)
        login(request, user)
        return redirect(invitation.household)
    return render(request, "households/join.html", {"form": form, "invitation": invitation})


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    form = AccountForm(request.POST or None, instance=request.user)
    if form.is_valid():
        form.save()
        messages.success(request, "Your email address is saved.")
        return redirect("account")
    return render(request, "households/account.html", {"form": form})


@never_cache
@login_required
def delete_account(request: HttpRequest) -> HttpResponse:
    form = OwnPasswordForm(request.POST or None, instance=request.user)
    if form.is_valid():
        try:
            leaving.delete_account(request.user)
        except Refusal as refusal:
            return send_back(request, refusal)
        logout(request)
        messages.success(request, "Your account is deleted.")
        return redirect("login")
    return render(request, "households/delete_account.html", {"form": form})


@never_cache
@login_required
def new_household(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    form = HouseholdForm(request.POST or None)
    if form.is_valid():
        return redirect("members", form.save().slug)
    return render(request, "households/new.html", {"form": form})


@never_cache
@login_required
def site_address(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    form = SiteAddressForm(request.POST or None, initial={"url": chosen_url() or origin_of(request)})
    if form.is_valid() and not settings.SITE_URL_IS_SET:
        SiteAddress.objects.update_or_create(pk=1, defaults=form.cleaned_data)
        messages.success(request, f"Links in emails and notifications now start with {site_url()}.")
        return redirect(next_page(request) or "home")
    context = {"form": form, "in_force": site_url(), "is_set": settings.SITE_URL_IS_SET}
    return render(request, "households/site_address.html", context)
