"""Pages outside any one household: the first admin, joining, and a person's own account."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from households.access import households_of
from households.first_admin import setup_key
from households.forms import AccountForm, HouseholdForm, SignUpForm
from households.models import Household, Invitation, Membership
from households.models.people import digest


def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect("login")
    households = households_of(request.user)
    if len(households[:2]) == 1 and "all" not in request.GET:
        return redirect(households[0])
    return render(request, "households/home.html", {"households": households})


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
            for household in Household.objects.filter(memberships=None):
                Membership.objects.create(household=household, user=user, role=Membership.Role.ADMIN)
        login(request, user)
        return redirect("home")
    return render(request, "households/setup.html", {"form": form, "household_form": household_form})


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = Invitation.unexpired().filter(digest=digest(secret)).first()
    if invitation is None:
        return render(request, "households/join.html", status=404)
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
            Membership.objects.get_or_create(
                household=invitation.household, user=user, defaults={"role": invitation.role}
            )
        login(request, user)
        return redirect(invitation.household)
    return render(request, "households/join.html", {"form": form, "invitation": invitation})


@login_required
def account(request: HttpRequest) -> HttpResponse:
    form = AccountForm(request.POST or None, instance=request.user)
    if form.is_valid():
        form.save()
        messages.success(request, "Your email address is saved.")
        return redirect("account")
    return render(request, "households/account.html", {"form": form})


@login_required
def new_household(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    form = HouseholdForm(request.POST or None)
    if form.is_valid():
        return redirect("members", form.save().slug)
    return render(request, "households/new.html", {"form": form})
