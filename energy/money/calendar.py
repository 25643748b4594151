"""Bills and quarter hours on a household's clock."""

from calendar import monthrange
from datetime import date
from zoneinfo import ZoneInfo

import numpy as np

from energy.history.days import QUARTER_S
from energy.series.spans import Seconds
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
