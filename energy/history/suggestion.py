"""The change of settings that would have kept an alert quiet, and its other effects, found by replaying readings."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from energy.alerts.matching import overlaps
from energy.alerts.models import Alert
from energy.alerts.reconcile import detected
from energy.detection.episodes import OVERLOAD_S, Episode
from energy.detection.profiles import PROFILES
from energy.detection.thresholds import OVERLOAD_SHARE
from energy.detection.weekly import LOOK_BACK_S
from energy.history import profiles
from energy.history.preview import preview
from energy.series import store
from energy.series.spans import Spans
from households.models import Appliance
from households.roles import Role

_MARGIN = 1.05
_IDLE_SHARE = 0.25  # of its greatest power; below that, an appliance that seemed to be left on was on standby
_MOST_STEPS = 5
_MOST_REPLAYED = 50
# With its vacancy gone, a long run that the vacancy had absorbed would be an alert in its place.
_TO_QUIETEN: dict[str, tuple[str, ...]] = {
    Alert.Kind.OVERLOAD: (Alert.Kind.OVERLOAD,),
    Alert.Kind.OVERRUN: (Alert.Kind.OVERRUN,),
    Alert.Kind.VACANCY: (Alert.Kind.VACANCY, Alert.Kind.OVERRUN),
}


@dataclass(frozen=True)
class SideEffects:
    gone: list[Alert]
    new: list[Episode]
    unchecked: int  # older alerts that were not replayed


def suggestion(alert: Alert) -> dict[str, Any]:
    """Changes for `save_appliance`. There are none if no setting governs the alert, or none can safely."""
    if alert.kind not in _TO_QUIETEN or alert.estimated or alert.channel.appliance.role != Role.APPLIANCE:
        return {}
    appliance = alert.channel.appliance
    changes: dict[str, Any] = {}
    for _ in range(_MOST_STEPS):
        replayed = preview(appliance, changes, alert.start_s, alert.end_s).episodes
        left = [episode for episode in replayed if episode.kind in _TO_QUIETEN[alert.kind]]
        if not left:
            return {} if _disarms(appliance, changes) else changes
        changes |= _against(appliance, left[0])
    return {}


def side_effects(alert: Alert, changes: dict[str, Any]) -> SideEffects:
    """What the changes would do around the appliance's latest other alerts, and around this one."""
    appliance = alert.channel.appliance
    others = detected(appliance).exclude(pk=alert.pk).select_related("channel", "household")
    checked = list(others[:_MOST_REPLAYED])
    periods = Spans.of((each.start_s, each.end_s) for each in [alert, *checked]).bridged(LOOK_BACK_S)
    found = [episode for period in periods for episode in preview(appliance, changes, *period).episodes]
    stored = list(detected(appliance).during(periods.start[0], periods.end[-1]))
    near = overlaps([(each.start, each.end) for each in found], [(each.start_s, each.end_s) for each in stored])
    same = [[stored[i] for i in indices if stored[i].kind == e.kind] for e, indices in zip(found, near, strict=True)]
    staying = {each.pk for alerts in same for each in alerts}
    return SideEffects(
        gone=[each for each in checked if each.pk not in staying],
        new=[episode for episode, alerts in zip(found, same, strict=True) if not alerts],
        unchecked=others.count() - len(checked),
    )


def _disarms(appliance: Appliance, changes: dict[str, Any]) -> bool:
    """Whether a hot appliance could then be left on unnoticed. A higher standby ceiling hides a low setting."""
    safe_minutes = PROFILES[appliance.judged_as].safe_run_minutes
    if safe_minutes is None:
        return False
    return "needs_presence" in changes or "standby_max_w" in changes or changes.get("max_run_minutes", 0) > safe_minutes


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
