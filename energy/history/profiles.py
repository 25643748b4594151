"""An appliance's learned thresholds and habits, and the thresholds in force."""

from collections.abc import Sequence

import numpy as np

from energy.detection.learning import Habits, Learned, learn
from energy.detection.thresholds import Thresholds
from energy.history.models import Profile
from energy.series import store
from energy.series.spans import DAY_S
from energy.series.trace import Trace
from households.kinds import Kind
from households.models import Appliance

_MOST_DAYS = 120


def learned(appliance: Appliance) -> Learned:
    return learned_in(Profile.objects.filter(pk=appliance.pk).first(), Kind(appliance.kind))


def learned_in(profile: Profile | None, kind: Kind) -> Learned:
    if profile is None or not profile.thresholds:
        return learn([], kind)
    return Learned(Thresholds(**profile.thresholds), Habits(**profile.habits))


def thresholds(appliance: Appliance) -> Thresholds:
    """The admin's where set, and learned ones for the rest."""
    return learned(appliance).thresholds.overridden(appliance.chosen_thresholds)


def sample_days(days: Sequence[int]) -> list[int]:
    """Spread evenly over the history, so that learning sees every season at a bounded cost."""
    chosen = np.linspace(0, len(days) - 1, min(len(days), _MOST_DAYS)).round().astype(int)
    return [days[index] for index in chosen]


def learn_from(windows: Sequence[Trace], kind: Kind) -> Learned:
    days = (w.between(start, start + DAY_S) for w in windows for start in range(w.start, w.end, DAY_S))
    return learn([day for day in days if day.known.any()], kind)


def days_with_readings(appliance: Appliance) -> list[int]:
    firsts = store.affecting([appliance.pk], *store.ALL_TIME).values_list("first_ms", flat=True)
    return sorted({first_ms // (1000 * DAY_S) for first_ms in firsts})
