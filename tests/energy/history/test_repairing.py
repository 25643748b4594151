import pytest

from energy.history.periods import recorded
from energy.history.repairing import add_repair, merge, undo_repair
from energy.reports.report import report
from energy.series.store import ALL_TIME
from households.models import Appliance
from tests.homes import START, import_text, plain_file


def totals(household):
    rows = report(household, recorded(household))["appliances"]
    return {row["name"]: (row["energy_wh"], row["export_wh"], pytest.approx(row["coverage"], abs=1e-3)) for row in rows}


def test_an_excluded_stretch_is_unknown_until_the_repair_is_undone(household):
    tv = Appliance.objects.create(household=household, name="tv", active_max_w=200)
    import_text(household, plain_file(tv=[(1800, 100), (36, 9000), (1764, 100)]))
    repair = add_repair(tv, "exclude", (START + 1800, START + 1836))
    assert (totals(household), household.alerts.count()) == ({"tv": (99, 0, 0.99)}, 0)
    undo_repair(repair)
    assert (totals(household), household.alerts.count()) == ({"tv": (189, 0, 1)}, 1)


def test_a_flip_also_turns_later_readings(household):
    import_text(household, plain_file(oven=[(3600, -100)]))
    assert totals(household) == {"oven": (0, 100, 1)}
    add_repair(Appliance.objects.get(), "flip", ALL_TIME)
    import_text(household, plain_file(START + 3600, oven=[(3600, -50)]))
    assert totals(household) == {"oven": (150, 0, 1)}


def test_a_merged_duplicate_is_counted_once_and_its_later_readings_follow(household):
    import_text(household, plain_file(tv=[(3600, 100)]))
    import_text(household, plain_file(START + 1800, telly=[(5400, 100)]))
    merge(Appliance.objects.get(name="telly"), Appliance.objects.get(name="tv"), by="admin")
    import_text(household, plain_file(START + 7200, telly=[(3600, 100)]))
    assert totals(household) == {"tv": (300, 0, 1)}
