"""Which episodes were seen live, and so may be announced and acted on."""

import time
from collections.abc import Sequence

from energy.detection.episodes import Episode
from energy.series import store
from energy.series.spans import DAY_S, Spans
from energy.series.tracing import trace_of


def witnessed(live: Spans, channel_ids: Sequence[int], found: Sequence[Episode]) -> Spans:
    """Take from the reach of these channels' live readings the episodes that only a file or a hub's history shows."""
    since_s = time.time() - DAY_S  # nothing older is announced
    recent = [(each.start, each.end) for each in found if each.end > since_s and len(live)]
    return live - Spans.of((end - 1, end) for start, end in recent if _is_in_a_filled_gap(channel_ids, start, end))


def _is_in_a_filled_gap(channel_ids: Sequence[int], start: int, end: int) -> bool:
    start = max(start, end - DAY_S)
    sources = set(store.affecting(channel_ids, start, end).values_list("channel", "source", "source__live"))
    if all(is_live for _, _, is_live in sources):
        return False
    parts = (store.readings(pk, start, end).get(source) for pk, source, is_live in sources if is_live)
    return not any(trace_of([each], start, end).known.any() for each in parts if each)
