"""Instants and zones as people and programs give them."""

import re
from datetime import UTC, date, datetime, time, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from households.refusal import Refusal


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.casefold() == name.casefold():
                return ZoneInfo(known)
    raise Refusal(f"{name!r} is not a time zone. Give one such as Europe/Berlin or UTC.")


def instant(second: float, zone: tzinfo = UTC) -> datetime:
    return datetime.fromtimestamp(second, zone)


def second_of(moment: datetime) -> int:
    return int(moment.timestamp())


def midnight(day: date, zone: ZoneInfo) -> int:
    return second_of(datetime.combine(day, time(), zone))


def parse_second(text: str, zone: tzinfo) -> int:
    """An ISO 8601 date or time, read in `zone` if it has no offset."""
    # A query string turns an offset's plus sign into a space.
    text = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d(?::?\d\d)?)$", r"\1+\2", text.strip())
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Refusal(f"{text[:40]!r} is not a time. Write it as 2026-03-01 or 2026-03-01T08:00:00+01:00.") from None
    if not 1900 <= moment.year <= 2200:
        raise Refusal(f"{text!r} is outside the years 1900 to 2200.")
    return second_of(moment if moment.tzinfo else moment.replace(tzinfo=zone))
