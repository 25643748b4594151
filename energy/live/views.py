import time
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from energy.alerts import wording
from energy.history.live import feeds
from energy.live import silence, unused
from energy.live.broker import Broker
from energy.live.models import BrokerState
from energy.series.models import Source
from energy.series.spans import DAY_S
from households.access import Level, household_page
from households.models import Household, Token
from households.names import shown
from households.refusal import Refusal
from households.roles import Role
from households.site_address import chosen_url


@household_page()
def connect(request: HttpRequest, household: Household) -> HttpResponse:
    secret, now_s = None, int(time.time())
    if request.method == "POST":
        if not vars(request)["is_admin"]:
            raise PermissionDenied("Only an admin can do this.")
        _, secret = Token.issue(household, Token.Scope.INGEST, "Live readings", request.user)
    address = urlsplit(chosen_url() or request.build_absolute_uri("/"))
    trouble = Source.objects.filter(household=household, digest="live").values_list("summary", flat=True).first() or {}
    senders = sorted(feeds.of_household(household.pk), key=lambda feed: (not feed.is_power, feed.name.lower()))
    context = {
        "secret": secret,
        "token": secret or "YOUR_TOKEN",
        "address": address,
        "site": address.geturl().rstrip("/"),
        "local": address.hostname in ("127.0.0.1", "localhost", "::1"),
        "senders": [_row(feed, now_s) for feed in senders],
        "unused": _unused(household, senders, now_s),
        "complaint": trouble["complaint"] if trouble.get("at_s", 0) > now_s - DAY_S else "",
        "complaint_age": wording.duration(now_s - trouble.get("at_s", now_s)),
        **_mqtt(household, request.user),
    }
    return render(request, "live/connect.html", context)


def _row(feed: feeds.FeedState, now_s: int) -> dict[str, Any]:
    if feed.only_counts:
        reading = "Energy counter"
    elif feed.last_value is None:
        reading = "Unknown"
    else:
        reading = wording.power(feed.last_value) if feed.is_power else "Someone there" if feed.last_value else "Nobody"
    return {
        "pk": feed.appliance_id,
        "name": shown(feed.name),
        "is_power": feed.is_power,
        "reading": reading,
        "age": wording.duration(max(now_s - (feed.last_ms // 1000 or feed.heard_s), 0)),
        "silent": silence.is_silent(feed, now_s),
        "waits": feed.is_power and feed.role is None,
        "role": Role(feed.role).label if feed.role not in (None, Role.APPLIANCE) else "",
    }


def _unused(household: Household, senders: list[feeds.FeedState], now_s: int) -> list[tuple[str, list[str]]]:
    """The names for each reason, the rarest reason first."""
    used = {name for feed in senders for name in (feed.name, feed.counter if feed.only_counts else "")}
    names = defaultdict(list)
    for name, why in unused.recent(household, now_s).order_by("name").values_list("name", "why"):
        if name not in used:
            names[why].append(name)
    return sorted(names.items(), key=lambda reason: len(reason[1]))


@household_page(Level.ADMIN)
@require_POST
def mqtt_owner(request: HttpRequest, household: Household) -> HttpResponse:
    """Give this household the topics of a broker whose address names no owners, or take them from it."""
    if not request.user.is_superuser:
        raise PermissionDenied("Only a site admin can do this.")
    if request.POST.get("owner") == "this":
        BrokerState.change(owner=household, owner_settled=True)
    else:
        BrokerState.objects.filter(owner=household).update(owner=None)
    return redirect("connect", household.slug)


def _mqtt(household: Household, user: Any) -> dict[str, Any]:
    try:
        broker = Broker.at(settings.MQTT_URL)
    except Refusal:
        shared = Household.objects.filter(simulated=False).exclude(pk=household.pk).exists()
        return {"owners_setting": f"?{household.slug}={household.slug}" if shared else ""}
    owners, state = broker.owners_now(), BrokerState.current()
    context: dict[str, Any] = {"has_broker": True, "owners_named": bool(broker.owners)}
    if user.is_superuser and not broker.owners:
        context |= {"may_choose_owner": True, "owner": owners.get("")}
    if not (prefixes := [prefix for prefix, owner in owners.items() if owner == household]):
        return context
    own = [topics for topics in state.refused if broker.prefix_of(topics) in prefixes]
    return context | {
        "broker": f"{broker.host}:{broker.port}",
        "prefixes": [] if "" in prefixes else prefixes,
        "broker_trouble": state.trouble,
        "refused": own,
        "all_refused": any(set(broker.fallback_for(topics)) <= set(state.refused) for topics in own),
    }
