"""When a feed is next checked for alerts."""

import random
from collections.abc import Sequence

from django.db.models import QuerySet, Value
from django.db.models.functions import Least

from energy.history.models import Feed
from energy.series import store

IDLE_CHECK_S = 600
_ONGOING_CHECK_S = 60
_BEFORE_LAPSE_S = 10
_NEARLY_DUE_S = 180


def next_check(due_s: int | None, open_until_s: int | None, now_s: int) -> int:
    """When to check next, given when an alert could fall due and when an ongoing one would lapse."""
    check_s = now_s + IDLE_CHECK_S
    if open_until_s is not None:
        # Just before an alert lapses, in case its condition has returned: it must not close and open again.
        lapse_s = (
            open_until_s - _BEFORE_LAPSE_S
            if open_until_s - _BEFORE_LAPSE_S > now_s
            else max(open_until_s - 2, now_s + 2)
        )
        check_s = min(now_s + _ONGOING_CHECK_S, lapse_s)
    if due_s is None or due_s < now_s:
        return check_s  # an overdue alert waits for readings, and the write that brings them checks at once
    # A far-off alert seldom comes true, so an early check postpones it. Jitter spreads the load.
    return min(check_s, due_s if due_s - now_s <= _NEARLY_DUE_S else due_s - random.randint(10, _NEARLY_DUE_S // 2))


def feeds_of(channel_ids: Sequence[int]) -> QuerySet[Feed]:
    """These channels' feeds, and those of the channels that were merged into them."""
    return Feed.objects.filter(pk__in=store.with_merged(channel_ids))


def check_by(channel_id: int, check_s: int) -> None:
    """Bring the next check forward to this time, unless it is sooner already."""
    feeds_of([channel_id]).filter(check_s__gt=check_s).update(check_s=check_s)


def expect(appliance_id: int, due_s: int | None, open_until_s: int | None, now_s: int) -> None:
    """Record a refresh's forecast, and bring the next check forward to meet it."""
    check_s = next_check(due_s, open_until_s, now_s)
    feeds_of([appliance_id]).update(due_s=due_s, check_s=Least("check_s", Value(check_s)))
