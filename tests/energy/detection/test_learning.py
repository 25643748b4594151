import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from energy.detection.learning import Habits, learn
from energy.evaluation.alerts.detectors import alerts_of, episodes_of
from energy.evaluation.recordings import Recording
from energy.series.spans import DAY_S
from energy.series.trace import Quality, Trace
from households.kinds import Kind

HOUR = 3600


def television(days=10, standby_w=1.0):
    watts = np.full((days, DAY_S), standby_w)
    watts[:, 19 * HOUR : 22 * HOUR] = 120
    return watts


def fridge(days=10):
    cycle = np.concatenate([[900], np.full(899, 70), np.zeros(1810)])
    return np.resize(cycle, (days, DAY_S))


def recording(name, watts, step_s=1):
    values = watts.ravel()[::step_s]
    power = Trace.of(np.arange(len(values) + 1) * step_s, values, step_s=step_s).merged()
    return Recording(name, power, Trace.unknown(0, watts.size))


def learned(name, watts, step_s=1):
    appliance = recording(name, watts, step_s)
    return learn(appliance.days(), appliance.kind)


def alerts(name, watts, step_s=1):
    return [episode.kind for episode in alerts_of(recording(name, watts, step_s))]


@pytest.mark.parametrize("standby_w", [0, 1, 15, 35])
def test_the_limits_part_standby_from_use(standby_w):
    limits = learned("tv", television(standby_w=standby_w)).thresholds
    assert standby_w < limits.standby_max_w < limits.active_min_w < 120 < limits.overload_w < 1.25 * 120
    assert 180 < limits.max_run_minutes < 600


def test_a_television_that_was_only_ever_on_standby_is_not_on():
    limits = learned("tv", np.full((3, DAY_S), 12.0)).thresholds
    assert limits.standby_max_w > 12
    assert (limits.active_max_w, limits.max_run_minutes) == (None, None)


def test_faults_in_the_data_do_not_become_the_norm():
    watts = television(20)
    watts[3, 20 * HOUR : 21 * HOUR] = watts[9, 20 * HOUR : 20 * HOUR + 120] = 180
    watts[6, 2 * HOUR : 19 * HOUR] = 120
    assert learned("tv", watts).thresholds == learned("tv", television(20)).thresholds
    assert alerts("tv", watts) == ["overload", "overrun", "overload"]


def test_an_overload_shows_in_a_televisions_first_two_evenings():
    watts = television(2)
    watts[1, 20 * HOUR - 60 : 20 * HOUR + 60] = 180
    assert alerts("tv", watts) == ["overload"]


@pytest.mark.parametrize("hours", [1, 3])
def test_an_overload_shows_in_a_televisions_first_evening(hours):
    watts = television(1)
    watts[0, (19 + hours) * HOUR :] = 1
    assert alerts("tv", watts) == []
    watts[0, 19 * HOUR + 1740 : 19 * HOUR + 1860] = 180
    assert alerts("tv", watts) == ["overload"]


def test_two_overloads_in_a_televisions_first_week_are_two_alerts():
    watts = television(7)
    watts[[1, 4], 20 * HOUR : 20 * HOUR + 120] = 180
    assert alerts("tv", watts) == ["overload", "overload"]


@pytest.mark.parametrize("step_s", [1, 10, 30, 60])
def test_a_fridges_inrush_is_neither_its_maximum_nor_an_alert(step_s):
    assert 70 < learned("fridge", fridge(), step_s).thresholds.overload_w < 105
    assert alerts("fridge", fridge(), step_s) == []


def test_a_daily_defrost_is_normal():
    watts = fridge()
    watts[:, 3 * HOUR : 3 * HOUR + 1200] = 350
    assert learned("freezer", watts).thresholds.active_min_w < 70
    assert alerts("freezer", watts) == []


@pytest.mark.parametrize(("fault_w", "kind"), [(70, "overrun"), (0, "stopped")])
def test_a_fridge_is_judged_by_its_own_habit(fault_w, kind):
    watts = fridge()
    watts[4, 8 * HOUR : 12 * HOUR] = fault_w
    assert alerts("fridge", watts) == [kind]


def test_a_setting_used_every_week_is_normal():
    watts = television(30) / 2
    watts[4::7, 20 * HOUR : 20 * HOUR + 600] = 150
    assert alerts("fan", watts) == []


