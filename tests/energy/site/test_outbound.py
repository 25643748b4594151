import socket
from ipaddress import ip_address

import pytest

from energy.site import outbound
from households.refusal import Refusal


@pytest.fixture
def resolve(monkeypatch):
    """Names resolve to what the test says, and no connection can be made."""

    def no_connection(*arguments):
        raise AssertionError("A connection was attempted")

    monkeypatch.setattr(socket.socket, "connect", no_connection)

    def to(*addresses):
        monkeypatch.setattr(outbound, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (a, 0)) for a in addresses])
        return outbound.parsed("https://hooks.example/x")

    return to


PRIVATE = ["127.0.0.1", "10.0.0.1", "192.168.1.1", "100.64.0.1", "::1"]
PRIVATE += ["fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::a00:1"]
NEVER = ["169.254.0.9", "fe80::1", "::ffff:169.254.0.9", "64:ff9b::a9fe:9", "224.0.0.1", "ff0e::1", "0.0.0.0", "::"]


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_with_any_private_address_is_refused(resolve, address):
    with pytest.raises(Refusal, match="private"):
        outbound.allowed_addresses(resolve("93.184.216.34", address))


@pytest.mark.parametrize("address", PRIVATE)
def test_a_site_admin_may_use_a_private_address(resolve, address):
    assert outbound.allowed_addresses(resolve(address), by_site_admin=True) == [str(ip_address(address))]


@pytest.mark.parametrize("address", NEVER)
def test_a_link_local_or_reserved_address_is_refused_whoever_allows_it(resolve, settings, address):
    settings.WEBHOOK_ALLOWED_NETWORKS = ["0.0.0.0/0", "::/0"]
    with pytest.raises(Refusal, match="link-local"):
        outbound.connect(resolve("93.184.216.34", address), by_site_admin=True)


def test_public_addresses_and_those_that_the_operator_allows_pass(resolve, settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = ["192.168.1.20"]
    addresses = ["93.184.216.34", "2606:4700::1", "192.168.1.20"]
    assert outbound.allowed_addresses(resolve(*addresses)) == addresses
    with pytest.raises(Refusal, match="private"):
        outbound.allowed_addresses(resolve("192.168.1.21"))


def test_a_name_is_checked_again_at_each_call(resolve):
    with pytest.raises(Refusal, match="private"):
        outbound.post(resolve("127.0.0.1").url, b"", {})


@pytest.mark.parametrize(
    "address", ["", "hooks.example", "file:///notes", "ftp://hooks.example", "http://[", "http://"]
)
def test_only_a_web_address_is_taken(address):
    with pytest.raises(Refusal, match="full address"):
        outbound.parsed(address)
