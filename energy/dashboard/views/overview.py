"""Open alerts, then where the energy went."""

from datetime import timedelta
from typing import Any

from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from energy.alerts.models import Alert
from energy.dashboard.calendar import PRESETS, last_days
from energy.dashboard.forms import PeriodForm, cleaned
from energy.dashboard.liveness import changing
from energy.dashboard.usage import usage
from energy.history.periods import recorded
from energy.history.refresh import catch_up
from households.access import household_page
from households.models import Household, Sensor
from households.refusal import Refusal
from households.times import midnight

_ALERTS_SHOWN = 5
_BAR_FORMATS = {"hour": "j M, H:i", "day": "D j M", "month": "M Y", "year": "Y"}
_LABEL_FORMATS = _BAR_FORMATS | {"hour": "H:i", "day": "j M"}


@household_page()
def overview(request: HttpRequest, household: Household) -> HttpResponse:
    catch_up(household)
    waiting = Alert.objects.filter(household=household).open()
    ongoing_first = Case(When(live_until_s__gt=timezone.now().timestamp(), then=0), default=1)
    ranked = waiting.order_by("-urgent", ongoing_first, "-start_s").select_related("channel", "household")
    known = recorded(household)
    sources_of_presence = Sensor.objects.filter(household=household), household.aways, household.usual_absences
    context: dict[str, Any] = {
        "alerts": ranked[:_ALERTS_SHOWN],
        "open_count": waiting.count(),
        "known": known,
        "live": changing(household) or not known,
        "has_presence": any(source.exists() for source in sources_of_presence),
    }
    if known:
        preset, start, end = _chosen(cleaned(PeriodForm(request.GET)), known, household)
        context |= {"presets": PRESETS, "preset": preset, "start": start, "end": end}
        used = usage(household, start, end)
        context |= {"usage": used, "bar_format": _BAR_FORMATS[used.unit], "label_every": -(-len(used.bars) // 8)}
        context["label_format"] = _LABEL_FORMATS[used.unit]
    return render(request, "dashboard/overview.html", context)


def _chosen(given: dict[str, Any], known: tuple[int, int], household: Household) -> tuple[str, int, int]:
    if not (given["first"] or given["last"]):
        preset = given["period"] or "month"
        return preset, *last_days(known, PRESETS[preset], household.zone)
    start = midnight(given["first"], household.zone) if given["first"] else known[0]
    end = midnight(given["last"] + timedelta(1), household.zone) if given["last"] else known[1]
    if start >= end:
        raise Refusal("The last day must not be before the first.")
    return "", start, end