@pytest.mark.parametrize("name", ["desktop", "fridge", "router"])
def test_an_always_on_load_has_no_longest_run_but_can_overload(name):
    watts = np.full((6, DAY_S), 80.0)
    watts[2, :1800] = 400
    result = learned(name, watts)
    assert (result.habits.always_on, result.thresholds.max_run_minutes) == (True, None)
    assert alerts(name, watts) == ["overload"]


@pytest.mark.parametrize("seconds", [(1, 7, 52), (0, 12, 88), (0, 120, 880)])
def test_a_straightener_heating_all_day_alerts_with_no_other_history(seconds):
    watts = np.resize(np.repeat([0.0, 60.0, 0.0], seconds), (1, DAY_S))
    assert alerts("straightener", watts) == ["overrun"]


def test_an_iron_that_never_cools_for_days_is_no_always_on_load():
    assert alerts("iron", np.resize(np.repeat([1000.0, 0.0], [12, 88]), (4, DAY_S))) == ["overrun"]


@pytest.mark.parametrize("step_s", [10, 900])
@pytest.mark.parametrize("days", [2, 3, 7])
@pytest.mark.parametrize("name", ["heater", "oven", "iron", "kettle", "microwave"])
def test_a_hot_appliance_that_never_goes_off_has_one_urgent_alert_however_long_that_lasts(name, days, step_s):
    found = episodes_of(recording(name, np.full((days, DAY_S), 1000.0), step_s))
    assert [(episode.kind, episode.urgent, episode.end) for episode in found] == [("overrun", True, days * DAY_S)]


def test_a_heater_that_is_forgotten_every_day_does_not_make_that_a_habit():
    assert alerts("heater", np.resize(np.repeat([1000.0, 0.0], [15 * HOUR, 9 * HOUR]), (8, DAY_S))) == ["overrun"] * 8


def test_an_iron_that_was_never_seen_in_use_has_its_kinds_longest_run():
    assert learn([], Kind.IRON).thresholds.max_run_minutes == 120


def test_the_mains_gets_no_overload_or_overrun():
    limits = learned("mains", television() * 30).thresholds
    assert (limits.active_max_w, limits.max_run_minutes) == (None, None)


def means(watts, step_s):
    values = watts.reshape(-1, step_s).mean(axis=1)
    return Trace.of(np.arange(len(values) + 1) * step_s, values, Quality.AVERAGED, step_s)


def alerts_of_means(name, watts, step_s):
    return [each.kind for each in episodes_of(Recording(name, means(watts, step_s), Trace.unknown(0, watts.size)))]


@pytest.mark.parametrize("step_s", [60, 300, 900, HOUR])
def test_means_show_a_televisions_overload_and_its_long_run(step_s):
    watts = television()
    assert alerts_of_means("tv", watts, step_s) == []
    watts[2, 20 * HOUR : 21 * HOUR] = 240
    watts[6, 2 * HOUR : 19 * HOUR] = 120
    assert alerts_of_means("tv", watts, step_s) == ["overload", "overrun"]


def test_a_limit_learned_from_means_does_not_judge_later_samples():
    hourly = Recording("tv", means(television(), HOUR), Trace.unknown(0, 10 * DAY_S))
    assert episodes_of(recording("tv", 2 * television(1)), learn(hourly.days(), Kind.TV)) == []


@pytest.mark.parametrize("step_s", [60, 900, HOUR])
def test_means_of_a_kettles_boils_raise_nothing(step_s):
    watts = np.zeros((10, DAY_S))
    watts[:, 7 * HOUR + 30 : 7 * HOUR + 80] = 2000
    watts[4].reshape(24, HOUR)[8:18, :200] = 2000
    assert alerts_of_means("kettle", watts, step_s) == []


def test_a_frugal_fridges_low_hourly_means_are_no_stop_but_zeros_are():
    watts = fridge()
    watts[4] *= 0.6
    assert alerts_of_means("fridge", watts, HOUR) == []
    watts[7, : 7 * HOUR] = 0
    assert alerts_of_means("fridge", watts, HOUR) == ["stopped"]


@pytest.mark.parametrize("name", ["tv", "lamp", "laptop", "heater"])
def test_the_same_brief_overload_on_three_days_is_three_alerts(name):
    watts = television(14)
    watts[[2, 6, 11], 20 * HOUR : 20 * HOUR + 180] = 240
    assert alerts(name, watts) == ["overload"] * 3


