import pytest

from identification.evaluation import own
from identification.evaluation.untaught import is_right
from identification.methods.verdict import Verdict


@pytest.fixture(autouse=True)
def two_draws(monkeypatch):
    monkeypatch.setattr(own, "_DRAWS", 2)


def figures(name, datasets):
    return {
        row.method.split(": ")[-1]: row.accuracy for row in own.ROWS[name](datasets) if "mixtures" not in row.dataset
    }


def test_three_captures_of_each_hfhad_appliance_are_enough(datasets):
    found = figures("hfhad", datasets)
    assert found["known again"] >= 0.98
    assert found["an untaught appliance not taken for a taught one"] >= 0.9
    assert found["right when it gives a kind or a family"] >= 0.95


def test_an_oscilloscopes_captures_at_230_v_are_measured_and_named(datasets):
    found = figures("aku", datasets)
    assert found["power within 10%"] == 1
    assert found["a known kind is in the top three"] == 1
    assert found["gives a kind or a family"] >= 0.7
    assert found["right when it gives a kind or a family"] >= 0.95
    assert found["mixtures known again"] >= 0.95


def test_an_analysers_switchings_are_found_and_its_coils_are_not_taken_for_a_taught_capacitor(datasets):
    coils, capacitors, switchings = own.pitt_rows(datasets)
    assert coils.accuracy == 1
    assert capacitors.accuracy >= 0.7
    assert switchings.macro_f1 >= 0.95


@pytest.mark.parametrize(
    ("label", "family", "truth", "right"),
    [
        ("vacuum", None, "vacuumcleaner", True),
        ("laptop", None, "monitor", False),
        (None, "electronics", "monitor", True),
        (None, "electronics", "kettle", False),
        (None, "heating element", "kettle + laptop", True),
    ],
)
def test_a_kind_is_right_only_of_that_kind_and_a_family_of_any_member(label, family, truth, right):
    assert is_right(Verdict(label, (), family=family), truth) is right
