"""Whoever asks for a refresh, doubtful timings are settled before it, and the watch learns when to look again."""

import random
import time
from typing import Any

from django.db.models import Value
from django.db.models.functions import Least
from django.dispatch import receiver

from energy.history.staleness import catching_up, refreshed
from energy.live.models import Feed
from energy.live.settling import settle_doubtful

ONGOING_S = 15
NEAR_S = 180


@receiver(catching_up)
def _retime(household_id: int, **kwargs: Any) -> None:
    settle_doubtful(household_id)


@receiver(refreshed)
def _plan(appliance_id: int, due_s: int | None, ongoing: bool, **kwargs: Any) -> None:
    now_s = int(time.time())
    checks = [now_s + ONGOING_S] if ongoing else []
    if due_s is not None and due_s >= now_s:
        # A far-off alert seldom comes true, so an early look moves it on. Chance keeps households out of step.
        checks.append(due_s if due_s - now_s <= NEAR_S else due_s - random.randint(10, NEAR_S // 2))
    sooner = {"check_s": Least("check_s", Value(min(checks)))} if checks else {}
    Feed.objects.filter(pk=appliance_id).update(due_s=due_s, **sooner)
