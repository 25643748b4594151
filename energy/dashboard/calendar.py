"""The periods that the overview offers, and their hours, days or months on the household's clock."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from energy.series.spans import DAY_S, Seconds
from households.times import instant, midnight

PRESETS = {"day": 1, "week": 7, "month": 30, "year": 365, "all": None}


def last_days(known: tuple[int, int], days: int | None, zone: ZoneInfo) -> tuple[int, int]:
    """Counted back from the latest reading and not from today, so that old recordings show too."""
    first, end = known
    if days is None:
        return known
    return max(first, midnight(instant(end - 1, zone).date() - timedelta(days - 1), zone)), end


def divided(start: int, end: int, zone: ZoneInfo) -> tuple[str, Seconds]:
    """The unit that gives a readable number of bars, and their edges."""
    first, last = instant(start, zone).date(), instant(end - 1, zone).date()
    if end - start <= 2 * DAY_S:
        unit, inner = "hour", list(range(midnight(first, zone), end, 3600))
    elif end - start <= 93 * DAY_S:
        unit, inner = "day", [midnight(first + timedelta(n + 1), zone) for n in range((last - first).days)]
    else:
        unit, months = ("month", range(1, 13)) if last.year - first.year < 5 else ("year", range(1, 2))
        years = range(first.year, last.year + 1)
        inner = [midnight(date(year, month, 1), zone) for year in years for month in months]
    return unit, np.array([start, *(edge for edge in inner if start < edge < end), end])
