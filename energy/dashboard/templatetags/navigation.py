"""What base.html needs to know about the visitor and the page."""

from typing import Any

from django import template
from django.db.models import QuerySet

from energy.dashboard.navigation import DAILY, Entry, is_in_settings, section_of
from households.access import households_of
from households.models import Household
from households.site_address import needs_confirming, origin_of

register = template.Library()


@register.simple_tag
def households(user: Any) -> QuerySet[Household]:
    return households_of(user)


@register.simple_tag(takes_context=True)
def sidebar(context: template.Context) -> list[tuple[Entry, bool]]:
    """Each entry, and whether the present page lies under it."""
    section = section_of(context["request"])
    return [(entry, entry.route == section) for entry in (*DAILY, Entry("settings", "Settings"))]


register.filter(is_in_settings)


@register.inclusion_tag("households/address_prompt.html", takes_context=True)
def address_prompt(context: template.Context) -> dict[str, Any]:
    """Asks a site admin for the site's address, on every page until it is confirmed."""
    request = context["request"]
    asks = getattr(request.resolver_match, "url_name", "") != "site-address" and needs_confirming()
    return {"request": request, "offered": origin_of(request) if asks else None}
