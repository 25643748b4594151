"""Keeping the readings that are timed on arrival in order when the clock steps back.

Nothing tells whether the clock was wrong before the step or is wrong after it, so no stored reading is moved. A feed's
new ones follow its latest instead, a little closer together than they came, until the clock has caught up.
"""

import time

import numpy as np
from numpy.typing import NDArray

from energy.history.live.feeds import FeedState
from energy.series import store
from energy.series.models import Segment
from energy.series.spans import DAY_S

_PACE = 0.9  # of the time between two readings; so no run's length or counter's power is off by much over a tenth


def after_latest(feed: FeedState, at_ms: NDArray[np.int64]) -> NDArray[np.int64]:
    """Give the stamps for a feed's readings that arrived at these rising times."""
    now_s, latest_ms = time.time(), feed.latest_ms
    # Compared with the clock as it is now, since a request may only have been overtaken by a later one.
    ahead, catching_up = latest_ms > 1000 * now_s, latest_ms // 1000 > feed.heard_s
    if not (ahead or catching_up) or _is_far_ahead(feed, int(now_s)):
        return at_ms
    seconds = int(at_ms[0]) // 1000 - feed.heard_s
    if seconds < 0:  # the step lies between the two, so the time between them is unknown
        seconds = _counter_step_s(feed) if feed.only_counts else max(feed.cadence.working.timing.step_s, 1)
    since_ms = 1000 * seconds + at_ms - at_ms[0]
    return np.maximum(latest_ms + np.ceil(_PACE * since_ms).astype(np.int64) + np.arange(1, len(at_ms) + 1), at_ms)


def _counter_step_s(feed: FeedState) -> int:
    """Give no less than its last interval, as a shorter one would show that interval's energy as a peak."""
    means = Segment.objects.filter(channel_id=feed.pk).order_by("-last_ms").values_list("step_s", flat=True)
    return max(means.first() or 0, 60)


def _is_far_ahead(feed: FeedState, now_s: int) -> bool:
    """Whether its latest reading is from a stray date, with none in the day ahead that new ones could fall among."""
    if feed.latest_ms <= 1000 * (now_s + DAY_S):
        return False
    ahead = store.affecting([feed.pk], now_s, now_s + DAY_S)
    return not ahead.filter(first_ms__lt=1000 * (now_s + DAY_S), last_ms__gt=1000 * now_s).exists()
