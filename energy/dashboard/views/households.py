"""The site's front page: someone's only household, or a table of all of theirs."""

from datetime import datetime
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.db.models import Count, Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from energy.history.models import Day, Feed
from energy.history.periods import recorded
from energy.history.whole import whole
from energy.money.prices import Prices
from energy.money.waste import waste
from energy.series.spans import DAY_S
from households.access import households_of
from households.models import Appliance, Household
from households.roles import Role
from households.times import instant

_PAGE_SIZE = 20
_PERIOD_S = 30 * DAY_S
_WELL_COVERED = 0.9


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect("login")
    households = list(households_of(request.user))
    # The demo opens on the first of its households.
    has_a_choice = len(households) > 1 and not all(household.simulated for household in households)
    if households and not has_a_choice and "all" not in request.GET:
        return redirect(households[0])
    page = Paginator(households, _PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "dashboard/households.html", {"page": page, "rows": [_row(each) for each in page]})


def _row(household: Household) -> dict[str, Any]:
    """From the rollups as they are: catching up on live readings for each household would make the page slow."""
    row = household.alerts.open().aggregate(open_alerts=Count("pk"), urgent=Count("pk", filter=Q(urgent=True)))
    row |= {"household": household, "last_reading": _last_reading(household), "used_wh": None, "wasted_wh": None}
    if not (known := recorded(household)):
        return row
    start, end = max(known[0], known[1] - _PERIOD_S), known[1]
    appliances = list(Appliance.objects.filter(household=household))
    total = whole(appliances, np.array([start, end]))
    if not total.counted:
        return row
    use_known, coverage = not np.isnan(total.used_wh[0]), total.known_s[0] / (end - start)
    notes = [] if use_known else ["from the grid" if total.metered else "on plugs"]
    notes += [f"{coverage:.0%} coverage"] if coverage < _WELL_COVERED else []
    wasted_wh = sum(each.energy_wh for each in waste(Prices(household), start, end).values())
    return row | {
        "used_wh": float((total.used_wh if use_known else total.energy_wh)[0]),
        "used_note": ", ".join(notes),
        # A meter alone shows only some waste, so finding none there is not a zero.
        "wasted_wh": wasted_wh if wasted_wh or any(each.role == Role.APPLIANCE for each in appliances) else None,
    }


def _last_reading(household: Household) -> datetime | None:
    """A live sender's is its last report, and not the end of the time for which that value holds."""
    feeds = Feed.objects.filter(channel__household=household, channel__appliance__isnull=False)
    uploaded = Day.objects.filter(appliance__in=Appliance.objects.filter(household=household, feed=None))
    live_s = feeds.aggregate(last=Max("last_ms", default=0))["last"] // 1000
    last_s = max(live_s, uploaded.aggregate(end=Max("end_s", default=1))["end"] - 1)
    return instant(last_s, household.zone) if last_s else None
