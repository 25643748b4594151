"""The address that links in emails and notifications start with. It never comes from a request's Host header."""

from django.conf import settings
from django.http import HttpRequest

from households.models import SiteAddress


def chosen_url() -> str | None:
    """The operator's `WATTWARD_URL`, or else the address that a site admin confirmed."""
    if settings.SITE_URL_IS_SET:
        return settings.SITE_URL
    return SiteAddress.objects.values_list("url", flat=True).first()


def site_url() -> str:
    """Until one is chosen, it is where the server listens."""
    return chosen_url() or settings.SITE_URL


def needs_confirming() -> bool:
    """Whether other machines can reach the site, while its links may work only on its own."""
    return bool(settings.OTHER_HOSTS) and not chosen_url()


def origin_of(request: HttpRequest) -> str:
    """Only ever offered to a site admin, to confirm or correct."""
    return request.build_absolute_uri("/").rstrip("/")
