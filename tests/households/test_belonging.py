"""Joining, being removed, and leaving."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from households.models import Household, Invitation
from tests.site import PASSWORD


def invite(admin, email="", role="resident"):
    return re.search(r"/join/[\w-]+/", admin.post("/h/home/members/", {"role": role, "email": email}).text)[0]


def set_role(admin, user, role):
    admin.post(f"/h/home/members/{user.memberships.get(household__slug='home').pk}/", {"role": role})


def sign_up(link, username):
    client = Client()
    client.post(link, {"username": username, "password1": PASSWORD, "password2": PASSWORD})
    return client, User.objects.filter(username=username).first()


def test_removal_ends_a_members_invitations_and_subscriptions_until_they_are_invited_again(admin, household):
    first, second, unaddressed = invite(admin, "kim@example.org"), invite(admin, "KIM@example.org"), invite(admin)
    client, user = sign_up(first, "kim")
    User.objects.filter(pk=user.pk).update(email="other@example.org")
    third = invite(admin, "Other@example.org")
    household.subscriptions.create(user=user, medium="email")
    set_role(admin, user, "none")
    assert [client.post(link).status_code for link in (second, third, unaddressed)] == [404] * 3
    assert sign_up(second, "kim2")[1] is None
    assert sign_up(unaddressed, "lee")[1].memberships.exists()
    client.post(invite(admin, "kim@example.org"))
    assert (user.memberships.count(), household.subscriptions.count()) == (1, 0)


def test_removal_in_django_admin_ends_them_too(admin, resident, household):
    link = invite(admin, resident.user.email)
    household.subscriptions.create(user=resident.user, medium="email")
    resident.user.memberships.get().delete()
    assert (Client().get(link).status_code, household.subscriptions.count()) == (404, 0)


def test_an_admin_invitation_makes_a_resident_an_admin_but_does_not_outlive_their_demotion(admin, resident):
    first, second = (invite(admin, resident.user.email, "admin") for _ in range(2))
    resident.post(first)
    assert resident.user.memberships.get().role == "admin"
    set_role(admin, resident.user, "resident")
    assert (resident.post(second).status_code, resident.user.memberships.get().role) == (404, "resident")


def test_an_invitation_that_gives_a_member_nothing_is_not_spent(admin):
    assert "already in Home" in admin.post(invite(admin), follow=True).text
    assert (Invitation.objects.count(), admin.user.memberships.get().role) == (1, "admin")


def test_an_invitation_says_that_it_was_not_sent_on_a_site_with_no_email(admin):
    page = admin.post("/h/home/members/", {"role": "resident", "email": "kim@example.org"}).text
    assert "was not sent to kim@example.org" in page


def test_deleting_a_household_with_its_accounts_takes_those_removed_earlier(admin, resident, stranger, household):
    stranger.post(invite(admin))
    for leaving in (resident, stranger):
        set_role(admin, leaving.user, "none")
    User.objects.create_user("unrelated")
    admin.post("/h/home/data/", {"name": "Home", "accounts": "on"})
    assert set(User.objects.values_list("username", flat=True)) == {"stranger", "unrelated"}


def test_a_resident_deletes_their_own_account_with_their_password(admin, resident, household):
    household.subscriptions.create(user=resident.user, medium="email")
    invite(admin, resident.user.email)
    assert "/account/delete/" in resident.get("/account/").text
    assert "not your password" in resident.post("/account/delete/", {"current_password": "wrong"}).text
    assert "is deleted" in resident.post("/account/delete/", {"current_password": PASSWORD}, follow=True).text
    assert list(User.objects.all()) == [admin.user]
    assert (household.subscriptions.count(), household.invitations.count(), Household.objects.count()) == (0, 0, 1)


@pytest.mark.parametrize(("is_superuser", "cause"), [(False, "only admin of Home"), (True, "only site admin")])
def test_the_last_admin_of_a_household_or_of_the_site_cannot_delete_their_account(admin, is_superuser, cause):
    User.objects.update(is_superuser=is_superuser)
    assert cause in admin.post("/account/delete/", {"current_password": PASSWORD}).text
    assert User.objects.exists()


def test_adding_email_twice_makes_one_subscription(resident, household, settings):
    settings.EMAIL_CONFIGURED = True
    for stray in ("", "https://example.org/typed-by-mistake"):
        page = resident.post("/h/home/notifications/", {"by": "email:", "url": stray})
    assert ("that one already" in page.text, household.subscriptions.count()) == (True, 1)
