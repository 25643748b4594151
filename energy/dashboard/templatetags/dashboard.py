"""Quantities and instants in a resident's words. A missing value is a dash, never a zero."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django import template
from django.utils import dateformat, timezone

from energy.alerts import wording
from energy.alerts.models import Alert
from energy.history.meter.absences import unanswered
from households.names import shown
from households.times import instant

register = template.Library()

UNKNOWN = "–"


def _or_unknown(words: Callable[[float], str]) -> Callable[[float | None], str]:
    return lambda value: UNKNOWN if value is None or value == "" or value != value else words(value)


def _percent(share: float) -> str:
    """Rounding never turns nearly all into all, or a little into none."""
    return "<1%" if 0 < share < 0.005 else "99%" if 0.99 < share < 0.9995 else f"{share:.0%}"


def _local(second: float) -> datetime:
    return instant(second, timezone.get_current_timezone())


register.filter("energy", _or_unknown(wording.energy))
register.filter("power", _or_unknown(wording.power))
register.filter("duration", _or_unknown(wording.duration))
register.filter("percent", _or_unknown(_percent))
register.filter(shown)
register.filter("headline", wording.headline)
register.filter("reason", wording.reason)


@register.filter
def when(second: float | None, pattern: str = "j M Y, H:i") -> str:
    """Seconds since 1970 on the household's clock. The pattern is that of Django's `date` filter."""
    return UNKNOWN if second is None or second == "" else dateformat.format(_local(second), pattern)


@register.filter
def ago(moment: datetime) -> str:
    """How long ago if that is within a day, and otherwise the date on its own clock."""
    age_s = (timezone.now() - moment).total_seconds()
    if age_s >= 86_400 or age_s < -120:
        return dateformat.format(moment, "j M Y, H:i")
    return "Just now" if age_s < 120 else f"{wording.duration(age_s)} ago"


@register.filter
def snoozed(alert: Alert) -> bool:
    return alert.snoozed_until is not None and alert.snoozed_until > timezone.now()


@register.simple_tag
def percent_of(part: float | None, whole: float | None) -> str:
    """As a CSS length."""
    return f"{min(part / whole, 1):.2%}" if part and whole else "0"


@register.inclusion_tag("presence/were_you_away.html", takes_context=True)
def were_you_away(context: template.Context, most: int = 50) -> dict[str, Any]:
    request = context["request"]
    questions = unanswered(request.household)
    return {"request": request, "questions": questions[:most], "more": len(questions[most:])}
