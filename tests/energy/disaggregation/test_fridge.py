import numpy as np
import pytest

from energy.disaggregation.fridge import watch
from energy.series.spans import DAY_S, Spans
from tests.large_loads import HOUR_S, fridge, means, quiet_home

FAULT = slice(3 * DAY_S + 20 * HOUR_S, 4 * DAY_S + 8 * HOUR_S)


def found(fridge_w, mains_w=None, days=5):
    cooling_w = fridge(5)
    cooling_w[FAULT] = fridge_w
    watts = quiet_home(5) + cooling_w
    if mains_w is not None:
        watts[FAULT] = mains_w
    runs = Spans.where(np.arange(5 * 2880 + 1), means(fridge(5), 30) > 50)
    watts[: (5 - days) * DAY_S] = np.nan
    return watch(means(watts, 30), runs).lapses


@pytest.mark.parametrize("fridge_w", [0, 95])
def test_half_a_day_without_cycles_is_a_fridge_that_has_stopped_or_never_rests(fridge_w):
    (lapse,) = found(fridge_w)
    assert (lapse.running, lapse.resumed) == (bool(fridge_w), True)
    assert (30 * lapse.start, 30 * lapse.end) == pytest.approx((FAULT.start, FAULT.stop), abs=1.5 * HOUR_S)
    assert lapse.due - lapse.start == 6 * 120


@pytest.mark.parametrize("mains_w", [np.nan, 0, 235])
def test_a_gap_or_a_frozen_meter_is_not_a_stopped_fridge(mains_w):
    assert found(0, mains_w) == []


def test_a_fridge_is_not_watched_until_it_has_been_seen_for_most_of_two_days():
    assert found(0, days=3) == []


def test_an_evening_in_which_its_cycles_were_hidden_delays_the_alert_and_does_not_end_the_watch():
    cooling_w, stopped = fridge(5), 3 * DAY_S + 6 * HOUR_S
    cooling_w[DAY_S + 17 * HOUR_S : DAY_S + 22 * HOUR_S] = cooling_w[stopped:] = 0
    runs = Spans.where(np.arange(5 * 2880 + 1), means(cooling_w, 30) > 50)
    (lapse,) = watch(means(quiet_home(5) + cooling_w, 30), runs).lapses
    assert 30 * lapse.start == pytest.approx(stopped, abs=1.5 * HOUR_S)
    assert 12.5 * HOUR_S < 30 * (lapse.due - lapse.start) < 18 * HOUR_S
