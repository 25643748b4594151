"""Rate limits. They are counted in the database, so they hold across processes and machines."""

import time
from collections import Counter
from ipaddress import IPv6Network, ip_address

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from energy.operations.models import Tally

_MOST_TOKENS = 100_000


def count(limit: str, subject: str, times: int = 1) -> int:
    """Count an attempt. Gives the seconds to wait if it is past the limit, and otherwise 0."""
    (most, window_s), key, now_s = settings.RATE_LIMITS[limit], _key(limit, subject), int(time.time())
    # Once the limit is reached, further attempts cost no write.
    if full := Tally.objects.filter(key=key, count__gte=most, until_s__range=(now_s + 1, now_s + window_s + 1)).first():
        return full.until_s - now_s
    with transaction.atomic():
        tally, _ = Tally.objects.select_for_update().get_or_create(key=key, defaults={"count": 0, "until_s": 0})
        if not now_s < tally.until_s <= now_s + window_s + 1:  # It is later only after the clock has stepped back.
            tally.count, tally.until_s = 0, now_s + window_s
        tally.count += times
        tally.save()
    return tally.until_s - now_s if tally.count > most else 0


def forgive(limit: str, subject: str) -> None:
    Tally.objects.filter(key=_key(limit, subject), count__gt=0).update(count=F("count") - 1)


class TokenRate:
    """Requests by token. A process counts them in memory, and reports each hundredth of the limit."""

    def __init__(self) -> None:
        self.unreported = Counter[str]()
        self.blocked_until_s: dict[str, float] = {}

    def wait_s(self, secret: str) -> int:
        wait_s = int(self.blocked_until_s.get(secret, 0) - time.time() + 1)
        return wait_s if 0 < wait_s <= settings.RATE_LIMITS["token requests"][1] + 1 else 0

    def note(self, secret: str) -> None:
        if len(self.unreported) > _MOST_TOKENS:  # A route that needs no token lets made-up ones through.
            self.unreported.clear()
        self.unreported[secret] += 1
        if self.unreported[secret] * 100 >= settings.RATE_LIMITS["token requests"][0]:
            times = self.unreported.pop(secret, 0)
            if wait_s := count("token requests", secret, times):
                self.blocked_until_s[secret] = int(time.time()) + wait_s


def client_address(request: HttpRequest) -> str:
    """Each proxy appends its peer to X-Forwarded-For, and whatever stands before those is the client's own claim."""
    peer = request.META.get("REMOTE_ADDR", "")
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    try:
        address = ip_address(forwarded[-settings.PROXIES].strip() if settings.PROXIES else peer)
    except (IndexError, ValueError):
        return str(peer)
    address = getattr(address, "ipv4_mapped", None) or address
    # One subscriber has a whole /64.
    return str(address if address.version == 4 else IPv6Network((int(address), 64), strict=False))


def _key(limit: str, subject: str) -> str:
    return salted_hmac(limit, subject.encode(errors="replace"), algorithm="sha256").hexdigest()
