"""A household's latest readings, as they are stored, before labels and rollups have followed them."""

from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Min

from energy.detection.outline import Flag
from energy.detection.rules import runs
from energy.history import days, profiles
from energy.history.balance import DUSK_W, LONGEST_NIGHT_S
from energy.history.days import QUARTER_S
from energy.history.live import counters
from energy.history.live.feeds import FeedState
from energy.series import store
from energy.series.models import Stale
from energy.series.signs import live_sign_is_unsettled
from energy.series.trace import Trace
from energy.series.tracing import LONGEST_FILL_S
from households.models import Appliance
from households.roles import Role

_COARSEST_S = QUARTER_S  # a mean over longer says too little about the present


@dataclass(frozen=True, eq=False)
class Latest:
    """Each channel's trace from `start_s`, until which the rollups are current."""

    start_s: int
    now_s: int
    traces: dict[int, Trace]
    reporting: set[int]  # the channels with a live sender that has not said "unavailable"

    @classmethod
    def read(cls, channels: list[Appliance], feeds: list[FeedState], midnight_s: int, now_s: int) -> "Latest":
        behind = Stale.objects.filter(appliance__in=channels, end_s__gt=midnight_s)
        behind_s = np.clip(behind.aggregate(first=Min("start_s", default=now_s))["first"], midnight_s, now_s)
        start_s = int(behind_s - 2 * _COARSEST_S) // QUARTER_S * QUARTER_S
        end_s = now_s + LONGEST_FILL_S  # a sender's clock may be a little ahead
        traces = store.traces([each.pk for each in channels], start_s, end_s)
        counting = {feed.appliance_id: feed.pk for feed in feeds if feed.only_counts and feed.uncompacted_from_ms}
        unlearned = set(behind.filter(cause__in=Stale.LEARNING).values_list("appliance", flat=True))
        unlearned |= {feed.appliance_id for feed in feeds if feed.learned in (None, "{}")}
        for each in channels:
            if each.pk in unlearned and each.role != Role.APPLIANCE and live_sign_is_unsettled(each):
                traces[each.pk] = replace(traces[each.pk], values=0 - traces[each.pk].values)
            if each.pk in counting:
                means = counters.recent(counting[each.pk], start_s, end_s)
                watts = 0 - np.abs(means.values) if each.only_feeds else means.values
                traces[each.pk] = traces[each.pk].over(replace(means, values=watts))
        reporting = {feed.appliance_id for feed in feeds if feed.only_counts or feed.last_value is not None}
        return cls(start_s, now_s, traces, reporting)

    def power_w(self, channel: Appliance) -> float | None:
        """The last reading, until the next is overdue."""
        power = self.traces[channel.pk]
        if channel.pk not in self.reporting or (last := _last_known(power)) is None:
            return None
        step_s, age_s = int(power.step_s[last]), self.now_s - int(power.edges[last + 1])
        return float(power.values[last]) if step_s <= _COARSEST_S and age_s <= LONGEST_FILL_S + step_s else None

    def is_on(self, appliance: Appliance) -> bool | None:
        """By the rules, so between its standby and its least active power it stays as it was."""
        if (power_w := self.power_w(appliance)) is None:
            return None
        power, limits = self.traces[appliance.pk], profiles.thresholds(appliance)
        was_on = False
        if limits.standby_max_w < power_w < limits.active_min_w:
            before = days.outline(appliance.pk, self.start_s - 1, self.start_s).where(Flag.ON)
            was_on = bool(before.contain(np.array([self.start_s - 1]))[0])
        return bool(runs(power, limits, was_on=was_on).contain(power.edges[:-1][power.known])[-1])

    def is_asleep(self, solar: Appliance) -> bool:
        """Whether an inverter fell silent at dusk, as many do, and not while it was generating."""
        power = store.trace(solar.pk, self.now_s - LONGEST_NIGHT_S, self.now_s + 1)
        return (last := _last_known(power)) is not None and abs(power.values[last]) <= DUSK_W


def _last_known(power: Trace) -> int | None:
    return int(np.flatnonzero(power.known)[-1]) if power.known.any() else None
