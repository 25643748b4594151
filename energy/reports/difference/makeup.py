"""What a period's energy was made of, quarter hour by quarter hour, with each watt in one part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from energy.detection.meter import resting
from energy.detection.meter.load import HOUR_S, SUN_MEMORY_DAYS, Load
from energy.detection.meter.windows import quantile
from energy.history.buckets import buckets
from energy.history.meter.loads import SUPPLIES, load_of
from energy.history.whole import whole
from energy.money.calendar import quarter_edges
from energy.money.prices import Prices
from energy.money.terms import Floats
from energy.money.waste import waste
from energy.reports.difference.parts import Cause, Part, Share
from energy.series.clock import on_the_clock
from energy.series.spans import DAY_S
from households.models import Appliance
from households.roles import Role

TIMES_OF_DAY = ("night", "morning", "afternoon", "evening")  # six hours each, from midnight
_MOSTLY = 0.8  # of the time with readings


@dataclass(frozen=True)
class Detail:
    """What can be told apart in a period. Two periods are compared in the detail that both have."""

    metered: bool
    appliances: frozenset[int]  # read for most of the time
    by_hour: bool
    used: bool  # what the home used is known, beside what it drew

    def __and__(self, other: "Detail") -> "Detail":
        return Detail(
            self.metered and other.metered,
            self.appliances & other.appliances,
            self.by_hour and other.by_hour,
            self.used and other.used,
        )


@dataclass(frozen=True, eq=False)
class Stream:
    """One part's energy in each quarter hour, and the seconds for which it was read."""

    energy_wh: Floats
    read_s: Floats
    share_of_time: float = 1  # of the period, in which this part can occur


