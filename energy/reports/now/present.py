"""What a household is using now and has used today, for the overview and the API. It only reads."""

import time
from dataclasses import dataclass, replace

import numpy as np

from energy.alerts.models import Alert
from energy.history.balance import STRAY_EXPORT_SHARE
from energy.history.buckets import Buckets
from energy.history.live import feeds
from energy.history.periods import recorded
from energy.history.split.channels import shown_estimates
from energy.history.whole import Whole, whole, whole_of
from energy.money.charges import figure
from energy.money.prices import Prices
from energy.reports.now.flows import Flows, flows
from energy.reports.now.latest import Latest
from energy.series import store
from energy.series.spans import DAY_S
from energy.series.trace import COMBINE
from households.models import Appliance, Household
from households.roles import Role
from households.times import instant, midnight

_RETIRED_S = 62 * DAY_S  # a supply with no readings for this long is taken to be gone
_ESTIMATES_LAG_S = 1200
_MOST_STEPS = 3600


@dataclass(frozen=True)
class Load:
    appliance: Appliance
    power_w: float | None = None
    on: bool | None = None
    live: bool = False  # it has a sender, though that may have stopped


@dataclass(frozen=True)
class Today:
    used_wh: float | None
    drawn_wh: float | None
    coverage: float
    exports: bool


@dataclass(frozen=True)
class Now:
    at_s: int
    live: bool  # some power is known, or was heard within a day
    metered: bool  # else the plugs that report stand in for the home
    flows: Flows
    cost_per_hour: float | None
    currency: str | None
    today: Today
    loads: list[Load]

    @property
    def running(self) -> list[Load]:
        return sorted((each for each in self.loads if each.on), key=lambda each: -(each.power_w or 0))

    @property
    def all_off(self) -> bool:
        return {each.on for each in self.loads} - {None} == {False}

    @property
    def silent(self) -> list[Appliance]:
        return [each.appliance for each in self.loads if each.live and each.power_w is None]


def now(household: Household) -> Now:
    now_s = int(time.time())
    midnight_s = midnight(instant(now_s, household.zone).date(), household.zone)
    channels = list(Appliance.objects.filter(household=household).select_related("household", "part_of"))
    senders = [feed for feed in feeds.of_household(household.pk) if feed.is_power]
    heard_s = {feed.appliance_id: feed.last_ms // 1000 if feed.count else feed.heard_s for feed in senders}
    latest = Latest.read(channels, senders, midnight_s, now_s)
    power_w = {each.pk: latest.power_w(each) for each in channels}
    counted = [each for each in channels if each.counts]
    # A meter that is only ever uploaded says nothing of the present, but panels still shine.
    present = [
        each
        for each in counted
        if power_w[each.pk] is not None
        or (each.role in (Role.SOLAR, Role.BATTERY) and (recorded(each) or (0, 0))[1] > now_s - _RETIRED_S)
        or heard_s.get(each.pk, 0) > now_s - _RETIRED_S
    ]
    dark = [each for each in present if each.role == Role.SOLAR and each.pk in heard_s and power_w[each.pk] is None]
    flowing = flows(present, power_w | {each.pk: 0 for each in dark if latest.is_asleep(each)})
    roles = {each.role for each in present}
    today = _today(counted, latest, midnight_s)
    if today.exports and not roles & {Role.SOLAR, Role.BATTERY, Role.HOME}:
        flowing = replace(flowing, used_w=None)  # The home makes power that nothing measures.
    prices = Prices(household)
    price = prices.at(np.array([now_s, now_s + 1]))[0, 0]
    loads = [
        Load(each, power_w[each.pk], latest.is_on(each) if each.role else None, each.pk in heard_s)
        for each in channels
        if each.role in (Role.APPLIANCE, None)
    ]
    return Now(
        at_s=now_s,
        live=any(watts is not None for watts in power_w.values()) or max(heard_s.values(), default=0) > now_s - DAY_S,
        metered=bool(roles & {Role.GRID, Role.HOME}),
        flows=flowing,
        cost_per_hour=None if flowing.drawn_w is None else figure(flowing.drawn_w * price / 1000),
        currency=prices.currency,
        today=today,
        loads=[*loads, *map(Load, shown_estimates(household))],
    )


def lately_running(found: Now) -> tuple[int, list[Appliance]] | None:
    """Estimates follow the meter by minutes, so they are never of the present. Gives their end, and what ran then."""
    estimates = [each.appliance for each in found.loads if each.appliance.estimated]
    traces = store.traces([each.pk for each in estimates], found.at_s - _ESTIMATES_LAG_S, found.at_s)
    ends = [int(power.where(power.known).end[-1]) for power in traces.values() if power.known.any()]
    if not ends:
        return None
    at_s = max(ends) - 1
    running = [each for each in estimates if traces[each.pk].between(at_s, at_s + 1).values[0] > 0]
    # Another small load can be taken for a fridge, but the alert goes by the fridge's own step.
    stops = Alert.objects.filter(channel__in=running, kind=Alert.Kind.STOPPED, live_until_s__gt=found.at_s)
    stopped = set(stops.filter(paused=False).values_list("channel", flat=True))
    return at_s, [each for each in running if each.pk not in stopped]


def _today(channels: list[Appliance], latest: Latest, midnight_s: int) -> Today:
    """From the rollups as far as they are current, and from the readings since."""
    start_s, end_s = max(latest.start_s, midnight_s), latest.now_s + 1
    edges = np.append(np.arange(start_s, end_s, -(-(end_s - start_s) // _MOST_STEPS)), end_s)
    cells = {each.pk: latest.traces[each.pk].between(start_s, end_s).cells(edges) for each in channels}
    found = {pk: Buckets(*(each[name].astype(float) for name in COMBINE)) for pk, each in cells.items()}
    parts = [whole_of(channels, found, edges)]
    if start_s > midnight_s:
        parts.append(whole(channels, np.array([midnight_s, start_s])))
    if not (parts := [each for each in parts if each.known_s[0] or each.used_wh[0] >= 0]):
        return Today(None, None, 0, False)
    drawn_wh, known_s = (float(sum(getattr(each, name)[0] for each in parts)) for name in ("energy_wh", "known_s"))
    exports = bool(np.nansum([each.export_wh[0] for each in parts]) > STRAY_EXPORT_SHARE * drawn_wh)
    own_power = exports or any(each.role in (Role.SOLAR, Role.BATTERY, Role.HOME) for each in channels)
    used_wh = figure(sum(_used_wh(each, own_power=own_power) for each in parts), 3)
    return Today(used_wh, round(drawn_wh, 3) if known_s else None, min(known_s / (end_s - midnight_s), 1), exports)


def _used_wh(part: Whole, *, own_power: bool) -> float:
    return float(part.used_wh[0] if own_power and (part.metered or not part.known_s[0]) else part.energy_wh[0])
