"""Removing what has served its purpose. Readings are never among it."""

import time
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Max
from django.utils import timezone

from energy.operations.backups import drafts
from energy.operations.models import SentForm, Tally
from households.models import Invitation, Job

JOBS_KEPT_FOR = timedelta(days=30)
_LEFTOVER_AFTER_S = 86_400
_JOBS_AT_ONCE = 5000


def prune() -> None:
    drafts.clear()
    now = timezone.now()
    # A household's latest job of a kind may hold a result that a page still shows.
    latest = Job.objects.order_by().values("household", "kind").annotate(last=Max("pk")).values("last")
    old = Job.objects.filter(finished_at__lt=now - JOBS_KEPT_FOR).exclude(pk__in=latest)
    Job.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:_JOBS_AT_ONCE])).only("pk").delete()
    SessionStore.clear_expired()
    Invitation.objects.filter(expires_at__lt=now).delete()
    SentForm.objects.filter(sent_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
    Tally.objects.filter(until_s__lt=now.timestamp()).delete()
    for path in (*settings.FILE_UPLOAD_TEMP_DIR.iterdir(), *settings.PULSE_DIR.glob("*@*")):
        if path.is_file() and path.stat().st_mtime < time.time() - _LEFTOVER_AFTER_S:
            path.unlink(missing_ok=True)
