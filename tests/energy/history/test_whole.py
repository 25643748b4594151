import numpy as np
import pytest

from households.roles import Flow, Role
from tests.homes import START, store_power

DAY, UNKNOWN = 86_400, np.nan


def approx(*totals):
    return pytest.approx(totals, rel=1e-4, nan_ok=True)


def net_meter(household, home):
    store_power(household, "mains", home.grid, role=Role.GRID)


def two_registers(household, home):
    store_power(household, "in", np.maximum(home.grid, 0), role=Role.GRID, flow=Flow.DRAWS)
    store_power(household, "out", np.maximum(-home.grid, 0), role=Role.GRID, flow=Flow.FEEDS)


def solar_on_one_phase(household, home):
    for phase, watts in enumerate((home.solar + home.battery, 0.7 * home.used, 0.3 * home.used), 1):
        store_power(household, f"leg {phase}", watts, role=Role.GRID, phase=phase)


def phases_beside_their_total(household, home):
    solar_on_one_phase(household, home)
    net_meter(household, home)


def tariffs_beside_a_clamp(household, home):
    night = np.arange(2880) % 1440 < 420
    for register, hours in (("night", night), ("day", ~night)):
        drawn = np.maximum(home.grid, 0) * hours
        store_power(household, register, drawn, role=Role.GRID, flow=Flow.DRAWS, register=register)
    net_meter(household, home)


def only_the_inverter(household, home):
    store_power(household, "load", home.used, role=Role.HOME)


@pytest.mark.parametrize(
    "meter",
    [
        net_meter,
        two_registers,
        solar_on_one_phase,
        phases_beside_their_total,
        tariffs_beside_a_clamp,
        only_the_inverter,
    ],
)
def test_a_solar_home_has_the_same_totals_however_it_is_metered(household, home, totals_of, meter):
    meter(household, home)
    store_power(household, "roof", -home.solar, role=Role.SOLAR)
    store_power(household, "cellar", home.battery, role=Role.BATTERY)
    store_power(household, "kettle", 0.5 * home.used)
    assert totals_of(household) == home.truth


def test_an_inverter_that_is_silent_at_night_leaves_the_use_known(household, home, totals_of):
    net_meter(household, home)
    store_power(household, "roof", np.where(home.solar < 0, home.solar, np.nan), role=Role.SOLAR)
    store_power(household, "cellar", home.battery, role=Role.BATTERY)
    assert totals_of(household) == home.truth


def test_a_night_that_is_not_over_yet_counts_too(household, totals_of):
    store_power(household, "load", [300] * 25 * 60, role=Role.HOME)
    store_power(household, "roof", [np.nan] * 6 * 60 + [-100] * 12 * 60, role=Role.SOLAR)
    assert totals_of(household) == approx(7500 - 1200, 0, 1200, 7500)


@pytest.mark.parametrize("minutes", [60, 1440])
def test_a_coarse_meter_beside_fine_solar_gives_the_true_use(household, home, totals_of, minutes):
    for flow, watts in ((Flow.DRAWS, home.grid.clip(0)), (Flow.FEEDS, home.grid.clip(max=0))):
        means = watts.reshape(-1, minutes).mean(axis=1)
        store_power(household, flow.value, means, step_s=60 * minutes, role=Role.GRID, flow=flow)
    store_power(household, "roof", home.solar, role=Role.SOLAR)
    store_power(household, "cellar", home.battery, role=Role.BATTERY)
    assert totals_of(household) == home.truth


def test_use_is_unknown_while_generation_is(household, home, totals_of):
    net_meter(household, home)
    assert np.isnan(totals_of(household)).tolist() == [False, False, True, True]
    store_power(household, "roof", home.solar[:720], role=Role.SOLAR)
    assert np.isnan(totals_of(household)).tolist() == [False, False, False, True]


def test_a_meter_of_import_alone_says_nothing_of_export(household, totals_of):
    store_power(household, "mains", [500] * 120, role=Role.GRID, flow=Flow.DRAWS)
    assert totals_of(household) == approx(1000, UNKNOWN, UNKNOWN, 1000)


def test_an_inverters_own_use_at_night_is_not_generation(household, totals_of):
    store_power(household, "roof", [-5] * 600 + [1200] * 60, role=Role.SOLAR)
    store_power(household, "fridge", [60] * 660)
    assert totals_of(household) == approx(660, UNKNOWN, 1200, UNKNOWN)


def test_a_plug_counts_only_while_its_circuit_is_not_reading(household, totals_of):
    store_power(household, "kettle", [100] * 180, part_of="kitchen")
    store_power(household, "kitchen", [300] * 120)
    store_power(household, "tv", [50] * 180)
    assert totals_of(household)[0] == pytest.approx(600 + 100 + 150)


@pytest.mark.parametrize("role", [None, Role.IGNORED])
def test_a_channel_that_waits_or_is_ignored_is_not_counted_and_raises_nothing(household, totals_of, role):
    store_power(household, "heater", [1000] * 2880, role=role)
    store_power(household, "tv", [60] * 60)
    assert (totals_of(household)[0], household.alerts.count()) == (60, 0)


def test_nothing_is_lost_where_one_meter_takes_over_from_another(household, totals_of):
    store_power(household, "download", [1000] * 22, step_s=3600, role=Role.GRID)
    store_power(household, "clamp", [500] * 240, START + 22 * 3600, role=Role.GRID)
    assert totals_of(household)[0] == pytest.approx(24_000)
