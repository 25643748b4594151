"""The one access rule. Every household page and REST route passes through `enter`."""

from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.views.decorators.cache import never_cache

from households.models import Household, Membership, Token
from households.names import readable_names
from households.refusal import Refusal
from households.refused_forms import send_back, with_what_was_typed

View = Callable[..., HttpResponseBase]


class Level(IntEnum):
    INGEST = 0
    READ = 1
    RESIDENT = 2
    ADMIN = 3


LOOK_ONLY = "The demo is only to look at. Do this in your own household."
_LEVEL_OF_SCOPE = {"ingest": Level.INGEST, "read": Level.READ, "write": Level.ADMIN}


def households_of(user: Any) -> QuerySet[Household]:
    """A site admin sees them all, those made on the command line among them. Visitors' demos are left out."""
    real = Household.without_demos()
    return real if user.is_superuser else real.filter(memberships__user=user)


def enter(visitor: Any, slug: str, needed: Level) -> tuple[Household, Level]:
    """The household and the level in it of a user or a token. A stranger cannot tell that it exists."""
    if isinstance(visitor, Token):
        household = visitor.household if visitor.household.slug == slug else None
        level = _LEVEL_OF_SCOPE[visitor.scope]
    elif slug == Household.demo_slug(visitor):
        household, level = Household.objects.filter(slug=slug).first(), Level.RESIDENT
    else:
        household = households_of(visitor).filter(slug=slug).first() if slug.isprintable() else None
        admins = Membership.objects.filter(household=household, user=visitor, role=Membership.Role.ADMIN)
        level = Level.ADMIN if visitor.is_superuser or admins.exists() else Level.RESIDENT
    if household is None:
        raise Http404
    if level < needed:
        raise PermissionDenied("A read token cannot write." if level == Level.READ else "Only an admin can do this.")
    return household, level


def household_page(needed: Level = Level.RESIDENT) -> Callable[[View], View]:
    """The view gets the household in place of the slug, and runs in its zone, with names as people write them.

    Templates find `request.household` and `request.is_admin`. A `Refusal` becomes a message on the page before,
    whose form keeps what was typed.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            household, level = enter(request.user, slug, needed)
            vars(request).update(household=household, is_admin=level == Level.ADMIN)
            with timezone.override(household.zone), readable_names():
                try:
                    # Only its alerts can be acted on, so that nothing real gets into a demo.
                    if household.is_demo and request.method == "POST" and "/alerts/" not in request.path:
                        raise Refusal(LOOK_ONLY)
                    return with_what_was_typed(request, view(request, household, **kwargs))
                except Refusal as refusal:
                    return send_back(request, refusal)

        return never_cache(login_required(guarded))

    return decorate
