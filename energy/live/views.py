import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from energy.alerts import wording
from energy.history.live import feeds
from energy.live.broker import Broker
from energy.series.models import Source
from energy.series.spans import DAY_S
from households.access import household_page
from households.models import Household, Membership, Token
from households.refusal import Refusal


@household_page()
def connect(request: HttpRequest, household: Household) -> HttpResponse:
    secret, now_s = None, int(time.time())
    if request.method == "POST":
        if not vars(request)["is_admin"]:
            raise PermissionDenied("Only an admin can do this.")
        _, secret = Token.issue(
            household, Token.Scope.INGEST, "Live readings", Membership.of_issuer(request.user, household)
        )
    address = urlsplit(request.build_absolute_uri("/"))
    trouble = Source.objects.filter(household=household, live=True).values_list("summary", flat=True).first() or {}
    senders = sorted(feeds.of_household(household.pk), key=lambda feed: (not feed.is_power, feed.name.lower()))
    context = {
        "secret": secret,
        "token": secret or "YOUR_TOKEN",
        "address": address,
        "site": address.geturl().rstrip("/"),
        "port": address.port or (443 if address.scheme == "https" else 80),
        "local": address.hostname in ("127.0.0.1", "localhost", "::1"),
        "senders": [_row(feed, now_s) for feed in senders],
        "complaint": trouble["complaint"] if trouble.get("at_s", 0) > now_s - DAY_S else "",
        "complaint_age": wording.duration(now_s - trouble.get("at_s", now_s)),
        **_mqtt(household),
    }
    return render(request, "live/connect.html", context)


def _row(feed: feeds.FeedState, now_s: int) -> dict[str, Any]:
    if feed.last_value is None:
        reading = "Unknown"
    else:
        reading = wording.power(feed.last_value) if feed.is_power else "Someone there" if feed.last_value else "Nobody"
    return {
        "pk": feed.pk,
        "name": feed.name,
        "is_power": feed.is_power,
        "reading": reading,
        "age": wording.duration(max(now_s - feed.last_ms // 1000, 0)),
        "silent": feed.silent_s is not None and feed.silent_s <= now_s,
    }


def _mqtt(household: Household) -> dict[str, Any]:
    with suppress(Refusal):
        broker = Broker.at(settings.MQTT_URL)
        if prefixes := [prefix for prefix, owner in broker.owners_now().items() if owner == household]:
            return {"broker": f"{broker.host}:{broker.port}", "prefixes": [] if "" in prefixes else prefixes}
    shared = Household.objects.filter(simulated=False).exclude(pk=household.pk).exists()
    return {"owner": f"?{household.slug}={household.slug}" if shared else ""}
