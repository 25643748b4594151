import numpy as np
import pytest

from energy.detection.meter.resting import always_on_w
from tests.meter_homes import HOURS, at, home, load_of, sun


@pytest.mark.parametrize("export_known", [True, False])
@pytest.mark.parametrize("day", [60, 200, 360])
def test_the_always_on_load_survives_solar_in_every_season(day, export_known):
    plain = always_on_w(load_of(home(day)), at(day - 30))
    assert 110 < plain < 140
    assert always_on_w(load_of(home(day) - sun(day), export_known), at(day - 30)) == pytest.approx(plain, abs=12)


def test_people_who_stay_up_until_dawn_do_not_raise_it_in_a_solar_homes_midsummer():
    watts = np.where((HOURS >= 4) & (HOURS < 10), 200, np.full((30, 48), 500))
    solar_w = np.where((HOURS >= 6) & (HOURS < 20), 2000, 0)
    assert always_on_w(load_of(watts - solar_w), at(10)) == always_on_w(load_of(watts), at(10)) == 200


def test_storage_heating_at_night_is_not_always_on():
    assert always_on_w(load_of(home(30) + 4000 * (HOURS < 7)), at(0)) < 160


def test_days_of_a_dead_meter_do_not_lower_or_hide_it():
    watts = home(30)
    watts[3:20] = 0
    assert 110 < always_on_w(load_of(watts), at(0)) < 140


def test_it_is_unknown_where_a_battery_supplies_every_night():
    assert always_on_w(load_of(np.where((HOURS > 17) & (HOURS < 19), home(30), 0)), at(10)) is None
