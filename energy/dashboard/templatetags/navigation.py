"""What base.html needs to know about the visitor and the page."""

from typing import Any

from django import template
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from households.access import households_of
from households.models import Household
from households.site_address import needs_confirming, origin_of

register = template.Library()


@register.simple_tag
def households(user: Any) -> QuerySet[Household]:
    return households_of(user)


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, text: str) -> str:
    """A link to one of the household's pages, marked as current on that page and those below it."""
    request = context["request"]
    url = reverse(name, args=[request.household.slug])
    here = reverse(request.resolver_match.view_name, kwargs=request.resolver_match.kwargs)
    current = here == url or (name != "overview" and here.startswith(url))
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", text)


@register.inclusion_tag("households/address_prompt.html", takes_context=True)
def address_prompt(context: template.Context) -> dict[str, Any]:
    """Asks a site admin for the site's address, on every page until it is confirmed."""
    request = context["request"]
    asks = getattr(request.resolver_match, "url_name", "") != "site-address" and needs_confirming()
    return {"request": request, "offered": origin_of(request) if asks else None}
