import base64
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from energy.readers.readings import Form, Timing
from energy.series import codec, columns
from energy.series.codec import Packed, pack, unpack
from energy.series.tracing import Points, trace_of
from households.refusal import Refusal

TIMING = Timing.regular(1, Form.MEANS)
MIDNIGHT_MS = 1_700_006_400_000
# Negative zero, both infinities, three NaNs, and the least and greatest floats.
ODD_BITS = [0x80000000, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00001, 0x7F800001, 1, 0x7F7FFFFF, 0xFFFFFFFF]
RELEASED = json.loads(Path(__file__).with_name("released_segments.json").read_text())


def scattered(count, span):
    """Looks random, and is the same in every version of NumPy."""
    return np.array([pow(48_271, n + 1, 2**31 - 1) % span for n in range(count)])


def sample(shape, *, even):
    """Between them, the shapes use each predictor, escapes and shifted-out bits."""
    steps = np.arange(700)
    values = {
        "ramp": steps // 2 / 4,
        "levels": (steps // 64 * 500 + scattered(700, 9)) / 10 * (steps % 300 > 20),
        "noise": scattered(700, 1000) - 300.0,
    }[shape].astype(np.float32)
    values.view(np.uint32)[100 : 100 + len(ODD_BITS)] = ODD_BITS
    at_ms = MIDNIGHT_MS + steps * 1000 + (0 if even else scattered(700, 40) + (steps > 400) * 3_600_000)
    return Points(TIMING, at_ms, values)


def assert_same(found, points):
    assert found.at_ms.tolist() == points.at_ms.tolist()
    assert found.values.dtype == np.float32
    assert found.values.tobytes() == points.values.tobytes()


@pytest.mark.parametrize("name", RELEASED)
def test_bytes_that_a_release_stored_are_still_read_bit_for_bit(name):
    tag, shape = name.split()
    points = sample(shape, even=tag.startswith("even"))
    [packed] = pack(points)
    assert_same(unpack(packed._replace(codec=tag, data=base64.b64decode(RELEASED[name]))), points)


def test_every_tag_has_stored_bytes_to_be_checked_against():
    assert {name.split()[0] for name in RELEASED} == set(codec.TAGS)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    seed=st.integers(0, 2**32),
    count=st.sampled_from([1, 499, 500, 1025, 9000]),
    distinct=st.sampled_from([1, 2, 300, 70_000]),
    repeats=st.sampled_from([1, 7, 2000]),
    jitter_ms=st.sampled_from([1, 2, 900, 9000]),
)
def test_any_bits_and_stamps_come_back_as_they_were(seed, count, distinct, repeats, jitter_ms):
    random = np.random.default_rng(seed)
    table = np.append(random.integers(0, 2**32, distinct), ODD_BITS[: distinct - 1]).astype(np.uint32)
    values = random.choice(table, count).repeat(repeats)[:count].view(np.float32)
    points = Points(TIMING, MIDNIGHT_MS + (1 + random.integers(0, jitter_ms, count)).cumsum(), values)
    [packed] = pack(points)
    assert_same(unpack(packed._replace(data=memoryview(packed.data))), points)


@pytest.mark.parametrize("period", [(-500, -400), (0, 1), (200, 330), (650, 5000), (4000, 5000)])
def test_part_of_a_day_is_the_same_from_either_codec(period):
    points, period = sample("levels", even=True), tuple(MIDNIGHT_MS // 1000 + second for second in period)
    [tabled], [plain] = pack(points), pack(points, quick=True)
    assert (tabled.codec, plain.codec) == ("even-2", "even-1")
    assert_same(unpack(tabled, period), unpack(plain, period))


@pytest.mark.parametrize("block", [0, 16, 1024])
@pytest.mark.parametrize("longest_run", [1, 3, 40])
def test_any_part_of_a_column_comes_back_as_it_was(block, longest_run, monkeypatch):
    monkeypatch.setattr(columns, "_best_block", lambda places: block)
    rng = np.random.default_rng(0)
    words = (rng.standard_cauchy(3000) * 100).astype(np.int32).repeat(rng.integers(1, longest_run + 1, 3000))
    column = columns.Reader(b"".join(columns.parts_of(words))).column(len(words))
    for first, last in [(0, 0), (0, len(words) - 1), *np.sort(rng.integers(len(words), size=(50, 2))).tolist()]:
        assert np.array_equal(column.words(first, last + 1), words[first : last + 1])


@pytest.mark.parametrize("period", [(-500, -400), (0, 1), (200, 330), (650, 5000), (4000, 5000)])
def test_part_of_a_jittered_day_gives_the_trace_that_all_of_it_does(period):
    period = tuple(MIDNIGHT_MS // 1000 + second for second in period)
    (packed,) = pack(replace(sample("levels", even=False), timing=Timing.regular(1, Form.SAMPLES)))
    assert len(unpack(packed, period).at_ms) < packed.count
    part, everything = (trace_of([[unpack(packed, each)]], *period).seconds() for each in (period, None))
    assert np.array_equal(part, everything, equal_nan=True)


def test_noise_about_a_level_takes_little_more_than_its_entropy():
    random = np.random.default_rng(0)
    values = random.normal(80, 0.8, 86_400).round(1).astype(np.float32)  # 5.05 bits
    [packed] = pack(Points(TIMING, MIDNIGHT_MS + np.arange(86_400) * 1000, values))
    assert len(packed.data) * 8 / packed.count < 5.4


def test_an_unknown_tag_asks_for_an_upgrade():
    with pytest.raises(Refusal, match="newer Wattward"):
        unpack(Packed(0, 0, 1, "means", 1, 1, 1, "even-9", b""))
