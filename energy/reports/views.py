"""The report as pages: one about money, and the whole of it for printing."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from energy.history.periods import period, recorded
from energy.history.refresh import catch_up
from energy.money.prices import Prices
from energy.money.totals import bill_period
from energy.reports.report import report
from households.access import household_page
from households.models import Household
from households.times import instant

_MOST_ALERTS_PRINTED = 200


@household_page()
def costs(request: HttpRequest, household: Household) -> HttpResponse:
    return render(request, "reports/costs.html", _context(request, household))


@household_page()
def printable(request: HttpRequest, household: Household) -> HttpResponse:
    return render(request, "reports/report.html", _context(request, household))


def _context(request: HttpRequest, household: Household) -> dict[str, Any]:
    """For the period asked for, or else the latest bill with readings."""
    catch_up(household)
    if (known := recorded(household)) is None:
        return {}
    prices = Prices(household)
    asked = request.GET.get("from"), request.GET.get("to")
    start, end = (period(household, *asked) if any(asked) else None) or (bill_period(prices, known[1] - 1)[0], known[1])
    body = report(household, (start, end))
    body["appliances"].sort(key=lambda row: -(row["energy_wh"] or 0))
    alerts = [
        each | {"start": datetime.fromisoformat(each["start"])} for each in body["alerts"][-_MOST_ALERTS_PRINTED:]
    ]

    def bill_at(second: int) -> list[str] | None:
        first, last = bill_period(prices, second)
        shown = max(first, known[0]), min(last, known[1])
        return [instant(bound, household.zone).isoformat() for bound in shown] if shown[0] < shown[1] else None

    this_bill = bill_period(prices, start)
    return {
        "report": body,
        "alerts": alerts,
        "first_day": instant(start, household.zone),
        "last_day": instant(end - 1, household.zone),
        "earlier": bill_at(this_bill[0] - 1),
        "later": bill_at(this_bill[1]),
    }