@pytest.mark.parametrize("name", ["dishwasher", "coffee maker", "tv"])
def test_an_overload_that_recurs_in_an_upload_does_not_pass_for_a_setting(name):
    watts = television(14)
    watts[[2, 6, 11], 20 * HOUR : 20 * HOUR + 1200] = 190
    assert alerts(name, watts) == ["overload"] * 3


@pytest.mark.parametrize(("fault_w", "kind"), [(70, "overrun"), (0, "stopped")])
def test_a_fridges_second_fault_in_a_week_does_not_hide_the_first(fault_w, kind):
    watts = fridge(7)
    watts[[1, 4], 8 * HOUR : 13 * HOUR] = fault_w
    assert alerts("fridge", watts) == [kind, kind]


@pytest.mark.parametrize(("days", "count"), [([3, 9], 2), ([5, 6, 12, 13], 0)])
def test_two_days_left_on_in_a_fortnight_are_faults_but_every_weekend_is_a_habit(days, count):
    watts = television(14)
    watts[days, 8 * HOUR : 19 * HOUR] = 120
    assert alerts("tv", watts) == ["overrun"] * count


def test_three_evenings_are_habit_enough_to_show_a_day_left_on():
    watts = television(4)
    watts[3, 6 * HOUR : 19 * HOUR] = 120
    assert alerts("tv", watts) == ["overrun"]


@pytest.mark.parametrize("name", ["tv", "lamp", "laptop", "fan", "heater"])
def test_a_gross_overload_shows_in_the_first_ten_minutes(name):
    watts = np.full((1, DAY_S), np.nan)
    watts[0, :600] = np.repeat([100, 400, 100], [240, 120, 240])
    assert alerts(name, watts) == ["overload"]


@pytest.mark.parametrize(("name", "count"), [("circuit 12", 1), ("car charger", 0), ("heat pump", 0), ("pool pump", 0)])
def test_a_day_and_a_night_of_running_is_no_fault_in_a_charger_or_a_pump(name, count):
    watts = np.resize(np.repeat([3000.0, 0.0], [HOUR, 11 * HOUR]), (10, DAY_S))
    watts[6] = 3000
    assert alerts(name, watts) == ["overrun"] * count


