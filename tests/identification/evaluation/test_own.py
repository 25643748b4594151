import pytest

from identification.evaluation import own


@pytest.fixture(autouse=True)
def two_draws(monkeypatch):
    monkeypatch.setattr(own, "_DRAWS", 2)


def figures(name, datasets):
    return {row.method.split(": ")[-1]: row.accuracy for row in own.ROWS[name](datasets)}


def test_three_captures_of_each_hfhad_appliance_are_enough(datasets):
    found = figures("hfhad", datasets)
    assert found["known again"] >= 0.98
    assert found["an untaught appliance not taken for a taught one"] >= 0.9


def test_an_oscilloscopes_captures_at_230_v_are_measured_and_named(datasets):
    found = figures("aku", datasets)
    assert found["power within 10%"] == 1
    for load in ("halogen lamp", "heater", "vacuum cleaner", "laptop"):
        assert found[f"{load} in the top three"] == 1
    assert found["mixtures known again"] >= 0.95


def test_an_analysers_switchings_are_found_with_their_direction(datasets):
    [row] = own.pitt_rows(datasets)
    assert row.macro_f1 >= 0.95
