import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from energy.readers.readings import Form, Timing
from energy.readers.timing import CHANGE_ONLY
from energy.series.spans import Spans
from energy.series.trace import Quality, Trace
from energy.series.tracing import Points, trace_of

NAN = np.nan
EACH_SECOND = Timing.regular(1)


def points(at_s, values, timing=EACH_SECOND):
    return Points.ordered(timing, (np.asarray(at_s) * 1000).astype(np.int64), np.asarray(values, np.float32))


def test_a_short_gap_takes_the_mean_of_its_neighbours_even_between_files():
    trace = trace_of([[points([0], [10])], [points([61], [30])]], 0, 63)
    assert_array_equal(trace.seconds(), [10, *[20] * 60, 30, NAN])
    assert list(trace.where(trace.quality == Quality.FILLED)) == [(1, 61)]


def test_a_gap_over_a_minute_stays_unknown():
    assert np.isnan(trace_of([[points([0, 62], [10, 30])]], 1, 62).seconds()).all()


def test_a_change_holds_until_the_next_but_not_past_the_sources_limit():
    timing = Timing(Form.CHANGES, 1, hold_s=5, tail_s=2)
    trace = trace_of([[points([0, 5, 11], [1, 2, 3], timing)]], 0, 14)
    assert_array_equal(trace.seconds(), [1, 1, 1, 1, 1, 2, 2, NAN, NAN, NAN, NAN, 3, 3, NAN])


def test_a_change_holds_until_a_reading_with_another_timing():
    early, late = Timing(Form.CHANGES, 1, 5, 1), Timing(Form.CHANGES, 2, 9, 1)
    trace = trace_of([[points([0], [1], early), points([3, 5], [2, 3], late)]], 0, 7)
    assert_array_equal(trace.seconds(), [1, 1, 1, 2, 2, 3, NAN])


def test_the_finer_source_wins_and_then_the_newer():
    older, newer = points([1, 2], [1, 1]), points([2, 3], [2, 2])
    coarse = points([0], [9], Timing.regular(5, Form.MEANS))
    assert_array_equal(trace_of([[older], [newer], [coarse]], 0, 5).seconds(), [9, 1, 2, 2, 9])


def test_samples_within_one_second_give_their_mean():
    assert_array_equal(trace_of([[points([0, 0.25, 0.5, 1], [10, NAN, 30, 7])]], 0, 2).seconds(), [20, 7])


values = st.lists(st.sampled_from([NAN, -5, 0, 0, 40, 900]), min_size=1, max_size=60)


@given(values, st.sets(st.integers(0, 60), min_size=2))
def test_cells_match_the_seconds_in_them(powers, cuts):
    trace = Trace.from_seconds(0, powers).between(0, 60)
    edges = np.array(sorted(cuts))
    for cell, seconds in zip(trace.cells(edges), np.split(trace.seconds(), edges)[1:-1], strict=True):
        known = seconds[~np.isnan(seconds)]
        extremes = (known.min(), known.max()) if len(known) else (NAN, NAN)
        expected = (*extremes, known.clip(min=0).sum() / 3600, -known.clip(max=0).sum() / 3600, len(known))
        assert_allclose(cell.tolist(), expected, rtol=1e-5)


@given(values, st.integers(0, 59), st.randoms(use_true_random=False))
def test_order_repeats_and_the_period_asked_for_change_nothing(powers, start, random):
    whole = trace_of([[points(range(len(powers)), powers)]], 0, 60)
    rows = list(enumerate(powers)) * 2
    random.shuffle(rows)
    shuffled = trace_of([[points([at], [power]) for at, power in rows]], start, 60)
    assert_array_equal(shuffled.seconds(), whole.seconds()[start:])


pairs = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6)


@given(pairs, pairs)
def test_spans_behave_as_sets_of_seconds(left, right):
    def seconds(spans):
        return {second for start, end in spans for second in range(start, end)}

    a, b = Spans.of(left), Spans.of(right)
    assert seconds(a & b) == seconds(left) & seconds(right)
    assert seconds(a | b) == seconds(left) | seconds(right)
    assert seconds(a - b) == seconds(left) - seconds(right)


def test_a_change_only_file_runs_on_into_the_next():
    early, late = points([0, 10], [1, 2], CHANGE_ONLY), points([500, 600], [3, 4], CHANGE_ONLY)
    whole = trace_of([[Points.joined([early, late])]], 0, 700)
    assert_array_equal(trace_of([[late], [early]], 0, 700).seconds(), whole.seconds())
