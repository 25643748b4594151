import pytest
from django.contrib.auth.models import User
from django.test import Client

from energy.notifications.message import compose
from households.site_address import site_url

LAN = {"Host": "192.168.1.20:8000"}


@pytest.fixture
def owner(admin, settings):
    """The site admin of a site that was started with --host 0.0.0.0."""
    settings.OTHER_HOSTS = settings.ALLOWED_HOSTS = ["*"]
    settings.EMAIL_CONFIGURED = True
    User.objects.filter(pk=admin.user.pk).update(is_superuser=True)
    return admin


def test_every_link_uses_the_address_that_the_site_admin_confirmed_once(owner, resident, household, mailoutbox):
    assert 'value="http://192.168.1.20:8000"' in owner.get("/h/home/members/", headers=LAN).text
    assert "Confirm address" not in resident.get("/h/home/", headers=LAN).text
    assert site_url() == "http://127.0.0.1:8000"
    confirmed = owner.post("/address/", {"url": "http://192.168.1.20:8000/", "next": "/h/home/members/"}, follow=True)
    assert (confirmed.request["PATH_INFO"], "Confirm address" in confirmed.text) == ("/h/home/members/", False)

    Client().post("/password/reset/", {"email": resident.user.email}, headers={"Host": "elsewhere.example"})
    shown = owner.post("/h/home/members/", {"role": "resident", "email": "kim@example.org"}).text
    test = household.subscriptions.create(user=owner.user, medium="email").deliveries.create(event="test", at_s=0)
    reset, invitation = (mail.body for mail in mailoutbox)
    for text in (reset, invitation, shown, compose(test).url):
        assert "http://192.168.1.20:8000/" in text


@pytest.mark.parametrize("url", ["192.168.1.20", "ftp://box", "http://box/path", "http://me:pw@box", "http://other"])
def test_an_address_that_would_make_broken_links_is_refused(owner, settings, url):
    settings.ALLOWED_HOSTS = ["testserver", "box"]
    assert "errorlist" in owner.post("/address/", {"url": url}).text
    assert site_url() == "http://127.0.0.1:8000"


def test_the_operators_address_wins_and_nobody_is_asked(owner, settings):
    owner.post("/address/", {"url": "http://box"})
    settings.SITE_URL, settings.SITE_URL_IS_SET = "http://energy.example.org", True
    assert site_url() == "http://energy.example.org"
    assert "Confirm address" not in owner.get("/address/").text


def test_a_site_admin_with_one_household_has_a_link_to_create_another(owner, resident):
    assert ["/households/new/" in client.get("/", follow=True).text for client in (owner, resident)] == [True, False]


def test_line_protocol_is_taken_under_a_host_name_that_pages_refuse(writer, household):
    assert writer.get("/api/v1/households/home/report/", headers=LAN).status_code == 400
    line = ("/influx/write", "W,entity_id=iron value=900", "text/plain")
    assert [client.post(*line, headers=LAN).status_code for client in (Client(), writer)] == [401, 204]
    assert household.channels.exists()
