"""Feeds: the state kept for each channel that gets live readings, loaded as plain rows for speed."""

import math
import random
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import orjson
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from energy.detection.episodes import OVERLOAD_S
from energy.detection.profiles import PROFILES
from energy.detection.thresholds import OVERLOAD_SHARE
from energy.history.models import Feed
from energy.readers.live.cadence import SHORTEST_SILENCE_S, Cadence
from energy.readers.readings import Form
from energy.series import rows
from energy.series.models import Source
from energy.series.spans import DAY_S
from households.models import Channel

LATE_AFTER_S = 60  # readings older than this on arrival are late
NEW_FEED_S = 3600
STUCK_AFTER_S = 6 * 3600
READINGS_TO_LEARN_CADENCE = 200  # readings


def locked_source(household_id: int) -> int:
    """Lock the household's live source until the transaction ends, so that writes take turns. Gives its id."""
    while not (found := rows.select(_lock, household_id)):
        Source.objects.get_or_create(household_id=household_id, digest="live", live=True, name="Live readings")
    return int(found[0][0])


def _lock(household_id: int) -> QuerySet[Any, Any]:
    live = Source._base_manager.select_for_update(no_key=True).filter(household=household_id, live=True)
    return live.order_by("pk").values_list("pk")[:1]  # that of the energy counters is made later


def rest_w(channel: Channel) -> float:
    """The most power at which a channel counts as resting."""
    appliance = getattr(channel, "appliance", None)
    if appliance is None:
        return math.inf
    return PROFILES[appliance.judged_as].standby_w if appliance.standby_max_w is None else appliance.standby_max_w


def _shown(path: str) -> Coalesce:
    return Coalesce(f"channel__merged_into__{path}", f"channel__{path}")


@dataclass
class FeedState:
    """A `Feed` row with what a write needs of its channel."""

    transport: int
    counter: str
    on_change: bool
    count: int
    heard_s: int
    last_ms: int
    last_value: float | None
    changed_ms: int
    uncompacted_from_ms: int | None
    uncompacted_until_ms: int | None
    needs_retiming: bool
    check_s: int
    fault_s: int | None
    # The write leaves the rest as they are.
    pk: int
    began_s: int
    measures: str
    fluctuates: bool
    due_s: int | None
    stored_cadence: str = field(metadata={"from": "cadence"})
    key: str = field(metadata={"from": "channel__key"})
    name: str = field(metadata={"from": "channel__name"})
    # These are of the appliance that shows its readings, which is another one once it is merged.
    appliance_id: int = field(metadata={"from": _shown("id")})
    role: str | None = field(metadata={"from": _shown("appliance__role")})
    chosen_max_w: float | None = field(metadata={"from": _shown("appliance__active_max_w")})
    learned: str | None = field(metadata={"from": _shown("appliance__profile__thresholds")})

    @cached_property
    def cadence(self) -> Cadence:
        return _cadence_in(self.stored_cadence)

    @property
    def is_power(self) -> bool:
        return self.key.startswith("power:")

    @property
    def only_counts(self) -> bool:
        return bool(self.counter) and not self.count

    @property
    def latest_ms(self) -> int:
        """The stamp of its latest reading, or of its counter's."""
        return max(self.last_ms, self.changed_ms)

    def is_backlog(self, first_s: int, now_s: int) -> bool:
        """Whether readings from then on may change what is learned. A sender that is always a little late does not."""
        return first_s < now_s - (LATE_AFTER_S if now_s - self.began_s < NEW_FEED_S else DAY_S)

    def take(self, at_ms: NDArray[np.int64], values: NDArray[np.float32], now_s: int) -> None:
        """Note readings with rising stamps."""
        first_ms, last_ms = int(at_ms[0]), int(at_ms[-1])
        late = first_ms // 1000 < now_s - LATE_AFTER_S
        self.needs_retiming |= late or self._breaks_cadence(at_ms)
        self._heard(first_ms, last_ms, now_s)
        self.count += len(at_ms)
        if last_ms >= self.last_ms:
            value = None if math.isnan(values[-1]) else float(values[-1])
            others = np.flatnonzero(values != values[-1])
            if len(others) or value != self.last_value:
                self.changed_ms = int(at_ms[min(others[-1] + 1, len(at_ms) - 1)]) if len(others) else first_ms
            self.last_ms, self.last_value = last_ms, value
        self.plan_fault()
        if self._starts_overload(values, now_s):
            self.check_s = 0
        elif late:
            self.check_now(now_s)

    def take_totals(self, counter: str, first_ms: int, last_ms: int, now_s: int) -> None:
        """Note an energy counter's readings, which compaction turns into power."""
        self.counter, self.needs_retiming, self.changed_ms = counter, True, max(self.changed_ms, last_ms)
        self._heard(first_ms, last_ms, now_s)
        if first_ms // 1000 < now_s - LATE_AFTER_S:
            self.check_now(now_s)

    def _heard(self, first_ms: int, last_ms: int, now_s: int) -> None:
        self.uncompacted_from_ms = min(first_ms, self.uncompacted_from_ms or first_ms)
        self.uncompacted_until_ms = max(last_ms, self.uncompacted_until_ms or last_ms)
        self.heard_s = now_s

    def check_now(self, now_s: int) -> None:
        """Make its check due. They run by `check_s`: 0 for an overload, 1 for a working plug, then the rest."""
        self.check_s = min(self.check_s, 1 if abs(self.last_value or 0) > self.cadence.rest_w else now_s)

    def plan_fault(self) -> None:
        """Set when it becomes silent or stuck. That is never, if it has only sent old history."""
        instants = [at_s for at_s in (self.silent_s, self.stuck_s) if at_s is not None]
        self.fault_s = min(instants) if instants and self.last_ms // 1000 > self.heard_s - DAY_S else None

    @property
    def silent_s(self) -> int | None:
        limit_s = SHORTEST_SILENCE_S if self.last_value is None else self.cadence.after(self.last_value).silence_s
        return None if limit_s is None else self.last_ms // 1000 + limit_s

    @property
    def stuck_s(self) -> int | None:
        stuck = self.fluctuates and abs(self.last_value or 0) > self.cadence.rest_w
        return self.last_ms // 1000 if stuck and self.last_ms - self.changed_ms >= STUCK_AFTER_S * 1000 else None

    def _breaks_cadence(self, at_ms: NDArray[np.int64]) -> bool:
        if not self.count:
            return bool(self.counter)  # then its cadence was not found from these readings
        gaps_ms, timing = at_ms - np.concatenate(([self.last_ms], at_ms[:-1])), self.cadence.working.timing
        if timing.form is Form.SAMPLES and self.count > 1 and (gaps_ms == timing.step_s * 1000).all():
            return self.count < READINGS_TO_LEARN_CADENCE and self.cadence.working.silence_s is None
        return bool(
            self.count < READINGS_TO_LEARN_CADENCE or gaps_ms[0] <= 0 or gaps_ms.max() >= 1000 * (timing.tail_s + 1)
        )

    def _starts_overload(self, values: NDArray[np.float32], now_s: int) -> bool:
        most_w = self.chosen_max_w or orjson.loads(self.learned or "{}").get("active_max_w")
        watched = self.check_s <= now_s + OVERLOAD_S and self.due_s is not None and self.due_s <= now_s + OVERLOAD_S
        return bool(most_w and not watched and (values >= np.float32(OVERLOAD_SHARE * most_w)).any())


