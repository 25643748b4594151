import numpy as np
import pytest

from energy.detection.runs import find_runs, outline_for_runs
from energy.detection.thresholds import Thresholds
from energy.series.trace import Trace
from households.kinds import Kind

WASH = [(15, 2000), (40, 150), (10, 400)]


def runs(kind, *minutes_at_watts):
    """Each run's first and last minute, and whether it was seen to end."""
    edges = np.rint(60 * np.cumsum([0, *(minutes for minutes, _ in minutes_at_watts)]))
    power = Trace.of(edges, [watts for _, watts in minutes_at_watts])
    found = find_runs(outline_for_runs(power, Thresholds(standby_max_w=5, active_min_w=6), kind), kind)
    return [(run.start_s / 60, run.end_s / 60, run.finished) for run in found]


def test_a_soak_is_part_of_its_wash_and_is_never_taken_for_its_end():
    assert runs(Kind.WASHING_MACHINE, (10, 1), (15, 2000), (30, 2)) == [(10, 25, False)]
    assert runs(Kind.WASHING_MACHINE, (10, 1), (15, 2000), (30, 2), *WASH, (16, 1)) == [(10, 120, True)]


@pytest.mark.parametrize(("kind", "rest"), [(Kind.WASHING_MACHINE, 4.5), (Kind.DRYER, 4.5), (Kind.DRYER, 0.5)])
def test_tumbling_against_creases_under_a_lit_display_is_no_part_of_a_run(kind, rest):
    assert runs(kind, (10, 1), *WASH, *[(rest, 8), (0.5, 200)] * 30) == [(10, 75, True)]


def test_a_second_load_is_a_second_run_and_a_look_at_the_display_is_none():
    found = runs(Kind.WASHING_MACHINE, (3, 20), (57, 1), *WASH, (20, 1), *WASH, (5, 1))
    assert found == [(60, 125, True), (145, 210, False)]


def test_a_dropout_neither_ends_a_run_nor_splits_it():
    assert runs(Kind.CAR_CHARGER, (60, 7000), (90, np.nan)) == [(0, 60, False)]
    assert runs(Kind.CAR_CHARGER, (60, 7000), (90, np.nan), (30, 7000), (20, 3)) == [(0, 180, True)]


def test_a_thermostats_bursts_are_one_run():
    assert runs(Kind.IRON, *[(1, 1200), (7, 0)] * 5, (30, 0)) == [(0, 33, True)]
