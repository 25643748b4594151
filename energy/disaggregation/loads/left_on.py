"""When a load that a resident has named as something hot was left on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from energy.series.spans import Spans

LONGEST_REST_S = 1200
VACANCY_S = 1800  # three times what a plug is allowed, as one burst could be another load's

_LEAST_EARLIER_RUNS = 3
_MARGIN = 1.5


class LeftOn(NamedTuple):
    start: int
    end: int
    due: int
    limit_s: int | None  # its longest usual run; None if it is the empty home that makes this an alert


def left_on(on: Spans, empty: Spans, least_limit_s: float, most_limit_s: float) -> Iterator[LeftOn]:
    """At most one for each run, which is judged only by the runs before it."""
    runs = on.bridged(LONGEST_REST_S)
    for place in np.flatnonzero(runs.lengths_s > VACANCY_S):
        start, end, limit_s = int(runs.start[place]), int(runs.end[place]), most_limit_s
        if place >= _LEAST_EARLIER_RUNS:
            usual_s = np.percentile(runs.lengths_s[:place], 95, method="lower")
            limit_s = min(max(_MARGIN * usual_s, least_limit_s), most_limit_s)
        found = [LeftOn(start + int(limit_s), end, start + int(limit_s), int(limit_s))] if end - start > limit_s else []
        alone = empty & Spans.of([(start, end)])
        for left, back in alone[alone.lengths_s > VACANCY_S]:
            found.append(LeftOn(left, back, left + VACANCY_S, None))
        if found:
            yield min(found, key=lambda each: each.due)
