"""The Bills page, which prints as the household's report."""

from datetime import timedelta
from typing import Any

from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from energy.alerts.models import Alert
from energy.detection.outline import Label
from energy.history.models import Day
from energy.history.periods import period, recorded
from energy.history.refresh import catch_up
from energy.history.split.channels import shown_estimates
from energy.money.prices import Prices
from energy.money.totals import bill_period
from energy.money.waste import WASTEFUL
from energy.reports.charts import bills_chart, days_chart
from energy.reports.difference.explaining import LONGEST_DAYS
from energy.reports.forecast import forecast
from energy.reports.report import report, watched_so_far
from energy.series.spans import DAY_S
from households.access import household_page
from households.models import Appliance, Household
from households.refused_forms import warn_of_backwards_dates
from households.roles import Role
from households.times import instant, midnight, parse_second

_MOST_ALERTS_PRINTED = 200
_CATEGORIES = {
    Label.GOOD: "Normal",
    Label.SWITCH_ON: "Switched on",
    Label.SWITCH_OFF: "Switched off",
    Label.OVERLOAD: "Too much or too long",
    Label.VACANCY: "On with nobody there",
}


@household_page()
def bills(request: HttpRequest, household: Household) -> HttpResponse:
    """For the period asked for, or else the latest bill with a day of readings."""
    catch_up(household)
    if (known := recorded(household)) is None:
        return render(request, "reports/bills.html")
    prices, appliances = Prices(household), list(Appliance.objects.filter(household=household))
    start, end = _asked(request, household) or bill_period(prices, max(known[1] - DAY_S, known[0]))
    watch = watched_so_far(household, start, end)
    body, bill = report(household, (start, end), watch), bill_period(prices, start)
    is_bill = (max(start, known[0]), min(end, known[1])) == (max(bill[0], known[0]), min(bill[1], known[1]))
    alerts = Alert.objects.filter(household=household).during(start, end)
    ahead = body["forecast"] or forecast(appliances, prices, known[1])
    days = Day.objects.filter(appliance__in=appliances, day__range=(start // DAY_S, (end - 1) // DAY_S))
    step_s = days.filter(appliance__role__in=(Role.GRID, Role.HOME)).aggregate(step=Max("step_s"))["step"] or 0
    wasteful = list(alerts.filter(kind__in=WASTEFUL, normal=False).values_list("start_s", "end_s"))
    shown = [*appliances, *shown_estimates(household)]
    context = {
        "report": body,
        "currency": body["currency"],
        "start": start,
        "last": end - 1,
        "is_bill": is_bill,
        "read_until": known[1] - 1,
        "too_long": end - start > LONGEST_DAYS * DAY_S,
        "earlier": bill_period(prices, min(bill[0], known[1]) - 1) if bill[0] > known[0] else None,
        "later": bill_period(prices, max(bill[1], known[0])) if bill[1] < known[1] else None,
        "bills": bills_chart(appliances, prices, (start, end), known, ahead),
        "days": days_chart(appliances, prices, start, end, wasteful) if step_s <= 2 * DAY_S else None,
        "spread": step_s > 2 * DAY_S,
        "coarse": step_s > 3600,
        "tariffs": prices.in_force(start, min(end, max(known[1], start + 1))),
        "channels": _channels(body, shown, (end - start) / max(min(end, known[1]) - max(start, known[0]), 1)),
        "plugs": [
            row | {"categories": [(name, row["seconds"][label.key]) for label, name in _CATEGORIES.items()]}
            for row in body["appliances"]
            if row["role"] == Role.APPLIANCE and row["coverage"] and not row["estimated"]
        ],
        "categories": list(_CATEGORIES.values()),
        "alerts": _alerts(body),
        "watch": watch,
    }
    return render(request, "reports/bills.html", context)


def _asked(request: HttpRequest, household: Household) -> tuple[int, int] | None:
    """`from` and `to` are as in the API. The page's own form gives the `last` day in place of `to`."""
    start, end = request.GET.get("from"), request.GET.get("to")
    if last := request.GET.get("last"):
        day = instant(parse_second(last, household.zone), household.zone).date() + timedelta(1)
        end = instant(midnight(day, household.zone)).isoformat()
    if start and end and parse_second(start, household.zone) >= parse_second(end, household.zone):
        warn_of_backwards_dates(request)
        return None
    return period(household, start, end) if start or end else None


def _channels(body: dict[str, Any], appliances: list[Appliance], stretch: float) -> list[dict[str, Any]]:
    """The report's rows, greatest first, with those that are not counted last.

    `stretch` turns a share of the period into one of the part that the sum is for.
    """
    by_id = {each.pk: each for each in appliances}
    rows = [
        row | {"channel": by_id[row["id"]], "coverage": row["coverage"] * stretch}
        for row in body["appliances"]
        if row["id"] in by_id
    ]
    return sorted(rows, key=lambda row: (not (row["channel"].counts or row["estimated"]), -(row["energy_wh"] or 0)))


def _alerts(body: dict[str, Any]) -> list[dict[str, Any]]:
    entries = body["alerts"][-_MOST_ALERTS_PRINTED:]
    rows = Alert.objects.in_bulk([entry["id"] for entry in entries])
    return [entry | {"row": rows[entry["id"]]} for entry in entries if entry["id"] in rows]
