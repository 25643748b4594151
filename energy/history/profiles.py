"""An appliance's learned thresholds and habits, and the thresholds in force."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
import orjson
from django.db.models import QuerySet

from energy.detection.learning import Habits, Learned, learn
from energy.detection.thresholds import Thresholds
from energy.history.models import Profile
from energy.series import rows, store
from energy.series.spans import DAY_S
from energy.series.trace import Trace
from households.kinds import Kind
from households.models import Appliance

# An estimate has no standby, and no limit that it could break.
OF_ESTIMATES = Thresholds(standby_max_w=0, active_min_w=1)

_MOST_DAYS = 120
_FEW_READINGS = 2_000_000
_MOST_KEPT_PIECES = 2_500_000  # of traces; about 45 MB


def learned(appliance: Appliance) -> Learned:
    stored = rows.select(_learned, appliance.pk)
    found = (Profile(thresholds=orjson.loads(limits), habits=orjson.loads(habits)) for limits, habits in stored)
    return learned_in(next(found, None), appliance.judged_as)


def _learned(appliance_id: int) -> QuerySet[Profile, Any]:
    return Profile.objects.filter(pk=appliance_id).values_list("thresholds", "habits")


def learned_in(profile: Profile | None, kind: Kind) -> Learned:
    if profile is None or not profile.thresholds:
        return learn([], kind)
    return Learned(Thresholds(**_of(Thresholds, profile.thresholds)), Habits(**_of(Habits, profile.habits)))


def in_force(appliance: Appliance) -> Learned:
    """What was learned, with an admin's values in its place where there are any."""
    return learned(appliance).overridden(appliance.chosen_thresholds)


def thresholds(appliance: Appliance) -> Thresholds:
    """The admin's where set, and learned ones for the rest."""
    if appliance.estimated:
        return OF_ESTIMATES
    return in_force(appliance).thresholds


def relearn(appliance: Appliance, kind: Kind) -> tuple[Learned, dict[tuple[int, int], Trace]]:
    """From days spread evenly over the history, to see every season at a bounded cost. Also gives traces to reuse."""
    segments = store.affecting([appliance.pk], *store.ALL_TIME)
    counts = list(segments.values_list("first_ms", "count"))
    days = sorted({first_ms // (1000 * DAY_S) for first_ms, _ in counts})
    sample = [days[i] for i in np.linspace(0, len(days) - 1, min(len(days), _MOST_DAYS)).round().astype(int)]
    # Years of coarse readings are quicker to read whole than a day at a time.
    whole = sample == days or sum(count for _, count in counts) < _FEW_READINGS
    wanted = store.days_in(store.extent(segments)) if whole else sample  # relabelling reuses these very windows
    read: dict[tuple[int, int], Trace] = {}

    def chosen() -> Iterator[Trace]:
        for start, end in store.windows(wanted, segments):
            power = store.trace(appliance.pk, start, end)
            if whole and sum(len(each.values) for each in read.values()) < _MOST_KEPT_PIECES:
                read[start, end] = power
            yield from (power.between(day * DAY_S, (day + 1) * DAY_S) for day in sample if start <= day * DAY_S < end)

    return learn((day for day in chosen() if day.known.any()), kind), read


def _of(record: type, stored: dict[str, Any]) -> dict[str, Any]:
    """Another version may have stored more fields. If it stored fewer, `discard_other_formats` has it learned again."""
    return {field.name: stored[field.name] for field in fields(record) if field.name in stored}
