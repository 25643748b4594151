from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from energy.detection.presence import CONTEXT_S, Sensor, WeeklyAbsence, activity_of, occupancy, stuck_spans
from energy.detection.rules import apply_rules
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Trace
from households.kinds import Kind, Sense

HOUR, UNKNOWN = 3600, np.nan
END = 14 * DAY_S


def sensor(sense, *changes, room=None):
    """From (hour, value) changes; the last holds for good."""
    edges = [*(round(hour * HOUR) for hour, _ in changes), END]
    return Sensor(sense.value, sense, room, Trace.of(edges, [value for _, value in changes]))


def empty_hours(sensors, room=None, zone=UTC, start=0, end=DAY_S, **inputs):
    trace = occupancy(sensors, room, start, end, zone, **inputs)
    assert (trace.start, trace.end) == (start, end)
    return [(since / HOUR, until / HOUR) for since, until in trace.where(trace.values == 0)]


def boils(*hours, room=None):
    return {room: Spans.of((hour * HOUR, hour * HOUR + 1) for hour in hours)}


def test_with_nothing_to_go_on_presence_is_unknown():
    assert not occupancy([], "study", 0, DAY_S, UTC).known.any()


def test_a_statement_is_taken_to_the_second_at_night_too():
    stated = sensor(Sense.OCCUPIED, (0, 1), (2, 0), (2.005, 1), (5, UNKNOWN), (6, 0))
    found = occupancy([stated], "study", 0, DAY_S, UTC, activity=boils(8))
    np.testing.assert_array_equal(found.seconds(), stated.trace.between(0, DAY_S).seconds())


def test_the_room_decides_and_the_home_stands_in_where_it_is_unknown():
    study = sensor(Sense.OCCUPIED, (0, 0), (4, 1), (12, UNKNOWN), room="study")
    home = sensor(Sense.OCCUPIED, (0, 1), (10, 0))
    assert empty_hours([study, home], "study") == [(0, 4), (12, 24)]


def test_one_empty_room_does_not_empty_the_home():
    assert empty_hours([sensor(Sense.PRESENCE, (0, 0), room="study")], "kitchen") == []


@pytest.mark.parametrize("sense", [Sense.PRESENCE, Sense.PERSON, Sense.MOTION])
def test_a_sensor_that_flaps_is_ignored(sense):
    assert empty_hours([sensor(sense, (9, 1), (10, 0), (10.005, 1))], end=12 * HOUR) == []


@pytest.mark.parametrize("bedtime", [20, 23, 25])
def test_sleep_is_not_absence(bedtime):
    motion = sensor(Sense.MOTION, (18, 1), (bedtime, 0), (30.5, 1), (30.6, 0), (33, 1))
    assert empty_hours([motion], end=40 * HOUR) == []


def test_night_follows_the_households_zone():
    motion = sensor(Sense.MOTION, (12, 1), (13, 0), (21, 1))
    assert empty_hours([motion]) == [(14, 21)]
    assert empty_hours([motion], zone=ZoneInfo("Asia/Tokyo")) == []


def test_a_long_holiday_is_still_absence_in_any_window():
    motion = sensor(Sense.MOTION, (8, 1), (10, 0))
    assert empty_hours([motion], end=END) == [(11, END / HOUR)]
    start = 10 * DAY_S
    nearby = Sensor("hall", Sense.MOTION, None, motion.trace.between(start - CONTEXT_S, END))
    assert empty_hours([nearby], start=start, end=END) == [(start / HOUR, END / HOUR)]
    assert not len(stuck_spans([motion])[0])


def test_the_home_is_empty_only_while_every_phone_is_away():
    first, second = sensor(Sense.PERSON, (0, 1), (8, 0)), sensor(Sense.PERSON, (0, 1), (9, 0), (17, UNKNOWN))
    assert empty_hours([first, second]) == [(9, 17)]


def test_a_phone_at_home_outweighs_stillness():
    assert empty_hours([sensor(Sense.PERSON, (0, 1)), sensor(Sense.MOTION, (8, 1), (9, 0))]) == []


