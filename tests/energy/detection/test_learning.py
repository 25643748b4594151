import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from energy.detection.learning import Habits, learn
from energy.evaluation.alerts.detectors import episodes_of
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
    return [episode.kind for episode in episodes_of(recording(name, watts, step_s))]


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


def test_a_setting_used_twice_is_normal():
    watts = television(30) / 2
    watts[[4, 20], 20 * HOUR : 20 * HOUR + 600] = 150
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


def test_an_iron_that_was_never_seen_in_use_has_its_kinds_longest_run():
    assert learn([], Kind.IRON).thresholds.max_run_minutes == 120


def test_the_mains_gets_no_overload_or_overrun():
    limits = learned("mains", television() * 30).thresholds
    assert (limits.active_max_w, limits.max_run_minutes) == (None, None)


def test_hourly_means_set_no_limit_that_later_samples_would_break():
    day = Trace.of(np.arange(25) * HOUR, [0] * 20 + [90, 0, 40, 0], Quality.AVERAGED, HOUR)
    limits = learn([day] * 30, Kind.DESKTOP).thresholds
    assert (limits.active_max_w, limits.max_run_minutes) == (None, None)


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
