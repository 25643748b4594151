"""Power against time, a point a second or a minute, in the five categories."""

from typing import Any

import numpy as np

from energy.dashboard.plots.marks import KEYS, MINOR, marks_of
from energy.dashboard.plots.values import listed
from energy.detection.outline import UNLABELLED, Label
from energy.history.cnn_labels import compare
from energy.series import store
from energy.series.spans import DAY_S
from households.models import Appliance

LONGEST_S = {1: DAY_S, 60: 7 * DAY_S}
_COLUMNS, _ROWS = 240, 40
# A minute takes the first of these that any of its seconds has: the order of the rules.
_PRECEDENCE = (Label.SWITCH_ON, Label.SWITCH_OFF, Label.OVERLOAD, Label.VACANCY, MINOR, Label.GOOD)


def scatter(appliance: Appliance, start: int, end: int, step_s: int, *, cnn: bool) -> dict[str, Any]:
    """Of the end of a period that is too long. Points that would hide each other are sent once."""
    end = -(-end // step_s) * step_s
    start = max(start // step_s * step_s, end - LONGEST_S[step_s])
    watts = store.trace(appliance.pk, start, end).seconds().reshape(-1, step_s)
    both = compare(appliance, start, end, fill=cnn)
    seconds = np.repeat(marks_of(appliance, both.edges, both.cnn if cnn else both.rules), both.lengths_s).reshape(
        -1, step_s
    )
    labels = np.select([(seconds == label).any(axis=1) for label in _PRECEDENCE], list(_PRECEDENCE), UNLABELLED)
    disputed = np.repeat(both.differs, both.lengths_s).reshape(-1, step_s).max(axis=1)

    known_s = (~np.isnan(watts)).sum(axis=1)
    mean_w = np.nansum(watts, axis=1, dtype=float) / known_s.clip(min=1)
    rows = np.rint(mean_w * _ROWS / max(np.abs(mean_w).max(), 1)).astype(int)
    places = rows * _COLUMNS + np.arange(len(watts)) * _COLUMNS // len(watts)

    def points(chosen: np.ndarray) -> dict[str, list]:
        steps = np.flatnonzero(chosen & (known_s > 0))
        steps = np.sort(steps[np.unique(places[steps], return_index=True)[1]])
        return {"x": (start + steps * step_s).tolist(), "y": listed(mean_w[steps])}

    categories = {key: points(labels == mark) for mark, key in KEYS.items()}
    return {"start": start, "end": end, "points": categories | {"disputed": points(disputed)}}
