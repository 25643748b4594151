"""Bar charts of bills and of days, laid out here so that they print and need no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from energy.history.whole import whole
from energy.money.charges import figure, known_sum, sum_of_lines
from energy.money.prices import Prices
from energy.series.spans import DAY_S, Seconds
from households.models import Appliance
from households.times import instant, midnight

_BILLS_SHOWN, _MOST_BILLS, _MOST_DAYS = 13, 24, 93
_COMPLETE = 0.98


@dataclass(frozen=True)
class Bar:
    start: int
    end: int
    energy_wh: float | None
    partial: bool  # some of its time has no readings, or no price
    marked: bool  # a bill that is shown, or a day with an alert
    cost: float | None = None
    estimate: float | None = None


@dataclass(frozen=True)
class Box:
    """In percent of the plot, from its top left."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Column:
    bar: Bar
    label: str
    slot: Box
    box: Box
    estimate: Box | None
    middle: float
    top: float


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]

    @property
    def in_money(self) -> bool:
        return any(bar.cost is not None for bar in self.bars)

    @property
    def values(self) -> list[float | None]:
        return [bar.cost if self.in_money else bar.energy_wh for bar in self.bars]

    @property
    def greatest(self) -> float:
        return max(value or 0 for value in self.values)

    @property
    def axis(self) -> Box:
        high, scale = self._scale
        return Box(0, high * scale, 100, 0.5)

    @property
    def columns(self) -> list[Column]:
        (high, scale), step = self._scale, 100 / len(self.bars)
        unit = 1 if self.in_money else 1000

        def label(value: float | None) -> str:
            return "–" if value is None else f"{value / unit:.{2 if 100 / scale < 10 * unit else 0}f}"

        def box(place: int, value: float) -> Box:
            return Box((place + 0.15) * step, (high - max(value, 0)) * scale, 0.7 * step, abs(value) * scale)

        return [
            Column(
                bar,
                label(value if bar.estimate is None else bar.estimate),
                slot=Box(place * step, 0, step, 100),
                box=box(place, value or 0),
                estimate=None if bar.estimate is None else box(place, bar.estimate),
                middle=(place + 0.5) * step,
                top=box(place, max(value or 0, bar.estimate or 0)).y,
            )
            for place, (bar, value) in enumerate(zip(self.bars, self.values, strict=True))
        ]

    @property
    def _scale(self) -> tuple[float, float]:
        """The value at the top of the plot, and the percent of its height that one unit takes."""
        values = [0, *(each for each in (*self.values, *(bar.estimate for bar in self.bars)) if each is not None)]
        high = max(values) if any(values) else 1
        return high, 100 / (high - min(values))


def bills_chart(
    appliances: Sequence[Appliance],
    prices: Prices,
    period: tuple[int, int],
    recorded: tuple[int, int],
    forecast: dict[str, float | None] | None,
) -> Chart:
    """The bills around a period. `forecast` is that of the last bill with readings."""
    edges = prices.bill_edges(*recorded)
    first, after = int(edges.searchsorted(period[0], "right")) - 1, int(edges.searchsorted(period[1]))
    count = int(np.clip(after - first, _BILLS_SHOWN, _MOST_BILLS))
    after = int(np.clip(after + max(count - (after - first), 0) // 2, min(count, len(edges) - 1), len(edges) - 1))
    edges = edges[max(after - count, 0) : after + 1]
    read = edges.clip(*recorded)
    charges = prices.charges(appliances, int(read[0]), int(read[-1]), read)
    bounds, drawn = charges.edges.searchsorted(read), charges.drawn
    costs, earnings = drawn.costs, charges.exported.costs
    in_money, bars = drawn.priced_cost is not None, []
    for place, (start, end) in enumerate(zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)):
        own, standing = slice(*bounds[place : place + 2]), prices.standing_by_day(*read[place : place + 2].tolist())
        counted_s = charges.used.known_s[own] @ ~(np.isnan(drawn.prices[own]) & in_money)
        bars.append(
            Bar(
                start,
                end,
                figure(known_sum(drawn.energy_wh[own])),
                partial=bool(counted_s < _COMPLETE * (end - start)),
                marked=start < period[1] and end > period[0],
                cost=sum_of_lines(*(figure(known_sum(each)) for each in (costs[own], standing, earnings[own]))),
                estimate=forecast["to_pay" if in_money else "energy_wh"] if forecast and end > recorded[1] else None,
            )
        )
    return Chart(bars)


def days_chart(
    appliances: Sequence[Appliance], prices: Prices, start: int, end: int, alerts: Sequence[tuple[int, int]]
) -> Chart | None:
    """What was drawn on each day, with the days of these alerts marked. None for a period with too many days."""
    if not DAY_S < end - start <= _MOST_DAYS * DAY_S:
        return None
    first, last = (instant(second, prices.zone).date() for second in (start, end - 1))
    midnights = [midnight(first + timedelta(n), prices.zone) for n in range((last - first).days + 2)]
    edges: Seconds = np.clip(midnights, start, end)
    home = whole(appliances, edges)
    return Chart(
        [
            Bar(
                since,
                until,
                float(energy_wh) if known_s else None,
                partial=bool(known_s < _COMPLETE * (until - since)),
                marked=any(began < until and ended > since for began, ended in alerts),
            )
            for since, until, energy_wh, known_s in zip(
                midnights[:-1], midnights[1:], home.energy_wh, home.known_s, strict=True
            )
        ]
    )
