from dataclasses import replace

import numpy as np
import pytest

from energy.detection.meter.absence import empty_looking
from energy.detection.meter.findings import extra_w, find_episodes
from energy.series.spans import DAY_S, Spans
from tests.meter_homes import HOURS, added, at, heating, home, load_of, sun

NEVER = Spans.of()
HOLIDAY = range(50, 60)


def found(watts, empty=NEVER, kinds=("unusual", "vacancy", "drift")):
    return [each for each in find_episodes(load_of(watts), empty) if each.kind in kinds]


@pytest.mark.parametrize(("power_w", "hours"), [(600, 16), (900, 96), (2500, 6), (2000, 30 * 24)])
def test_a_load_left_on_is_one_episode_with_its_times_and_excess(power_w, hours):
    (only,) = found(added(home(90), power_w, 40, 10.5, hours))
    assert only.kind == "unusual"
    assert (only.start, only.end) == pytest.approx((at(40, 10.5), at(40, 10.5 + hours)), abs=3600)
    assert only.energy_wh == pytest.approx(power_w * hours, rel=0.12)


def test_a_load_left_on_does_not_hide_the_next():
    assert len(found(added(added(home(70), 900, 40, 3, 96), 600, 50, 20, 20))) == 2


def test_a_load_that_comes_on_after_a_few_hours_of_other_use_is_still_sudden():
    watts = added(added(np.full((60, 48), 200.0), 1200, 40, 9, 2), 1000, 40, 12, 30)
    (only,) = found(watts)
    assert only.energy_wh == pytest.approx(30_000, rel=0.12)


@pytest.mark.parametrize(("small_days", "large_w"), [(12, 2000), (50, 700)])
def test_a_small_load_that_is_going_on_does_not_hide_a_large_one(small_days, large_w):
    watts = added(added(home(100), 300, 40, 3, 24 * small_days), large_w, 48, 20, 30)
    (large,) = (each for each in found(watts, kinds=["unusual"]) if each.start > at(47))
    assert large.energy_wh == pytest.approx(30 * large_w, rel=0.15)


def test_a_heater_in_a_home_that_has_been_empty_for_weeks_is_not_taken_for_its_old_habits():
    away = range(60, 100)
    watts = home(100, away=away) + 1000 * ~np.isin(range(100), away)[:, None]
    assert [each.start for each in found(added(watts, 900, 82, 12, 72))] == [at(82, 12)]


def test_fewer_low_days_than_before_are_no_drift():
    level_w = np.where((np.arange(90) < 45) & (np.arange(90) % 3 == 0), 900, 1800) + 100 * (np.arange(90) >= 45)
    assert found(home(90) + level_w[:, None], kinds=["drift"]) == []


def test_later_days_do_not_change_an_earlier_episode():
    watts = added(home(120) + heating(120), 2500, 40, 3, 30)
    assert found(watts[:44]) == [each for each in found(watts) if each.due < at(44)] != []


def test_a_heater_that_its_thermostat_switches_is_one_episode():
    watts = home(60)
    watts[40:43, ::2] += 2000
    (only,) = found(watts)
    assert only.energy_wh == pytest.approx(72_000, rel=0.1)


def test_sun_and_a_dropout_do_not_split_an_episode():
    watts = added(home(200), 700, 170, 20, 84) - sun(200)
    watts[172, 2:10] = np.nan
    (only,) = found(watts)
    assert only.end - only.start == pytest.approx(84 * 3600, abs=4 * 3600)
    assert only.limit > 150


def from_day(day, days=120):
    return (np.arange(days) >= day)[:, None]


