"""The address guard: every connection to an address that was typed into a page goes through it."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from socket import SOCK_STREAM, getaddrinfo
from typing import NamedTuple
from urllib.parse import unquote

import urllib3
from django.conf import settings
from urllib3.exceptions import ConnectTimeoutError, HTTPError
from urllib3.util import Url, make_headers, parse_url

from households.refusal import Refusal

_TIMEOUT_S = 10
_MOST_TRIED = 2
_LONGEST_REPLY_BYTES = 65_536
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Most clouds hand out a machine's credentials at a link-local address. AWS, Google and Alibaba also do at these.
_METADATA = {ip_address(each) for each in ("fd00:ec2::254", "fd20:ce::254", "100.100.100.200")}

Address = IPv4Address | IPv6Address


class Reply(NamedTuple):
    status: int
    body: bytes


def parsed(address: str) -> Url:
    try:
        url = parse_url(address)
    except HTTPError:
        url = Url()
    if url.scheme not in ("http", "https") or not url.host:
        raise Refusal("Give a full address that starts with https:// or http://.")
    return url


def allowed_addresses(url: Url, *, by_site_admin: bool = False) -> list[str]:
    """Resolve the host, and refuse it unless each of its addresses may be called.

    A private one needs a site admin, or a network that the operator has listed. A link-local one is never allowed.
    """
    host = _host(url)
    try:
        found = [ip_address(each[4][0]) for each in getaddrinfo(host, None, type=SOCK_STREAM)]
    except (OSError, ValueError) as error:
        raise Refusal(f"The name {host} could not be found.") from error
    listed = [ip_network(network, strict=False) for network in settings.WEBHOOK_ALLOWED_NETWORKS]
    for address in map(_destination, found):
        if address.is_link_local or address.is_multicast or address.is_unspecified or address in _METADATA:
            raise Refusal(f"{host} is a link-local or reserved address, which Wattward never calls.")
        if not (by_site_admin or _is_public(address) or any(address in network for network in listed)):
            raise Refusal(f"{host} is a private address. Only a site admin can use one, or allow it for others.")
    return list(map(str, found))


def connect(url: Url, *, by_site_admin: bool = False) -> socket.socket:
    """Open a TCP connection to an address that has just been checked. TLS, by the host's name, is the caller's."""
    port = url.port or (443 if url.scheme == "https" else 80)
    for pinned in allowed_addresses(url, by_site_admin=by_site_admin)[:_MOST_TRIED]:
        try:
            return socket.create_connection((pinned, port), _TIMEOUT_S)
        except OSError:
            continue
    raise Refusal(f"{url.host} could not be reached.")


def post(address: str, body: bytes, headers: dict[str, str], *, by_site_admin: bool = False) -> None:
    """Post, and refuse any answer but success. The reply's body is not read."""
    status = _post(address, body, headers, by_site_admin, 0).status
    if status not in range(200, 300):
        raise Refusal(f"{parsed(address).host} answered with status {status}.")


def ask(address: str, body: bytes, headers: dict[str, str], *, by_site_admin: bool = False) -> Reply:
    """Post, and give the reply whatever its status."""
    return _post(address, body, headers, by_site_admin, _LONGEST_REPLY_BYTES)


def _post(address: str, body: bytes, headers: dict[str, str], by_site_admin: bool, most_bytes: int) -> Reply:
    """Post to the very address that was checked, following no redirect."""
    url = parsed(address)
    usual = make_headers(basic_auth=url.auth and unquote(url.auth), user_agent="Wattward")
    headers = usual | headers | {"Host": url.netloc or ""}
    secure = {"server_hostname": _host(url)} if url.scheme == "https" else {}
    kind = urllib3.HTTPSConnectionPool if secure else urllib3.HTTPConnectionPool
    for pinned in allowed_addresses(url, by_site_admin=by_site_admin)[:_MOST_TRIED]:
        try:
            with (
                kind(pinned, url.port, timeout=_TIMEOUT_S, retries=False, **secure) as pool,  # type: ignore[arg-type]
                pool.urlopen("POST", url.request_uri, body, headers, redirect=False, preload_content=False) as reply,
            ):
                return Reply(reply.status, reply.read(most_bytes) if most_bytes else b"")
        except ConnectTimeoutError:
            continue
        except HTTPError as error:
            # Its text may quote the path, which can hold a token.
            raise Refusal(f"{url.host} did not answer properly ({type(error).__name__}).") from None
    raise Refusal(f"{url.host} could not be reached.")


def _host(url: Url) -> str:
    return (url.host or "").strip("[]")


def _destination(address: Address) -> Address:
    """The IPv4 address that an IPv6 one carries, if it does, since that is where it leads."""
    if isinstance(address, IPv4Address):
        return address
    carried = IPv4Address(int(address) % 2**32) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
    return carried or address


def _is_public(address: Address) -> bool:
    return address.is_global and (isinstance(address, IPv4Address) or address in _GLOBAL_UNICAST)