@pytest.mark.parametrize(("name", "power_w", "count"), [("charger", 9, 0), ("charger", 90, 1), ("straightener", 9, 1)])
def test_an_overrun_of_a_few_watt_hours_is_no_alert_unless_the_appliance_is_hot(name, power_w, count):
    watts = np.zeros((8, DAY_S))
    watts[:, : HOUR // 2] = watts[5, : 4 * HOUR] = power_w
    assert alerts(name, watts) == ["overrun"] * count


def test_a_coffee_machine_that_keeps_warm_all_morning_in_bursts_of_two_seconds_learns_that():
    watts = np.zeros((8, DAY_S))
    watts[:, 6 * HOUR : 12 * HOUR] = np.resize(np.repeat([1200, 0], [2, 181]), 6 * HOUR)
    watts[:, 6 * HOUR : 6 * HOUR + 60] = 1200
    assert learned("coffee machine", watts).thresholds.max_run_minutes > 360


@pytest.mark.parametrize(("name", "count"), [("tv", 2), ("heater", 8)])
def test_being_left_on_every_week_becomes_a_habit_unless_it_is_hot(name, count):
    watts = television(56)
    watts[3::7, 8 * HOUR : 19 * HOUR] = 120
    assert alerts(name, watts, 10) == ["overrun"] * count


def test_a_habit_that_runs_far_longer_than_usual_is_an_alert_again():
    watts = television(42)
    watts[3::7, 12 * HOUR : 19 * HOUR] = watts[38, 12 * HOUR :] = watts[39, : 10 * HOUR] = 120
    assert [each.start // DAY_S for each in alerts_of(recording("tv", watts, 10))] == [3, 10, 38]


@pytest.mark.parametrize(("fault_w", "kind"), [(70, "overrun"), (0, "stopped")])
def test_a_fridges_weekly_fault_never_becomes_a_habit(fault_w, kind):
    watts = fridge(56)
    watts[3::7, 8 * HOUR : 13 * HOUR] = fault_w
    assert alerts("fridge", watts, 10) == [kind] * 8


@pytest.mark.parametrize("hours", [5, 12, 20])
def test_a_fridge_that_stops_every_day_has_stopped_every_day(hours):
    watts = fridge(10)
    watts[:, HOUR : (1 + hours) * HOUR] = 0
    assert alerts("fridge", watts, 10) == ["stopped"] * 10


def test_a_fridge_in_a_cold_garage_may_rest_for_hours():
    cycle = np.concatenate([np.full(900, 70), np.zeros(7 * HOUR)])
    assert alerts("fridge", np.resize(cycle, (10, DAY_S)), 10) == []


@pytest.mark.parametrize("name", ["tv", "kettle", "iron"])
def test_a_weekly_overload_is_never_learned_where_no_setting_could_explain_it(name):
    watts = np.zeros((56, DAY_S))
    watts[:, 19 * HOUR : 19 * HOUR + 300] = 1000
    watts[3::7, 19 * HOUR : 19 * HOUR + 120] = 1600
    assert alerts(name, watts, 10) == ["overload"] * 8


@pytest.mark.parametrize("step_s", [900, HOUR])
@pytest.mark.parametrize("name", ["kettle", "microwave", "stove"])
def test_long_means_show_a_cooker_that_stays_on_and_not_its_lamp(name, step_s):
    watts = np.zeros((10, DAY_S))
    watts[7] = 55
    watts[:, 7 * HOUR : 7 * HOUR + 1200] = watts[4, 12 * HOUR : 21 * HOUR] = 1200
    assert alerts_of_means(name, watts, step_s) == ["overrun"]


@pytest.mark.parametrize("name", ["kitchen outlets", "water heater", "washer"])
def test_hourly_means_of_what_may_have_paused_raise_no_overrun(name):
    watts = television() * 8
    watts[4:6] = 800
    assert alerts_of_means(name, watts, HOUR) == []


def test_a_gross_fault_does_not_make_ordinary_use_look_like_standby():
    watts = television(1)
    watts[0, 20 * HOUR : 20 * HOUR + 1500] = 2000
    assert learned("tv", watts).thresholds.active_min_w < 120
    assert alerts("tv", watts) == ["overload"]


def test_a_fridge_that_dies_in_its_first_hours_has_stopped():
    watts = fridge(1)
    watts[0, HOUR:] = 0
    assert alerts("fridge", watts) == ["stopped"]


def test_a_compressor_that_draws_too_much_in_every_run_is_one_alert():
    watts = fridge()
    watts[4, 8 * HOUR : 16 * HOUR] *= 2
    assert alerts("fridge", watts) == ["overload"]


def test_a_straightener_is_one_run_to_a_plug_that_reports_once_a_minute():
    watts = 60.0 * (np.random.default_rng(0).random((1, DAY_S)) < 0.12)
    assert alerts("straightener", watts, 60) == ["overrun"]


def test_limits_hold_still_as_similar_days_arrive():
    watts = television(30) * np.random.default_rng(0).normal(1, 0.002, (30, 1))
    days = recording("tv", watts).days()
    assert len({learn(days[:count], Kind.TV).thresholds for count in range(5, 31)}) <= 2


DAYS = st.lists(
    st.tuples(
        st.lists(st.tuples(st.integers(1, 30_000), st.sampled_from([np.nan, -500, 0, 2, 26, 90, 3000])), min_size=1),
        st.sampled_from([(Quality.SAMPLED, 1), (Quality.SAMPLED, 60), (Quality.HELD, 1), (Quality.AVERAGED, 900)]),
    ),
    max_size=6,
)


@settings(max_examples=200)
@given(DAYS, st.sampled_from(Kind))
def test_any_readings_give_ordered_limits_and_habits_that_can_be_stored(days, kind):
    traces = [
        Trace.of(np.cumsum([0, *(s for s, _ in steps)]), [w for _, w in steps], *timing).between(0, DAY_S)
        for steps, timing in days
    ]
    result = learn(traces, kind)
    limits = result.thresholds
    assert 0 < limits.standby_max_w < limits.active_min_w < (limits.overload_w or np.inf)
    assert Habits(**json.loads(json.dumps(asdict(result.habits), allow_nan=False))) == result.habits
