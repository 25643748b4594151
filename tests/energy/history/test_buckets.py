import numpy as np
import pytest

from energy.history.buckets import buckets, even_edges
from energy.history.models import Day
from energy.series import store
from energy.series.models import Segment
from energy.series.spans import DAY_S
from tests.homes import START, store_power

pytestmark = pytest.mark.django_db


def stored(household, name, step_s):
    random = np.random.default_rng(step_s)
    watts = random.normal(50, 400, 3 * DAY_S // step_s).round(1)
    watts[len(watts) // 2 :][: 4000 // step_s] = np.nan
    return store_power(household, name, watts, step_s=step_s)


def test_buckets_of_a_few_minutes_are_those_of_the_readings_with_or_without_a_rollup(household):
    fine, coarse, upgraded = (stored(household, *each) for each in (("fine", 10), ("coarse", 600), ("upgraded", 20)))
    Day.objects.filter(appliance=upgraded, day=START // DAY_S + 1).update(three_minutely=b"")
    edges = even_edges(START + 1234, START + 3 * DAY_S - 77, 1000)
    assert set(np.diff(edges)[1:-1]) == {180}
    for pk, found in buckets([fine.pk, coarse.pk, upgraded.pk], edges).items():
        expected = store.trace(pk, int(edges[0]), int(edges[-1])).cells(edges)
        for name in expected.dtype.names:
            np.testing.assert_allclose(getattr(found, name), expected[name], rtol=1e-6)


def test_a_span_of_days_needs_no_readings(household):
    plug = stored(household, "plug", 10)
    Segment.objects.all().delete()
    assert buckets([plug.pk], even_edges(START, START + DAY_S, 800))[plug.pk].known_s.sum() == DAY_S


def test_a_whole_record_needs_no_readings_and_a_part_of_it_takes_in_no_more(household):
    plug = store_power(household, "plug", np.full(3000, 360), start=START + 70, step_s=10)
    for start, end in [(71, 30_070), (70, 30_069), (5, 80), (30_000, 40_001), (70, 30_070)]:
        seconds = min(end, 30_070) - max(start, 70)
        assert buckets([plug.pk], START + np.array([start, end]))[plug.pk].energy_wh == pytest.approx([seconds / 10])
    Segment.objects.all().delete()
    assert buckets([plug.pk], START + np.array([70, 900, 30_070]))[plug.pk].known_s.tolist() == [830, 29_170]
