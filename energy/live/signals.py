"""Whoever asks for a refresh, doubtful timings are settled before it, and the watch learns when to look again."""

import time
from typing import Any

from django.db.models import Value
from django.db.models.functions import Least
from django.dispatch import receiver

from energy.history.staleness import catching_up, refreshed
from energy.live.models import Feed
from energy.live.planning import next_look
from energy.live.settling import settle_doubtful


@receiver(catching_up)
def _retime(household_id: int, **kwargs: Any) -> None:
    settle_doubtful(household_id)


@receiver(refreshed)
def _plan(appliance_id: int, due_s: int | None, open_until_s: int | None, **kwargs: Any) -> None:
    check_s = next_look(due_s, open_until_s, int(time.time()))
    Feed.objects.filter(pk=appliance_id).update(due_s=due_s, check_s=Least("check_s", Value(check_s)))