_SOURCES = [each.metadata.get("from", each.name) for each in fields(FeedState)]
_WRITTEN = _SOURCES[: _SOURCES.index("pk")]


def of_household(household_id: int) -> list[FeedState]:
    return [FeedState(*row) for row in rows.select(_of_household, household_id)]


def of_channel(channel_id: int) -> FeedState | None:
    return next((FeedState(*row) for row in rows.select(_of_channel, channel_id)), None)


def _of_household(household_id: int) -> QuerySet[Any, Any]:
    return Feed.objects.filter(channel__household=household_id).values_list(*_SOURCES)


def _of_channel(channel_id: int) -> QuerySet[Any, Any]:
    return Feed.objects.filter(pk=channel_id).values_list(*_SOURCES)


@lru_cache(maxsize=1024)
def _cadence_in(stored: str) -> Cadence:
    return Cadence.from_dict(orjson.loads(stored))


def save(states: list[FeedState]) -> None:
    rows.update(Feed, _WRITTEN, [[getattr(state, name) for name in (*_WRITTEN, "pk")] for state in states])


def begin(channel: Channel, cadence: Cadence, now_s: int, measures: str) -> FeedState:
    # Only an admin's short limit on a run can fall due within minutes of the first reading, unless it is high.
    has_run_limit = getattr(getattr(channel, "appliance", None), "max_run_minutes", None) is not None
    check_s = 0 if has_run_limit else now_s + random.randint(30, 480)
    Feed.objects.create(
        channel_id=channel.pk,
        cadence=cadence.as_dict(),
        measures=measures,
        began_s=now_s,
        heard_s=now_s,
        last_ms=0,
        changed_ms=0,
        check_s=check_s,
        fluctuates=cadence.fluctuates,
    )
    return FeedState(*rows.select(_of_channel, channel.pk)[0])
