"""Telling the site's admins that the disk is filling. It writes nothing, so it works on a full one too."""

import logging
import time
import uuid

from django.conf import settings
from django.contrib.auth.models import User

from energy.notifications.media import media
from energy.notifications.message import Message
from energy.notifications.models import Subscription
from energy.series.spans import DAY_S
from energy.site import disk
from households.refusal import Refusal
from households.site_address import site_url

log = logging.getLogger(__name__)

_warned_at: dict[str, float] = {}  # by headline, on the monotonic clock


def warn() -> None:
    """Once a day while room is low, and once more when there is none."""
    room = disk.room()
    if not room.is_low or time.monotonic() < _warned_at.get(room.headline, -DAY_S) + DAY_S:
        return
    subscriptions, url = _ways_to_reach_admins(), f"{site_url()}/jobs/"
    _warned_at[room.headline] = time.monotonic()
    log.warning("%s. %s", room.headline, room.advice)
    message = Message(uuid.uuid4().hex, "disk", "", room.headline, room.advice, url)
    for subscription in subscriptions:
        try:
            media()[subscription.medium].send(subscription, message)
        except Refusal as refusal:
            log.warning("User %s could not be warned of the disk: %s", subscription.user_id, refusal)


def _ways_to_reach_admins() -> list[Subscription]:
    """Their email, and each other place where they get a household's alerts."""
    admins = User.objects.filter(is_superuser=True, is_active=True)
    own = Subscription.objects.filter(user__in=admins).exclude(medium="email").select_related("user", "household")
    others = {(each.medium, each.address): each for each in own}
    emails = [Subscription(user=admin, medium="email") for admin in admins if admin.email and settings.EMAIL_CONFIGURED]
    return [*emails, *others.values()]
