import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from energy.detection.cnn.glitches import corrupted, flaky, repaired
from energy.detection.cnn.injection import injected
from energy.detection.cnn.inputs import AHEAD_S, BEHIND_S, COLUMNS, Scale, distinct, pictures, windows
from energy.detection.cnn.labelling import faultless_labels
from energy.detection.cnn.signal import Signal, spans_of
from energy.detection.outline import Label
from energy.detection.thresholds import Thresholds
from energy.series.spans import Spans
from energy.series.trace import Quality, Trace

LIMITS = Thresholds(5, 20, 200, 0.25)
SCALE = Scale(0, 40, 240)
stretches = st.lists(
    st.tuples(st.integers(1, 9), st.sampled_from([np.nan, 0, 0, 3, 10, 60, 60, 100, 230]), st.booleans()), min_size=1
)


def signal_of(*rows):
    """From (seconds, watts) or (seconds, watts, empty)."""
    seconds = [row[0] for row in rows]
    power_w = np.repeat([row[1] for row in rows], seconds).astype(np.float32)
    return Signal(power_w, np.repeat([any(row[2:]) for row in rows], seconds))


def each_picture(signal):
    seen = windows(signal, LIMITS, SCALE)
    return pictures(seen.keys, SCALE.centre)[seen.index]


@given(stretches, stretches, stretches)
def test_a_picture_never_depends_on_more_than_five_seconds_ahead(past, one_future, another):
    shared = len(signal_of(*past)) - AHEAD_S
    first, second = (each_picture(signal_of(*past, *future)) for future in (one_future, another))
    assert AHEAD_S <= 5
    assert np.array_equal(first[: max(shared, 0)], second[: max(shared, 0)])


@given(stretches)
def test_sharing_keys_gives_each_second_its_own_window(rows):
    signal = signal_of(*rows)
    seen = windows(signal, LIMITS, SCALE)
    codes = seen.keys[seen.index, :COLUMNS]
    assert np.array_equal(codes[1:, :-1], codes[:-1, 1:])
    assert np.array_equal(codes[:, BEHIND_S] & 1, signal.empty)


@given(stretches, stretches)
def test_a_past_that_is_skipped_still_shows_in_the_pictures_after_it(past, rows):
    signal, skip_s = signal_of(*past, *rows), len(signal_of(*past))
    seen = windows(signal, LIMITS, SCALE, skip_s=skip_s)
    assert np.array_equal(pictures(seen.keys, SCALE.centre)[seen.index], each_picture(signal)[skip_s:])


@given(stretches, st.booleans(), st.booleans())
def test_nothing_beyond_a_signals_extent_shows_in_its_readings_pictures_or_labels(rows, empty_before, empty_after):
    signal = signal_of((100, np.nan, empty_before), (1, 60), *rows, (100, np.nan, empty_after))
    part = signal[signal.extent]
    assert len(part) < len(signal)
    assert np.array_equal(each_picture(part)[part.known], each_picture(signal)[signal.known])
    assert np.array_equal(faultless_labels(signal, LIMITS), repaired(signal, LIMITS).rule_labels(LIMITS))


def test_distinct_rows_give_back_every_row():
    keys = np.random.default_rng(0).integers(2, size=(500, 7)).astype(np.uint16)
    kept, index = distinct(keys)
    assert np.array_equal(kept[index], keys)
    assert len(kept) == len(np.unique(keys, axis=0))


def test_a_steady_day_has_few_distinct_pictures():
    assert len(windows(signal_of((40_000, 0), (40_000, 100)), LIMITS, SCALE).keys) < 120


def test_on_a_flaky_meter_a_run_is_timed_from_its_start_and_across_a_dropout():
    signal = signal_of((9, 2), (3, 0), (6, 100), (2, 0), (20, 60))
    seen = windows(signal, LIMITS, SCALE, np.ones(len(signal), bool))
    assert np.flatnonzero(seen.keys[seen.index, COLUMNS + 2]).tolist() == list(range(12 + 15, 40))


def test_means_and_slow_readings_are_unknown_to_the_detector():
    traces = [
        Trace.of([0, 2], [50], Quality.SAMPLED, 10),
        Trace.of([2, 4], [50], Quality.SAMPLED, 60),
        Trace.of([4, 6], [50], Quality.AVERAGED, 2),
    ]
    signal = Signal.of(Trace.joined(traces), Spans.of([(0, 6)]), needs_presence=False)
    assert signal.known.tolist() == [True, True, False, False, False, False]
    assert not signal.empty.any()


def test_each_fault_touches_half_a_per_cent_of_its_seconds():
    clean = signal_of((100_000, 2), (200_000, 100))
    seen = corrupted(clean, LIMITS, np.random.default_rng(0))
    assert (seen.power_w[:100_000] == 2).all()
    assert (seen.power_w[100_000:] == 0).mean() == pytest.approx(0.005, rel=0.15)
    assert seen.empty.mean() == pytest.approx(0.005, rel=0.15)
    assert np.median(spans_of(seen.empty).lengths_s) == 2


def test_repair_gives_back_the_clean_labels_of_a_faulty_recording():
    clean = signal_of((500, 0), (20_000, 100), (5000, 100, True), (500, 0))
    seen = corrupted(clean, LIMITS, np.random.default_rng(0))
    assert (seen.rule_labels(LIMITS) != clean.rule_labels(LIMITS)).sum() > 500
    assert np.array_equal(repaired(seen, LIMITS).rule_labels(LIMITS), clean.rule_labels(LIMITS))


def test_a_real_break_that_winds_down_is_not_repaired_on_a_sound_meter():
    signal = signal_of(*[(50, 100), (1, 30), (2, 0), (1, 60)] * 5, (50, 100))
    assert not flaky(signal.power_w, LIMITS).any()
    assert np.array_equal(repaired(signal, LIMITS).power_w, signal.power_w)


def test_injection_adds_the_labels_that_a_recording_lacks_only_while_it_runs():
    limits = Thresholds(5, 20, 200)
    clean = signal_of((5000, 0), (5000, 100), (5000, 0))
    eventful = injected(clean, limits, np.random.default_rng(0))
    assert set(eventful.rule_labels(limits)) == set(Label)
    assert np.array_equal(eventful.on(limits), clean.on(limits))