def test_a_guest_seen_in_any_room_outweighs_the_phones():
    guest = sensor(Sense.PRESENCE, (0, 0), (12, 1), (14, 0), room="lounge")
    assert empty_hours([sensor(Sense.PERSON, (0, 1), (8, 0)), guest], "study") == [(8, 12), (14, 24)]


def test_a_dead_sensor_is_unknown_but_a_brief_dropout_does_not_split_an_absence():
    dying = sensor(Sense.PRESENCE, (0, 1), (8, 0), (9, UNKNOWN), (9.1, 0), (12, UNKNOWN))
    assert empty_hours([dying]) == [(8, 12)]


@pytest.mark.parametrize("sense", [Sense.PRESENCE, Sense.MOTION, Sense.PERSON])
def test_a_sensor_that_says_empty_while_the_kettle_is_used_is_stuck_and_unknown(sense):
    stuck = sensor(sense, (7, 1), (8, 0), (20, 1), (21, UNKNOWN))
    assert list(stuck_spans([stuck], boils(12, 15))[0]) == [(8 * HOUR, 20 * HOUR)]
    assert empty_hours([stuck], activity=boils(12, 15)) == []


def test_a_sensor_is_not_blamed_for_another_room_or_for_a_moments_delay():
    study, hall = sensor(Sense.MOTION, (0, 0), room="study"), sensor(Sense.MOTION, (0, 0), (12.1, 1), (12.2, 0))
    assert [len(spans) for spans in stuck_spans([study, hall], boils(12, room="kitchen"))] == [0, 0]


def test_a_phone_is_not_blamed_for_someone_who_is_at_home():
    phones = [sensor(Sense.PERSON, (0, 0)), sensor(Sense.PERSON, (0, 1))]
    assert [len(spans) for spans in stuck_spans(phones, boils(12))] == [0, 0]


def test_motion_that_never_ends_is_stuck_and_stops_hiding_an_absence():
    assert empty_hours([sensor(Sense.MOTION, (0, 1)), sensor(Sense.PERSON, (0, 0))], start=13 * HOUR) == [(13, 24)]


def test_the_away_switch_counts_where_no_sensor_knows():
    phone = sensor(Sense.PERSON, (0, 1), (10, UNKNOWN))
    assert empty_hours([phone], away=Spans.of([(8 * HOUR, 16 * HOUR)])) == [(10, 16)]


def test_a_kettle_suspends_the_schedule_for_an_hour():
    thursday = [WeeklyAbsence(3, time(9), time(17))]
    assert empty_hours([], schedule=thursday, activity=boils(12)) == [(9, 12), (pytest.approx(13, abs=0.001), 17)]


def test_a_night_shift_follows_the_clock_change():
    zone = ZoneInfo("Europe/Berlin")
    start = int(datetime(2026, 3, 28, tzinfo=zone).timestamp())
    shift = [WeeklyAbsence(5, time(22), time(6))]
    ((since, until),) = empty_hours([], zone=zone, start=start, end=start + 3 * DAY_S, schedule=shift)
    assert (since - start / HOUR, until - since) == (22, 7)


def test_only_a_real_use_of_a_hand_started_appliance_is_activity():
    power = Trace.of([0, 100, 102, 500, 680, 900], [0, 2000, 0, 2000, 0])
    outline, _ = apply_rules(power, Spans.of(), Thresholds(5, 20), needs_presence=True)
    assert list(activity_of(outline, Kind.KETTLE)) == [(500, 501)]
    assert not len(activity_of(outline, Kind.HEATER))


def test_movement_on_the_way_out_does_not_delay_an_absence():
    hall = sensor(Sense.MOTION, (8, 1), (9, 0), room="hall")
    assert empty_hours([hall], away=[(9 * HOUR + 36, 12 * HOUR)]) == [(9.01, 12)]


def test_a_return_holds_across_adjoining_hours_and_in_any_window():
    shift = [WeeklyAbsence(3, time(22), time(0)), WeeklyAbsence(4, time(0), time(6))]
    said = {"schedule": shift, "returns": [23 * HOUR]}
    assert empty_hours([], end=9 * DAY_S, **said) == [(22, 23), (190, 198)]
    assert empty_hours([], start=DAY_S, end=2 * DAY_S, **said) == []
