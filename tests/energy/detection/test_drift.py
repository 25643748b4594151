import numpy as np
import pytest

from energy.detection.drift.measures import Job, Measures
from energy.detection.drift.rises import find_rises
from households.kinds import Kind


def rises(levels, job=Job.COOLING, kind=Kind.FRIDGE, every=1, working_w=np.nan, last_day=None):
    day = np.arange(len(levels)) * every
    noisy = np.asarray(levels) * np.random.default_rng(0).normal(1, 0.03, len(day))
    measures = Measures(job, day, noisy, np.broadcast_to(working_w, day.shape))
    return find_rises(measures, kind, day[-1] if last_day is None else last_day)


def season(days, swing, peak_day=200):
    return 1 + swing * np.cos(2 * np.pi * (np.arange(days) - peak_day) / 365)


@pytest.mark.parametrize("onset", range(30, 400, 45))
def test_a_third_more_is_found_within_two_weeks_in_any_season(onset):
    levels = 30 * season(500, 0.1) * np.where(np.arange(500) >= onset, 1.3, 1)
    first = rises(levels)[0]
    assert onset <= first.found_day < onset + 14
    assert first.first_day == pytest.approx(onset, abs=3)
    assert rises(levels, last_day=first.found_day)[0].found_day == first.found_day


@pytest.mark.parametrize("peak_day", [20, 200])
def test_summer_is_no_fault_in_either_hemisphere(peak_day):
    assert not rises(30 * season(1100, 0.25, peak_day))


def test_a_fridge_in_a_garage_is_news_in_its_first_summer_at_most():
    assert all(rise.found_day < 200 for rise in rises(30 * season(1100, 0.6)))
    hot_summers = 30 * np.where(np.isin(np.arange(1100) % 365, range(180, 230)), 1.4, 1)
    assert [rise.first_day for rise in rises(hot_summers)] == [180]


def test_a_new_fridge_that_fails_is_found_though_the_old_one_used_more_a_year_before():
    assert [rise.first_day for rise in rises([60] * 300 + [25] * 150 + [35] * 20)] == [450]


@pytest.mark.parametrize(("freezer", "working_w", "count"), [(1, 80, 1), (1.3, 80, 0), (1.3, 110, 1)])
def test_a_hot_spell_that_the_freezer_feels_too_is_no_fault_unless_the_compressor_shows_one(freezer, working_w, count):
    def cooling(*levels, working_w=(80, 80)):
        return Measures(Job.COOLING, np.arange(70), np.repeat(levels, [40, 30]), np.repeat(working_w, [40, 30]))

    fridge = cooling(30, 42, working_w=(80, working_w))
    assert len(find_rises(fridge, Kind.FRIDGE, 69, [cooling(50, 50 * freezer)])) == count


@pytest.mark.parametrize("spell", [[42] * 7, [25] * 21, [24] * 4 + [50] * 2])
def test_a_heatwave_a_holiday_or_a_party_is_not_lasting(spell):
    assert not rises([30] * 40 + spell + [30] * 40)


@pytest.mark.parametrize("days", [1, 20, 45, 90])
def test_a_fridge_that_doubles_is_one_rise_however_slowly(days):
    (rise,) = rises([26] * 40 + list(np.linspace(26, 50, days + 1)[1:]) + [50] * 30)
    assert (rise.usual, rise.level, rise.over_day) == (pytest.approx(26, rel=0.1), pytest.approx(50, rel=0.03), None)


def test_a_repair_ends_a_rise_and_a_further_rise_is_a_new_one():
    repaired, first, second = rises([30] * 40 + [40] * 30 + [30] * 60 + [40] * 70 + [55] * 20)
    assert [(r.first_day, r.last_day) for r in (repaired, first, second)] == [(40, 69), (130, 199), (200, 219)]
    assert repaired.excess_wh == pytest.approx(10 * 24 * 30, rel=0.1)


def test_a_washers_varied_programmes_hide_a_rise_unless_its_heater_shows_it():
    washes = np.tile([300, 900, 500, 700], 10) * np.repeat([1, 1.3], [32, 8])
    asked = {"job": Job.PROGRAMME, "kind": Kind.WASHING_MACHINE, "every": 2}
    assert not rises(washes, **asked, working_w=2000)
    assert len(rises(washes, **asked, working_w=np.repeat([2000, 2600], [32, 8]))) == 1


def test_a_machine_that_runs_once_a_week_is_judged_by_its_last_four_runs():
    (rise,) = rises([1000] * 10 + [1300] * 6 + [1000] * 5, Job.PROGRAMME, Kind.DISHWASHER, every=7)
    assert (rise.first_day, rise.found_day, rise.last_day) == (70, 84, 105)


@pytest.mark.parametrize(("before", "after", "count"), [(10, 13, 1), (0.5, 14, 1), (1, 1.5, 0), (1, 120, 0)])
def test_standby_must_cost_something_and_still_be_standby(before, after, count):
    assert len(rises([before] * 30 + [after] * 14, Job.STANDBY, Kind.TV)) == count
