"""Tables whose columns say where energy flowed from and to."""

import numpy as np
import pytest

from tests.energy.readers.meaning.homes import Home, totals
from tests.energy.readers.reading import imported

HOME = Home(battery=True)
ALL = ("drawn", "exported", "solar", "charge", "discharge")
DIRECT = HOME.solar - HOME.exported - HOME.charge
PATHS = {
    "Grid to battery": 0 * HOME.load,
    "Grid to consumers": HOME.drawn,
    "PV to battery": HOME.charge,
    "PV to grid": HOME.exported,
    "PV to consumers": DIRECT,
    "Battery to consumers": HOME.discharge,
    "Battery to grid": 0 * HOME.load,
}


def read(flows):
    return imported(HOME.table({f"{title} (kWh)": HOME.kwh(watts) for title, watts in flows.items()}))


def test_paths_add_up_to_every_total():
    result = read(PATHS)
    assert totals(result) == HOME.truth(*ALL)
    assert set(result.origins) == {"mains", "mains export", "solar", "battery", "battery discharge"}


def test_a_battery_that_trades_with_the_grid_counts_at_both_ends():
    bought, sold = np.where(HOME.hour < 2, 900.0, 0), np.where(HOME.hour > 22, 700.0, 0)
    extra = {"drawn": bought, "charge": bought, "exported": sold, "discharge": sold, "solar": 0 * sold}
    expected = {flow: kwh + HOME.kwh(extra[flow]).sum() for flow, kwh in HOME.truth(*ALL).expected.items()}
    assert totals(read(PATHS | {"Grid to battery": bought, "Battery to grid": sold})) == pytest.approx(expected, 0.01)


@pytest.mark.parametrize(
    "whole",
    [
        {"Solar yield": HOME.solar},
        {"Export": HOME.exported},
        {"Battery charge": HOME.charge, "Battery discharge": HOME.discharge},
    ],
)
def test_a_total_is_not_counted_beside_its_paths(whole):
    assert totals(read(PATHS | whole)) == HOME.truth(*ALL)


def test_some_of_the_paths_are_not_taken_for_all_that_was_generated():
    some = {title: PATHS[title] for title in ("Grid to consumers", "PV to grid")}
    assert totals(read(some)) == HOME.truth("drawn", "exported")


def test_generation_is_what_was_used_directly_stored_and_exported():
    flows = {
        "Consumed directly": DIRECT,
        "Energy from battery": HOME.discharge,
        "Energy to battery": HOME.charge,
        "Energy to grid": HOME.exported,
        "Energy from grid": HOME.drawn,
    }
    assert totals(read(flows)) == HOME.truth(*ALL)
