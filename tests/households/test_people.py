import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from households.first_admin import setup_path
from households.models import Household, Invitation, Token
from tests.site import PASSWORD


def signing_up(username):
    return {"username": username, "password1": PASSWORD, "password2": PASSWORD}


def test_the_setup_link_makes_one_admin_and_then_stops_working(client, db):
    path = setup_path()
    assert client.get("/setup/guess/").status_code == 404
    client.post(path, signing_up("owner") | {"name": "Our flat", "timezone": "Europe/Berlin"})
    assert User.objects.get().is_superuser
    assert Household.objects.values_list("slug", "memberships__role").get() == ("our-flat", "admin")
    assert (setup_path(), Client().post(path, signing_up("second")).status_code) == (None, 404)


def test_an_invitation_admits_one_person(admin, household):
    link = re.search(r"/join/[\w-]+/", admin.post("/h/home/members/", {"role": "resident"}).text)[0]
    assert link.split("/")[2] not in str(Invitation.objects.values())
    Client().post(link, signing_up("lodger"))
    assert household.memberships.get(user__username="lodger").role == "resident"
    assert Client().post(link, signing_up("gatecrasher")).status_code == 404


def test_the_last_admin_cannot_step_down(admin, household):
    admin.post(f"/h/home/members/{household.memberships.get().pk}/", {"role": "none"})
    assert household.memberships.get().role == "admin"


@pytest.mark.parametrize("how", ["none", "resident", "deactivated"])
def test_an_admin_who_is_one_no_longer_keeps_no_way_in(admin, resident, household, how):
    def works(secret):
        return Client().post("/influx/write", "", "text/plain", headers={"Authorization": f"Bearer {secret}"})

    def token_from(client, page):
        return re.search(r"ww_\w{64}", client.post(f"/h/home/{page}/", {"name": "Hub", "scope": "write"}).text)[0]

    leaving = f"/h/home/members/{household.memberships.get(user=resident.user).pk}/"
    admin.post(leaving, {"role": "admin"})
    secrets = [token_from(resident, "tokens"), token_from(resident, "connect"), token_from(admin, "tokens")]
    link = re.search(r"/join/[\w-]+/", resident.post("/h/home/members/", {"role": "admin"}).text)[0]
    assert [works(secret).status_code for secret in secrets] == [204, 204, 204]
    if how == "deactivated":
        resident.user.is_active = False
        resident.user.save()
    else:
        assert "no longer work" in admin.post(leaving, {"role": how}, follow=True).text
    assert [works(secret).status_code for secret in secrets] == [401, 401, 204]
    assert Client().get(link).status_code == 404


@pytest.mark.parametrize(
    ("lost", "role", "left"), [("is_active", "admin", 0), ("is_superuser", "resident", 0), ("is_superuser", "admin", 1)]
)
def test_a_former_site_admins_secrets_last_only_where_they_are_still_an_admin(admin, household, lost, role, left):
    User.objects.update(is_superuser=True)
    household.memberships.update(role=role)
    admin.post("/h/home/tokens/", {"name": "Hub", "scope": "write"})
    admin.post("/h/home/members/", {"role": "admin"})
    user = User.objects.get()
    user.save()
    assert (household.tokens.count(), household.invitations.count()) == (1, 1)
    setattr(user, lost, False)
    user.save()
    assert (household.tokens.count(), household.invitations.count()) == (left, left)


def test_a_token_is_shown_once_stored_hashed_and_revocable(admin):
    secret = re.search(r"ww_\w+", admin.post("/h/home/tokens/", {"name": "Hub", "scope": "read"}).text)[0]
    assert secret not in admin.get("/h/home/tokens/").text + str(Token.objects.values())
    hub = Client(headers={"Authorization": f"Bearer {secret}"})
    assert hub.get("/api/v1/households/home/report/").status_code == 200
    admin.post(f"/h/home/tokens/{Token.objects.get().pk}/revoke/")
    assert hub.get("/api/v1/households/home/report/").status_code == 401


def test_a_page_sends_a_visitor_to_the_login_and_hides_from_a_stranger(client, resident, stranger):
    assert client.get("/h/home/members/").url.startswith("/login/")
    assert (resident.get("/h/home/members/").status_code, stranger.get("/h/home/members/").status_code) == (403, 404)


def test_a_reset_link_uses_the_sites_own_address_and_sets_the_password(client, resident, mailoutbox, settings):
    settings.SITE_URL = "https://energy.example.org"
    client.post("/password/reset/", {"email": "resident@example.org"}, headers={"Host": "localhost"})
    path = re.search(r"https://energy\.example\.org(\S+)", mailoutbox[0].body)[1]
    client.post(client.get(path).url, {"new_password1": "a new passphrase", "new_password2": "a new passphrase"})
    assert client.login(username="resident", password="a new passphrase")


def test_changing_an_email_address_takes_the_password(resident):
    for password, expected in (("wrong", "resident@example.org"), (PASSWORD, "new@example.org")):
        resident.post("/account/", {"email": "new@example.org", "current_password": password})
        assert User.objects.get().email == expected