HABITS = {
    "a cold spell": lambda seed: heating(120, seed, cold_spell_at=45),
    "a new car, charged every night": lambda seed: from_day(50) * 7000 * (HOURS < 5),
    "a car charged slowly on some nights": lambda seed: (
        2300 * np.roll(np.repeat(np.random.default_rng(seed).random(120) < 0.3, 48) & np.tile(HOURS < 11, 120), 42)
    ).reshape(120, -1),
    "storage heating, switched on for winter": lambda seed: from_day(60) * 5000 * ((HOURS >= 0.5) & (HOURS < 7.5)),
    "a hot tub every weekend": lambda seed: (np.arange(120) % 7 >= 5)[:, None] * 1500,
    "solar": lambda seed: -sun(120, seed),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("seed", [11, 12, 13])
def test_habits_and_weather_are_not_unusual(habit, seed):
    assert found(home(120, seed) + HABITS[habit](seed), kinds=["unusual"]) == []


@pytest.mark.parametrize("days", [3, 10, 30])
def test_turning_the_heating_back_on_after_an_absence_is_not_unusual(days):
    away = range(40, 40 + days)
    assert found(home(100, away=away) + 1500 * ~np.isin(range(100), away)[:, None]) == []


def test_power_returning_after_a_cut_is_not_unusual():
    watts = home(60) + 1500
    watts[40:42] = 0
    assert found(watts) == []


def fast(watts, steady_w):
    """Whose quarter hours each have a moment with nothing on but the base load and `steady_w`."""
    load = load_of(watts + steady_w)
    return replace(load, least_w=np.repeat(95 + steady_w.ravel(), 2))


def test_fast_readings_show_a_steady_kilowatt_within_three_hours():
    load = fast(home(10), added(np.zeros((10, 48)), 1000, 9, 21, 3))
    (only,) = find_episodes(load, NEVER)
    assert (only.start, only.due) == (at(9, 21), at(9, 23.5))
    assert only.energy_wh == pytest.approx(3000, rel=0.05)


def test_a_steady_load_that_comes_every_night_is_told_once():
    assert len(find_episodes(fast(home(40), from_day(20, 40) * 7000.0 * (HOURS < 4)), NEVER)) == 1


def test_a_heater_left_on_through_a_holiday_is_a_vacancy_only_if_the_absence_is_known():
    watts = added(home(90, away=HOLIDAY), 2000, 50, 0, 240)
    assert list(empty_looking(load_of(watts))) == [(at(50), at(60))]
    for empty, kind in (NEVER, "unusual"), (Spans.of([(at(50), at(60))]), "vacancy"):
        (only,) = found(watts, empty)
        assert (only.kind, only.energy_wh) == (kind, pytest.approx(480_000, rel=0.07))


def test_an_absence_raises_nothing_for_resting_or_for_timers_but_does_for_a_small_load():
    away, watts = Spans.of([(at(50), at(60))]), home(90, away=HOLIDAY) + 3000 * (HOURS < 4)
    assert found(watts, away) == []
    (only,) = found(added(home(90, away=HOLIDAY), 200, 52, 0, 72), away)
    assert (only.kind, extra_w(only)) == ("vacancy", pytest.approx(200, rel=0.15))


@pytest.mark.parametrize("solar", [0, 1])
def test_a_step_in_the_always_on_load_is_dated_and_found_within_a_month(solar):
    watts = home(365) - solar * sun(365)
    assert found(watts) == []
    (only,) = found(watts + 40 * from_day(150, 365))
    assert (only.kind, only.cause, only.end) == ("drift", "step", at(365))
    assert only.start == pytest.approx(at(150), abs=4 * DAY_S)
    assert only.due < at(180)
    assert extra_w(only) == pytest.approx(40, abs=8)


def test_plugging_things_in_again_after_a_holiday_is_no_drift():
    watts = home(120, away=range(40, 61))
    watts[40:61] -= 50
    assert found(watts) == []


def test_a_slow_creep_is_found():
    first, *_ = found(home(300) + np.interp(range(300), [60, 300], [0, 70])[:, None])
    assert (first.kind, first.cause) == ("drift", "creep")


def test_the_heating_season_is_no_drift_in_the_first_year_or_the_second():
    assert found((home(900, 5) + heating(900, 5, 150))[150:], kinds=["drift"]) == []


@pytest.mark.parametrize(
    "season_w", [heating(900, 5, 15), 25 * (1 - np.cos(np.arange(900) * 2 * np.pi / 365))[:, None]]
)
def test_a_season_of_tens_of_watts_is_no_drift_once_it_has_been_seen(season_w):
    assert [each for each in found((home(900, 5) + season_w)[150:], kinds=["drift"]) if each.due > at(365)] == []


def test_a_pump_that_runs_every_summer_is_news_only_in_the_first():
    summer = np.isin(np.arange(750) % 365, range(100, 250))
    assert [each.start for each in found(home(750) + 60 * summer[:, None])] == [pytest.approx(at(100), abs=4 * DAY_S)]


@pytest.mark.parametrize("power_w", [300, np.resize([250, 350, 450], (120, 1))])
def test_a_small_load_that_stays_becomes_a_drift_even_if_it_varies(power_w):
    assert [each.kind for each in found(home(120) + power_w * from_day(60))] == ["drift"]


@pytest.mark.parametrize(
    "watts", [np.full((1, 2), 300.0), np.full((60, 48), np.nan), np.zeros((60, 48)), np.full((60, 48), 90.0)]
)
def test_next_to_no_readings_give_nothing(watts):
    assert found(watts, Spans.of([(at(-5), at(100))])) == []
    assert not empty_looking(load_of(watts))
