"""No row is lost when the clocks change, however a file stamps that day."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from households.refusal import Refusal
from tests.energy.readers.reading import START, imported, table

DAYS = [
    ("Europe/Madrid", "2026-03-29"),
    ("Europe/Madrid", "2025-10-26"),
    ("America/Chicago", "2026-03-08"),
    ("America/Chicago", "2025-11-02"),
    ("Europe/London", "2026-03-29"),
    ("Australia/Sydney", "2026-04-05"),
]
each_day = pytest.mark.parametrize(("zone", "day"), DAYS)


def edges_of(zone, day, step_min):
    """The instants that part a day and its two neighbours into intervals."""
    midnight = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(zone))
    first, last = ((midnight + timedelta(days)).astimezone(UTC) for days in (-1, 2))
    step = timedelta(minutes=step_min)
    return [first + n * step for n in range((last - first) // step + 1)]


def clock(at, zone, *, old):
    """With `old`, the instant of a change is shown as the clock was before it."""
    offset = (at - timedelta(seconds=old)).astimezone(ZoneInfo(zone)).utcoffset()
    return at + offset


def check(header, stamps, edges, zone, direction=1):
    rows = [f"{stamp},{n * 7 % 23 + 1}" for n, stamp in enumerate(stamps)]
    result = imported("\n".join([f"{header},tv (Wh)", *rows[::direction]]), timezone=zone)
    trace = result.trace("tv")
    assert trace.edges.tolist() == [at.timestamp() for at in edges]
    assert (trace.values * trace.lengths_s / 3600).round().tolist() == [n * 7 % 23 + 1 for n in range(len(rows))]
    assert not result.aside


@each_day
@pytest.mark.parametrize("old", [False, True], ids=["by the new clock", "by the old clock"])
@pytest.mark.parametrize("step_min", [15, 60])
def test_starts_and_ends_keep_every_row(zone, day, old, step_min):
    edges = edges_of(zone, day, step_min)
    times = [clock(at, zone, old=old) for at in edges]
    stamps = [f"{at:%F %R}" for at in times]
    for direction in (1, -1):
        check("start", stamps[:-1], edges, zone, direction)
        check("end", stamps[1:], edges, zone, direction)
        check("time", stamps[1:], edges, zone, direction)
    both = [f"{start:%F,%R},{end:%R}" for start, end in pairwise(times)]
    check("date,start time,end time", both, edges, zone)


@each_day
@pytest.mark.parametrize(
    ("title", "step_min", "first", "spelling"),
    [("hora", 60, 1, "{}"), ("hora", 60, 1, "{:02}:00"), ("hour", 60, 0, "{}"), ("period", 30, 1, "{}")],
)
def test_periods_may_be_counted_on_from_midnight(zone, day, title, step_min, first, spelling):
    edges = edges_of(zone, day, step_min)
    dates = [f"{clock(at, zone, old=False):%F}" for at in edges[:-1]]
    stamps = [f"{date},{spelling.format(n - dates.index(date) + first)}" for n, date in enumerate(dates)]
    check(f"date,{title}", stamps, edges, zone)


@each_day
def test_numbered_hours_may_follow_the_clock(zone, day):
    edges = edges_of(zone, day, 60)
    starts = [clock(at, zone, old=False) for at in edges[:-1]]
    check("date,hour", [f"{at:%F},{at.hour}" for at in starts], edges, zone)
    check("date,hour", [f"{at:%F},{at.hour + 1}" for at in starts], edges, zone)


@pytest.mark.parametrize("stamp", ["%d.%m.%Y %H:%M", "%FT%TZ"])
def test_only_whole_days_from_a_quarter_past_midnight_are_taken_for_ends(stamp):
    def first(quarters, title="time", **options):
        content = table(f"{title},tv (Wh)", [10] * len(quarters), at_s=[900 * n for n in quarters], stamp=stamp)
        return (imported(content, **options).first("tv") - START) / timedelta(minutes=15)

    assert first(range(1, 961)) == 0
    assert first(range(1, 960)) == first(range(1, 97), "start") == first(range(1, 97), stamp="start") == 1
    assert first(range(97)) == 0


@pytest.mark.parametrize(
    ("title", "step_s", "first_s", "starts_s"),
    [
        ("Usage (kWh)", 900, 900, 0),
        ("Usage (kWh)", 1800, 3 * 1800 - 60, 2 * 1800),
        ("Usage (kWh)", 86_400, 86_399, 0),
        ("Usage (kWh)", 900, 1800, 1800),
        ("Usage (kWh)", 3600, 3600, 3600),
        ("tv (kWh)", 900, 899, 899),
    ],
)
def test_a_meters_times_are_ends_from_a_step_past_midnight_or_just_short_of_each_step(title, step_s, first_s, starts_s):
    result = imported(table(f"time,{title}", [0.2, 0.3] * 5, at_s=[first_s + step_s * n for n in range(10)]))
    ((name, wh),) = result.wh.items()
    assert ((result.first(name) - START).total_seconds(), wh) == (starts_s, pytest.approx(2500))


@pytest.mark.parametrize("step_s", [900, 1800])
def test_a_meters_days_of_starts_that_lack_their_first_row_are_not_moved(step_s):
    at_s = range(step_s, 2 * 86_400, step_s)
    result = imported(table("time,Usage (kWh)", [0.2 + n % 2 / 10 for n in range(len(at_s))], at_s=at_s))
    assert (result.first("mains") - START).total_seconds() == step_s


def test_a_file_with_no_column_of_readings_is_not_blamed_on_a_skipped_time():
    rows = [f"2026-03-29 {hour:02}:00,{80 + hour},EUR," for hour in range(6)]
    with pytest.raises(Refusal, match=r"holds no readings.*Price"):
        imported("\n".join(["time,Price (EUR/MWh),Currency,BZN|FI", *rows]), timezone="Europe/Berlin")
