"""A household admin's pages: members, tokens and settings."""

import logging

from django.conf import settings
from django.contrib import messages
from django.core.mail import send_mail
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from households.access import Level, household_page
from households.forms import HouseholdForm, InvitationForm, TokenForm
from households.models import Household, Invitation, Membership, Room, Token
from households.refusal import Refusal
from households.site_address import chosen_url, site_url

log = logging.getLogger(__name__)


@household_page(Level.ADMIN)
def members(request: HttpRequest, household: Household) -> HttpResponse:
    form, link = InvitationForm(request.POST or None, instance=Invitation(household=household)), None
    if form.is_valid():
        form.instance.set_issuer(request.user)
        path = form.instance.issue()
        link = chosen + path if (chosen := chosen_url()) else request.build_absolute_uri(path)
        if form.instance.email:
            _send_invitation(request, form.instance, site_url() + path)
        form = InvitationForm()
    context = {
        "form": form,
        "link": link,
        "memberships": household.memberships.select_related("user").order_by("user__username"),
        "invitations": Invitation.unexpired().filter(household=household),
    }
    return render(request, "households/members.html", context)


def _send_invitation(request: HttpRequest, invitation: Invitation, link: str) -> None:
    if not settings.EMAIL_CONFIGURED:
        unsent = f"This site cannot send email, so the invitation was not sent to {invitation.email}."
        messages.warning(request, f"{unsent} Pass the link on yourself.")
        return
    text = f"{request.user} invites you to {invitation.household}. This link works once, for a week:\n\n{link}\n"
    try:
        send_mail(f"Join {invitation.household} on Wattward", text, None, [invitation.email])
    except OSError as error:
        log.warning("An invitation could not be sent: %s", type(error).__name__)
        messages.error(request, "The email could not be sent. Pass the link on yourself.")
    else:
        messages.success(request, f"The invitation was sent to {invitation.email}.")


@household_page(Level.ADMIN)
@require_POST
def member(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    with transaction.atomic():
        membership, role = get_object_or_404(household.memberships, pk=pk), request.POST.get("role")
        if membership.is_last_admin() and role != Membership.Role.ADMIN:
            raise Refusal("A household needs an admin. Make someone else one first.")
        if role in (Membership.Role.RESIDENT, "none") and (issued := membership.tokens.filter(revoked_at=None)):
            names = ", ".join(map(str, issued))
            messages.warning(request, f"The tokens that {membership.user} issued no longer work: {names}.")
        if role in Membership.Role.values:
            membership.role = role
            membership.save()
        elif role == "none":
            membership.delete()
    return redirect("home") if membership.user == request.user else redirect("members", household.slug)


@household_page(Level.ADMIN)
@require_POST
def withdraw_invitation(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    get_object_or_404(household.invitations, pk=pk).delete()
    return redirect("members", household.slug)


@household_page(Level.ADMIN)
def tokens(request: HttpRequest, household: Household) -> HttpResponse:
    form, secret = TokenForm(request.POST or None, initial={"scope": Token.Scope.READ}), None
    if form.is_valid():
        _, secret = Token.issue(household, by=request.user, **form.cleaned_data)
        form = TokenForm(initial={"scope": Token.Scope.READ})
    context = {"form": form, "secret": secret, "tokens": household.tokens.filter(revoked_at=None).order_by("-pk")}
    return render(request, "households/tokens.html", context)


@household_page(Level.ADMIN)
@require_POST
def revoke_token(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    token = get_object_or_404(household.tokens, pk=pk)
    token.revoked_at = timezone.now()
    token.save()
    messages.success(request, f"{token} is revoked.")
    return redirect("tokens", household.slug)


@household_page(Level.ADMIN)
def household_settings(request: HttpRequest, household: Household) -> HttpResponse:
    form = HouseholdForm(request.POST or None, instance=Household.objects.get(pk=household.pk))
    if form.is_valid():
        if form.has_changed():
            form.save()
        messages.success(request, "The settings are saved.")
        return redirect("household-settings", household.slug)
    context = {"form": form, "rooms": household.rooms.prefetch_related("channels")}
    return render(request, "households/settings.html", context)


@household_page(Level.ADMIN)
@require_POST
def rooms(request: HttpRequest, household: Household) -> HttpResponse:
    Room.named(household, request.POST.get("name", ""))
    return redirect("household-settings", household.slug)


@household_page(Level.ADMIN)
@require_POST
def remove_room(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    room = get_object_or_404(household.rooms, pk=pk)
    if room.channels.exists():
        # Its sensors would start to speak for the whole home.
        raise Refusal(f"Move the appliances and sensors out of {room} first.")
    room.delete()
    return redirect("household-settings", household.slug)
