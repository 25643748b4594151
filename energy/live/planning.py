"""When the watch looks at a feed next."""

import random

from energy.live.models import Feed

LAZY_S = 600
ONGOING_S = 15
_NEAR_S = 180


def next_look(due_s: int | None, now_s: int, *, ongoing: bool) -> int:
    """An alert that is overdue waits for readings, and the write that brings them looks at once."""
    look_s = now_s + (ONGOING_S if ongoing else LAZY_S)
    if due_s is None or due_s < now_s:
        return look_s
    # A far-off alert seldom comes true, so an early look moves it on. Chance keeps households out of step.
    return min(look_s, due_s if due_s - now_s <= _NEAR_S else due_s - random.randint(10, _NEAR_S // 2))


def look_by(channel_id: int, check_s: int) -> None:
    Feed.objects.filter(pk=channel_id, check_s__gt=check_s).update(check_s=check_s)
