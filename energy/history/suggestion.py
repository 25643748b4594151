"""The change of settings that would have kept an alert quiet, proved by replaying its readings."""

import math
from typing import Any

import numpy as np

from energy.alerts.models import Alert
from energy.detection.episodes import OVERLOAD_S, Episode
from energy.detection.thresholds import OVERLOAD_SHARE
from energy.history import profiles
from energy.history.preview import preview
from energy.series import store
from households.models import Appliance

_MARGIN = 1.05
_IDLE_SHARE = 0.25  # of its greatest power; below that, an appliance that seemed to be left on was on standby
_MOST_STEPS = 5
# With its vacancy gone, a long run that the vacancy had absorbed would be an alert in its place.
_TO_QUIETEN: dict[str, tuple[str, ...]] = {
    Alert.Kind.OVERLOAD: (Alert.Kind.OVERLOAD,),
    Alert.Kind.OVERRUN: (Alert.Kind.OVERRUN,),
    Alert.Kind.VACANCY: (Alert.Kind.VACANCY, Alert.Kind.OVERRUN),
}


def suggestion(alert: Alert) -> dict[str, Any]:
    """Changes for `save_appliance`. There are none where no setting governs the alert."""
    if alert.kind not in _TO_QUIETEN:
        return {}
    appliance = alert.channel.appliance
    changes: dict[str, Any] = {}
    for _ in range(_MOST_STEPS):
        replayed = preview(appliance, changes, alert.start_s, alert.end_s).episodes
        left = [episode for episode in replayed if episode.kind in _TO_QUIETEN[alert.kind]]
        if not left:
            return changes
        changes |= _against(appliance, left[0])
    return {}


def _against(appliance: Appliance, episode: Episode) -> dict[str, Any]:
    if episode.kind == Alert.Kind.OVERLOAD:
        return {"active_max_w": _above(_held_w(appliance, episode) / OVERLOAD_SHARE)}
    if episode.kind == Alert.Kind.OVERRUN:
        return {"max_run_minutes": _above((episode.limit or 0) + (episode.end - episode.start) / 60)}
    if episode.peak_w < _IDLE_SHARE * (profiles.thresholds(appliance).active_max_w or 0):
        standby_w = _above(episode.peak_w)
        return {"standby_max_w": standby_w, "active_min_w": _above(standby_w)}
    return {"needs_presence": False}


def _held_w(appliance: Appliance, episode: Episode) -> float:
    """The most that it drew for long enough to matter. Its peak could be a moment's inrush."""
    power = store.trace(appliance.pk, episode.start, episode.end)
    watts, lengths_s = power.values[power.known], power.lengths_s[power.known]
    highest_first = np.argsort(-watts)
    return float(watts[highest_first][np.argmax(np.cumsum(lengths_s[highest_first]) >= OVERLOAD_S)])


def _above(value: float) -> float:
    """A little more, in two significant figures."""
    unit = 10.0 ** (math.floor(math.log10(value * _MARGIN)) - 1)
    return round(math.ceil(value * _MARGIN / unit) * unit, 3)
