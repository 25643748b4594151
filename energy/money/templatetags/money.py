"""Costs in templates. Each tag and filter gives an empty string where there is no price.

{% alert_cost alert %}                          one alert
{% yearly_cost alert %}                         a year of a drift
{{ cost|amount:currency }}                      a figure from `Prices` or the report
{{ price|unit_price:currency }}                 the price of a kWh or a day
"""

from decimal import Decimal

from django import template
from django.template import Context

from energy.alerts.models import Alert
from energy.money import currency as written
from energy.money import prices

register = template.Library()


def _prices(context: Context) -> prices.Prices:
    request = context["request"]
    if not hasattr(request, "prices"):
        request.prices = prices.Prices(request.household)
    return request.prices


@register.filter
def amount(cost: float | str | None, currency: str | None) -> str:
    return prices.amount(cost, currency) if currency and isinstance(cost, int | float) else ""


@register.filter
def difference(more: float, currency: str) -> str:
    return f"{amount(abs(more), currency)} {'more' if more > 0 else 'less'}" if more else "The same"


@register.filter
def unit_price(price: Decimal | float, currency: str) -> str:
    return written.unit_price(float(price), currency)


@register.simple_tag(takes_context=True)
def alert_cost(context: Context, alert: Alert) -> str:
    return amount(_prices(context).of_alerts([alert])[0], _prices(context).currency)


@register.simple_tag(takes_context=True)
def yearly_cost(context: Context, alert: Alert) -> str:
    return amount(_prices(context).of_a_year(alert), _prices(context).currency)


@register.filter
def change(share: float) -> str:
    """Followed by what it is compared with."""
    return (
        "The same energy as"
        if abs(share) < 0.005
        else f"{abs(share):.0%} {'more' if share > 0 else 'less'} energy than"
    )
