"""Bills and quarter hours on a household's clock."""

from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from energy.history.days import QUARTER_S
from energy.money.terms import A_DAY
from energy.series.spans import DAY_S, Seconds
from households.times import instant, midnight


def bill_edges(start: int, end: int, billing_day: int, zone: ZoneInfo) -> Seconds:
    """The bounds of every bill that a period touches. A shorter month bills from its last day."""

    def first_second(months: int) -> int:
        year, month = divmod(months, 12)
        return midnight(date(year, month + 1, min(billing_day, monthrange(year, month + 1)[1])), zone)

    first, last = (day.year * 12 + day.month - 1 for day in (instant(start, zone), instant(end, zone)))
    edges = np.array([first_second(months) for months in range(first - 1, last + 2)])
    return edges[edges.searchsorted(start, "right") - 1 : edges.searchsorted(end) + 1]


def quarter_edges(start: int, end: int) -> Seconds:
    """A period's bounds, and those of the quarter hours within it."""
    return np.concatenate(([start], np.arange((start // QUARTER_S + 1) * QUARTER_S, end, QUARTER_S), [end]))


def on_the_clock(quarters: Seconds, zone: ZoneInfo) -> Seconds:
    """Consecutive quarter hours as local times. The offset is looked up once a day, unless the clocks change."""

    def offset_s(second: int) -> int:
        return int((datetime.fromtimestamp(second, UTC).astimezone(zone).utcoffset() or timedelta()).total_seconds())

    daily = np.array([offset_s(second) for second in range(quarters[0], quarters[-1] + DAY_S + 1, DAY_S)])
    offsets = np.repeat(daily, A_DAY)[: len(quarters)]
    for day in np.flatnonzero(np.diff(daily)):
        changing = slice(day * A_DAY, (day + 1) * A_DAY)
        offsets[changing] = [offset_s(second) for second in quarters[changing].tolist()]
    return quarters + offsets
