"""The one place where the server calls an address that a resident gave."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from socket import SOCK_STREAM, getaddrinfo
from urllib.parse import unquote

import urllib3
from django.conf import settings
from urllib3.exceptions import ConnectTimeoutError, HTTPError
from urllib3.util import Url, make_headers, parse_url

from households.refusal import Refusal

_TIMEOUT_S = 10
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


def parsed(address: str) -> Url:
    try:
        url = parse_url(address)
    except HTTPError:
        url = Url()
    if url.scheme not in ("http", "https") or not url.host:
        raise Refusal("Give a full address that starts with https:// or http://.")
    return url


def allowed_addresses(url: Url) -> list[str]:
    """What the host resolves to, if all of it is public or allowed by the operator."""
    host = (url.host or "").strip("[]")
    try:
        addresses = [ip_address(found[4][0]) for found in getaddrinfo(host, None, type=SOCK_STREAM)]
    except (OSError, ValueError) as error:
        raise Refusal(f"The name {host} could not be found.") from error
    allowed = [ip_network(network, strict=False) for network in settings.WEBHOOK_ALLOWED_NETWORKS]
    if not all(_public(address) or any(address in network for network in allowed) for address in addresses):
        raise Refusal(f"{host} is a private address. The site's operator would have to allow it.")
    return list(map(str, addresses))


def post(address: str, body: bytes, headers: dict[str, str]) -> None:
    """It connects to the very address that was checked, follows no redirect, and reads no reply's body."""
    url = parsed(address)
    headers = (
        headers
        | {"Host": url.netloc or ""}
        | make_headers(basic_auth=url.auth and unquote(url.auth), user_agent="Wattward")
    )
    secure = {"server_hostname": (url.host or "").strip("[]")} if url.scheme == "https" else {}
    kind = urllib3.HTTPSConnectionPool if secure else urllib3.HTTPConnectionPool
    for pinned in allowed_addresses(url)[:2]:
        try:
            with kind(pinned, url.port, timeout=_TIMEOUT_S, retries=False, **secure) as pool:  # type: ignore[arg-type]
                reply = pool.urlopen("POST", url.request_uri, body, headers, redirect=False, preload_content=False)
                reply.close()
        except ConnectTimeoutError:
            continue
        except HTTPError as error:
            raise Refusal(f"{url.host} did not answer properly ({type(error).__name__}).") from error
        if reply.status not in range(200, 300):
            raise Refusal(f"{url.host} answered with status {reply.status}.")
        return
    raise Refusal(f"{url.host} could not be reached.")


def _public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address, which is where they lead.
        carried = IPv4Address(int(address) % 2**32) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        return _public(carried) if carried else address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast
