"""The address, the token, and who may give them."""

import io
import logging
import socket
import zipfile

import pytest
from django.contrib.sessions.models import Session

from energy.homeassistant.models import Hub
from energy.operations.export import export
from energy.site import outbound
from households.refusal import Refusal
from tests.home_assistant import TOKEN, StandIn, plug

PAGE = "/h/home/home-assistant/"


def test_nothing_is_counted_before_an_admin_has_seen_it_and_the_token_goes_nowhere(owner, ha, household, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.CRITICAL, "websockets.server")
    caplog.handler.setLevel(logging.DEBUG)
    ha.entities = plug("iron")
    found = owner.connect(f"{ha.address.removeprefix('http://')}/lovelace/0?edit=1", f" {TOKEN}\n")
    assert "sensor.iron_power" in found.text
    assert not household.channels.exists()

    owner.accept()
    download = zipfile.ZipFile(io.BytesIO(b"".join(export(household))))
    shown = [
        found.text,
        owner.client.get(PAGE).text,
        caplog.text,
        *(str(download.read(n)) for n in download.namelist()),
    ]
    assert household.channels.get().name == "Iron"
    assert TOKEN not in "".join(shown)


def test_a_wrong_address_or_token_says_so_and_is_not_kept(owner, ha):
    refused = owner.connect(token="wrong-token")
    assert "does not accept the token" in refused.text
    assert "wrong-token" not in refused.text + str([each.get_decoded() for each in Session.objects.all()])
    assert "one long word" in owner.connect(token="Bearer x").text
    assert "starts with https://" in owner.connect("ftp://127.0.0.1").text
    assert "https" in owner.connect(ha.address.replace("http", "https")).context["form"].non_field_errors()[0]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "could not be reached" in owner.connect(f"127.0.0.1:{unused.getsockname()[1]}").text
    ha.redirects, ha.tokens_seen = True, []
    assert "A redirect is not followed" in owner.connect().text
    assert not ha.tokens_seen
    assert not Hub.objects.exists()


def test_a_private_address_needs_a_site_admin_at_each_connection(owner, ha):
    owner.connect()
    owner.client.user.is_superuser, ha.tokens_seen = False, []
    owner.client.user.save()
    with pytest.raises(Refusal, match="private address"), Hub.objects.get().session():
        pass
    assert "Only a site admin" in owner.connect().text
    assert not ha.tokens_seen


def test_a_name_that_comes_to_mean_a_link_local_address_is_refused_before_connecting(owner, monkeypatch):
    owner.connect()
    monkeypatch.setattr(outbound, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", ("169.254.7.7", 0))])
    monkeypatch.setattr(socket, "create_connection", lambda *_: pytest.fail("It connected"))
    with pytest.raises(Refusal, match="link-local"), Hub.objects.get().session():
        pass


def test_a_changed_address_needs_the_token_again_and_another_look(owner, ha):
    ha.entities, other = plug("iron"), StandIn()
    owner.connect()
    owner.accept()
    assert "required" in owner.connect(other.address, token="").text
    assert (Hub.objects.get().address, other.tokens_seen) == (ha.address, [])
    assert "Nothing is counted yet" in owner.connect(other.address).text
    other.close()
