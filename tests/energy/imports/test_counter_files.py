"""The energy between two files of one counter."""

import io
from itertools import permutations

import pytest

from energy.history.periods import recorded
from energy.history.refresh import refresh_household
from energy.imports import importing
from energy.readers.files.reading import Options
from energy.reports.report import report
from households.jobs import no_progress
from tests.energy.readers.reading import table, zipped


def meter(first_hour, drawn_kwh, exported_kwh=70.5):
    """Three hours in which 3 kWh are drawn and 0.3 exported."""
    rows = [f"{drawn_kwh + n:.3f},{exported_kwh + n / 10:.3f}" for n in range(4)]
    return table("time,Import T1 kWh,Export T1 kWh", rows, at_s=[3600 * (first_hour + n) for n in range(4)]).encode()


def store(household, data, name="meter.csv"):
    with importing.reading([(io.BytesIO(data), name, Options("UTC"))], no_progress) as spools:
        kept = importing.keep(household, spools)
    importing.finish(household, kept)
    return kept[0][0]


def totals(household):
    channels = report(household, recorded(household))["appliances"]
    return sum(each["energy_wh"] for each in channels), sum(each["export_wh"] for each in channels)


FILES = meter(0, 8000.5), meter(4, 8004.25, 71), meter(24 * 20, 8200.5, 80)


@pytest.mark.parametrize(
    "files", [*list(permutations(FILES))[::2], [zipped(dict(zip("abc", FILES, strict=True)))]], ids=range(4)
)
def test_it_is_counted_in_any_order_of_import(household, files):
    for data in files:
        store(household, data)
    assert totals(household) == pytest.approx((203_000, 9800))


@pytest.mark.parametrize(("undone", "left"), [(0, (199_250, 9300)), (1, (203_000, 9800)), (2, (6750, 800))])
def test_it_follows_an_undo(household, undone, left):
    importing.undo([store(household, data) for data in FILES][undone])
    refresh_household(household)
    assert totals(household) == pytest.approx(left)


@pytest.mark.parametrize("later_kwh", [100.5, 9000.5])
def test_it_is_unknown_between_different_counters(household, later_kwh):
    store(household, meter(0, 8000.5))
    store(household, meter(5, later_kwh))
    assert totals(household) == pytest.approx((6000, 600))
