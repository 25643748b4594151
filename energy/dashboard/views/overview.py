"""The present and the open alerts, then where the energy went."""

from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Case, F, Max, Min, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from energy.alerts.models import Alert
from energy.dashboard.calendar import PRESETS, latest, month_of
from energy.dashboard.doubts import doubts
from energy.dashboard.forms import PeriodForm, cleaned
from energy.dashboard.liveness import changing, labelling
from energy.dashboard.usage import usage
from energy.history.periods import recorded
from energy.history.refresh import catch_up
from energy.history.watching import watched
from energy.reports.now.present import lately_running, now
from energy.series.models import Segment
from energy.series.spans import DAY_S
from households.access import household_page
from households.models import Appliance, Household, Sensor
from households.refused_forms import warn_of_backwards_dates
from households.times import instant, midnight

_ALERTS_SHOWN = 5
_POLL_S, _TOTALS_EVERY_S = 5, 60
_ONE_BATCH = timedelta(seconds=10)
_UPLOAD_SHOWN_FOR = timedelta(hours=1)
_BAR_FORMATS = {"hour": "j M, H:i", "day": "D j M", "month": "M Y", "year": "Y"}
_LABEL_FORMATS = _BAR_FORMATS | {"hour": "H:i", "day": "j M"}


@household_page()
def overview(request: HttpRequest, household: Household) -> HttpResponse:
    if request.headers.get("Live-Region") == "latest":
        return render(request, "dashboard/latest.html", _latest(household))
    catch_up(household)
    known = recorded(household)
    appliances = list(Appliance.objects.filter(household=household))
    rooms = {each.room_id for each in appliances if each.room_id}
    sensed = any(each.whole_home or each.room_id in rooms for each in Sensor.objects.filter(household=household))
    context = _latest(household) | {
        "known": known,
        "waiting": [each for each in appliances if each.role is None],
        "every_s": _POLL_S if not known or labelling(household) else _TOTALS_EVERY_S if changing(household) else None,
        "has_presence": sensed or household.aways.exists() or household.usual_absences.exists(),
    }
    if known:
        preset, start, end = _chosen(request, known, household)
        context |= {"presets": PRESETS, "preset": preset, "start": start, "end": end}
        context |= _months_beside(start, end, known, household.zone)
        context["doubts"] = [doubt for doubt in doubts(appliances, start, end) if doubt.totals]
        context["watch"] = watched(household, start, end)
        used = usage(household, start, end)
        context |= {"usage": used, "bar_format": _BAR_FORMATS[used.unit], "label_every": -(-len(used.bars) // 8)}
        context["label_format"] = _LABEL_FORMATS[used.unit]
    return render(request, "dashboard/overview.html", context)


def _latest(household: Household) -> dict[str, Any]:
    """The part that an open page asks for every few seconds. It writes nothing."""
    waiting = Alert.objects.filter(household=household).open()
    ongoing_first = Case(When(live_until_s__gt=timezone.now().timestamp(), then=0), default=1)
    ranked = waiting.order_by("-urgent", ongoing_first, "-start_s").for_wording()
    present = now(household) if changing(household) else None
    return {
        "alerts": ranked[:_ALERTS_SHOWN],
        "open_count": waiting.count(),
        "now": present,
        "lately": present and lately_running(present),
    }


def _chosen(request: HttpRequest, known: tuple[int, int], household: Household) -> tuple[str, int, int]:
    given = cleaned(PeriodForm(request.GET))
    if given["first"] or given["last"]:
        start = midnight(given["first"], household.zone) if given["first"] else known[0]
        end = midnight(given["last"] + timedelta(1), household.zone) if given["last"] else known[1]
        if start < end:
            return "", start, end
        if not (given["first"] and given["last"]):  # One day, beyond the readings.
            return ("", start, start + DAY_S) if given["first"] else ("", end - DAY_S, end)
        warn_of_backwards_dates(request)
    if not given["period"] and (uploaded := _latest_upload(household, known)):
        return "all" if uploaded == known else "", *uploaded
    preset = given["period"] or "month"
    return preset, *latest(preset, known, household.zone)


def _latest_upload(household: Household, known: tuple[int, int]) -> tuple[int, int] | None:
    """The period of the files that were imported last, unless live readings have been coming since."""
    files = household.sources.filter(live=False)
    newest = files.first()
    if not newest or (changing(household) and timezone.now() - newest.created_at > _UPLOAD_SHOWN_FOR):
        return None
    together = files.filter(created_at__gt=newest.created_at - _ONE_BATCH)
    segments = Segment.objects.filter(source__in=together, channel__appliance__isnull=False)
    found = segments.aggregate(start=Min("first_ms") / 1000, end=Max(F("last_ms") / 1000 + F("tail_s")))
    if found["start"] is None or max(found["start"], known[0]) >= min(found["end"], known[1]):
        return None
    # The page names only days, and live readings carry on where a hub's history ends.
    end = midnight(instant(found["end"] - 1, household.zone).date() + timedelta(1), household.zone)
    return max(found["start"], known[0]), min(end, known[1])


def _months_beside(start: int, end: int, known: tuple[int, int], zone: ZoneInfo) -> dict[str, tuple[date, date]]:
    """The months before and after a period that lies within one, if they have readings."""
    first, last = month_of(instant(start, zone).date())
    if instant(end - 1, zone).date() > last:
        return {}
    before, after = month_of(first - timedelta(1)), month_of(last + timedelta(1))
    beside = {"month_before": before} if known[0] < midnight(first, zone) else {}
    return beside | ({"month_after": after} if known[1] > midnight(after[0], zone) else {})
