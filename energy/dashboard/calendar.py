"""The periods that the overview offers, and their hours, days or months on the household's clock."""

from calendar import monthrange
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from energy.series.spans import DAY_S, Seconds
from households.times import instant, midnight

PRESETS = ("day", "week", "month", "year", "all")


def latest(preset: str, known: tuple[int, int], zone: ZoneInfo) -> tuple[int, int]:
    """The day, seven days, calendar month or twelve months that end with the latest reading, however old that is."""
    last = instant(known[1] - 1, zone).date()
    year, month = divmod(last.year * 12 + last.month - 12, 12)
    days = {"day": 1, "week": 7, "month": last.day, "year": (last - date(year, month + 1, 1)).days + 1}
    return last_days(known, days[preset], zone) if preset in days else known


def last_days(known: tuple[int, int], days: int, zone: ZoneInfo) -> tuple[int, int]:
    first, end = known
    return max(first, midnight(instant(end - 1, zone).date() - timedelta(days - 1), zone)), end


def month_of(day: date) -> tuple[date, date]:
    """Its first and last day."""
    return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])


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
