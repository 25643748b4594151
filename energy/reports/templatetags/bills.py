"""What the Bills page needs beyond the report's own figures."""

from typing import Any

from django import template
from django.utils import dateformat, timezone
from django.utils.http import urlencode

from energy.reports import text
from energy.reports.difference.explaining import NOT_A_CHANGE
from households.times import instant

register = template.Library()

register.filter("signed_amount", text.signed_amount)
register.filter("signed_energy", text.signed_energy)


@register.filter
def days(period: dict[str, Any]) -> str:
    """The dates of anything with `from` and `to`."""
    first, last = text.days_of(period)
    if first.date() == last.date():
        return dateformat.format(last, "j F Y")
    pattern = "j F Y" if first.year != last.year else "j F" if first.month != last.month else "j"
    return f"{dateformat.format(first, pattern)} to {dateformat.format(last, 'j F Y')}"


@register.simple_tag
def period_query(start: int, end: int) -> str:
    """For a period of whole days."""
    zone = timezone.get_current_timezone()
    return "?" + urlencode({"from": f"{instant(start, zone):%Y-%m-%d}", "to": f"{instant(end, zone):%Y-%m-%d}"})


@register.filter
def minus(cost: float) -> float:
    return -cost


@register.inclusion_tag("reports/difference.html")
def difference_table(difference: dict[str, Any], currency: str | None) -> dict[str, Any]:
    """The parts with a bar each, and the change in use that went most in the direction of the whole."""
    key = "energy_wh" if difference["cost"] is None else "cost"
    greatest = max((abs(part[key]) for part in difference["parts"]), default=0) or 1
    parts = [
        part | {"size": part[key], "width": 50 * abs(part[key]) / greatest, "real": part["kind"] not in NOT_A_CHANGE}
        for part in difference["parts"]
    ]
    return {
        "difference": difference,
        "currency": currency,
        "priced": key == "cost",
        "parts": parts,
        "main": next((part for part in parts if part["size"] * difference[key] > 0), None),
        "gaps": any(not part["real"] for part in parts),
    }
