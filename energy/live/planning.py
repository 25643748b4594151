"""When the watch looks at a feed next."""

import random

from energy.live.models import Feed

LAZY_S = 600
_ONGOING_S = 60
_NOTICE_S = 10
_NEAR_S = 180


def next_look(due_s: int | None, open_until_s: int | None, now_s: int) -> int:
    """An alert that is overdue waits for readings, and the write that brings them looks at once."""
    look_s = now_s + LAZY_S
    if open_until_s is not None:
        # Just before an alert lapses, in case its condition has returned: it must not close and open again.
        lapse_s = open_until_s - _NOTICE_S if open_until_s - _NOTICE_S > now_s else max(open_until_s - 2, now_s + 2)
        look_s = min(now_s + _ONGOING_S, lapse_s)
    if due_s is None or due_s < now_s:
        return look_s
    # A far-off alert seldom comes true, so an early look moves it on. Chance keeps households out of step.
    return min(look_s, due_s if due_s - now_s <= _NEAR_S else due_s - random.randint(10, _NEAR_S // 2))


def look_by(channel_id: int, check_s: int) -> None:
    Feed.objects.filter(pk=channel_id, check_s__gt=check_s).update(check_s=check_s)
