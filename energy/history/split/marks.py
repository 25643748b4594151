"""Noting that a household's estimates are out of date."""

import time

from django.db.models import Q

from energy.history.models import SplitState

# A live meter's rollups are at most ten minutes old, so its estimates stay within a quarter of an hour.
LIVE_WAIT_S = 120


def mark_split(household_id: int, wait_s: int = 0) -> None:
    """Call it in the transaction that makes the change. A worker takes it up after `wait_s`."""
    due_s = int(time.time()) + wait_s
    SplitState.objects.filter(Q(due_s=None) | Q(due_s__gt=due_s), pk=household_id).update(due_s=due_s)