class Makeup:
    def __init__(self, appliances: Sequence[Appliance], prices: Prices, start: int, end: int) -> None:
        self.prices, self.start, self.end, self.edges = prices, start, end, quarter_edges(start, end)
        self.supplies = [each for each in appliances if each.role in SUPPLIES]
        self.plugs = [each for each in appliances if each.counts and each.role == Role.APPLIANCE]
        self.estimates = [each for each in appliances if each.estimated]
        self.home = whole(self.supplies, self.edges)
        self.found = buckets([each.pk for each in (*self.plugs, *self.estimates)], self.edges)
        self.wasted = {pk: each.accrual.between(self.edges) for pk, each in waste(prices, start, end).items()}

    @cached_property
    def detail(self) -> Detail:
        read_s = self.home.known_s if self.home.metered else whole(self.plugs, self.edges, self.found).known_s

        def mostly(seconds: Floats) -> bool:
            return bool(np.minimum(seconds, read_s).sum() >= _MOSTLY * read_s.sum())

        return Detail(
            metered=self.home.metered,
            appliances=frozenset(pk for pk, each in self.found.items() if mostly(each.known_s)),
            by_hour=self.home.metered and mostly(read_s * ~np.isnan(self._load.mean_w[self._in_load])),
            used=mostly(read_s * ~np.isnan(self.home.used_wh)),
        )

    def streams(self, detail: Detail) -> dict[Part, Stream]:
        return dict(self._metered(detail) if detail.metered else self._plugs_only(detail))

    def always_on_wh(self) -> float:
        """What the always-on load used beyond the appliances, even those known for only part of the period."""
        read = frozenset(pk for pk, each in self.found.items() if each.known_s.any())
        stream = dict(self._metered(replace(self.detail, appliances=read), fill_gaps=False)).get(Part(Cause.ALWAYS_ON))
        return float(stream.energy_wh.sum()) if stream else 0

    def energies(self, streams: dict[Part, Stream], length_s: int) -> dict[Part, Share]:
        """Shares whose cost is their energy."""
        return {
            part: Share(each.energy_wh.sum(), 0, length_s * each.share_of_time, each.read_s.sum(), each.read_s.sum())
            for part, each in streams.items()
        }

    def costs(self, streams: dict[Part, Stream], length_s: int) -> dict[Part, Share]:
        """With the standing charge and what export earned."""

        def share(stream: Stream, prices: Floats) -> Share:
            priced = ~np.isnan(prices)
            energy_wh, read_s = stream.energy_wh[priced], stream.read_s
            cost, own_s = float(energy_wh @ prices[priced]) / 1000, length_s * stream.share_of_time
            return Share(cost, energy_wh.sum(), own_s, read_s.sum(), read_s[priced].sum())

        drawn_prices, export_prices = self.prices.at(self.edges)
        export_wh, lengths_s = self.home.export_wh, np.diff(self.edges)
        export = share(Stream(-np.nan_to_num(export_wh), lengths_s * ~np.isnan(export_wh) * 1.0), export_prices)
        standing, days_s = self.prices.standing_by_day(self.start, self.end), self.end - self.start
        charged_s = days_s * float(np.mean(~np.isnan(standing)))
        return {part: share(each, drawn_prices) for part, each in streams.items()} | {
            Part(Cause.EXPORT): replace(export, energy_wh=0),
            Part(Cause.STANDING): Share(float(np.nansum(standing)), 0, length_s, days_s, charged_s),
        }

    def _metered(self, detail: Detail, *, fill_gaps: bool = True) -> Iterator[tuple[Part, Stream]]:
        """Each part takes its energy from what the earlier ones left, so none is negative and they add up."""
        read_s, drawn_wh = self.home.known_s, self.home.energy_wh
        left_wh = np.where(np.isnan(self.home.used_wh) | (not detail.used), drawn_wh, self.home.used_wh) * (read_s > 0)
        yield Part(Cause.SOLAR), Stream(np.minimum(drawn_wh - left_wh, 0), read_s)
        yield Part(Cause.BATTERY), Stream(np.maximum(drawn_wh - left_wh, 0), read_s)

        def take(energy_wh: Floats) -> Stream:
            nonlocal left_wh
            taken_wh = np.clip(energy_wh, 0, left_wh)
            left_wh = left_wh - taken_wh
            return Stream(taken_wh, read_s)

        yield Part(Cause.ALERTS), take(sum(self.wasted.values(), np.zeros(len(read_s))))
        named = [each for each in (*self.plugs, *self.estimates) if each.pk in detail.appliances]
        for plug in named:
            # A plug's short gaps are filled at its mean, or they would show as its saving and the rest's rise.
            own_wh, own_s = self._own_wh(plug, named), self.found[plug.pk].known_s
            gaps_wh = own_wh.sum() / own_s.sum() * np.maximum(read_s - own_s, 0) if fill_gaps else 0
            yield Part(Cause.APPLIANCE, str(plug)), take(own_wh + gaps_wh)
        if not detail.by_hour:
            yield Part(Cause.REST), Stream(left_wh, read_s)
            return
        yield Part(Cause.ALWAYS_ON), take(self._always_on_w(left_wh) * read_s / HOUR_S)
        times = on_the_clock(self.edges[:-1], self.prices.zone) % DAY_S // (6 * HOUR_S)
        for place, name in enumerate(TIMES_OF_DAY):
            own = times == place
            share_of_time = np.diff(self.edges) @ own / (self.end - self.start)
            yield Part(Cause.REST, name), Stream(left_wh * own, read_s * own, share_of_time)

    def _plugs_only(self, detail: Detail) -> Iterator[tuple[Part, Stream]]:
        """Each plug answers for its own gaps."""
        ids = {each.pk for each in self.plugs}
        named = [each for each in self.plugs if each.part_of_id not in ids or each.pk in detail.appliances]
        for plug in named:
            read_s = self.found[plug.pk].known_s
            yield Part(Cause.APPLIANCE, plug.name), Stream(self._own_wh(plug, named), read_s)
            yield Part(Cause.ALERTS, plug.name), Stream(self.wasted.get(plug.pk, 0 * read_s), read_s)

    def _own_wh(self, plug: Appliance, named: Sequence[Appliance]) -> Floats:
        """What it drew, less its alerts and the appliances that are named within it."""
        within_wh = sum(self.found[each.pk].energy_wh for each in named if each.part_of_id == plug.pk)
        return np.asarray(self.found[plug.pk].energy_wh - within_wh - self.wasted.get(plug.pk, 0)).clip(min=0)

    def _always_on_w(self, energy_wh: Floats) -> float:
        """The median resting level of this part of the home's load. Without a whole day, its quietest hour so far."""
        load, mean_w = self._load, np.full(len(self._load.mean_w), np.nan)
        mean_w[self._in_load] = energy_wh * HOUR_S / np.where(self.home.known_s > 0, self.home.known_s, np.nan)
        table_w = load.by_day(replace(load, mean_w=mean_w).hourly_w)
        median_w = quantile(resting.level_w(table_w, load.sunlit, resting.QUIET_SHARE), 0.5)
        least_w = quantile(np.where(load.sunlit, np.nan, table_w).ravel(), 0, fewest=2)
        return float(np.nan_to_num(least_w if np.isnan(median_w) else median_w))

    @cached_property
    def _load(self) -> Load:
        return load_of(self.supplies, self.prices.zone, self.start - SUN_MEMORY_DAYS * DAY_S, self.end)

    @property
    def _in_load(self) -> slice:
        first = self._load.quarter_at(self.start)
        return slice(first, first + len(self.edges) - 1)
