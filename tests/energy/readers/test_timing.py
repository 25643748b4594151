import numpy as np
import pytest

from energy.readers.readings import Form, Timing
from energy.readers.timing import CHANGE_ONLY, infer_timing


def stamps(gaps_s):
    return (np.cumsum([1_773_446_400, *gaps_s]) * 1000).astype(np.int64)


@pytest.mark.parametrize(
    ("gaps_s", "timing"),
    [
        ([], Timing.regular(1)),
        ([0.1] * 50, Timing.regular(1)),
        ([60] * 9, Timing.regular(60)),
        ([60] * 9 + [6000], Timing.regular(60)),
        ([299, 300, 302, 300, 9001], Timing(Form.SAMPLES, 300, 450, 300)),
        ([1, 2, 3, 5] * 10 + [9000], Timing(Form.CHANGES, 3, 60, 3)),
        ([2, 7, 30, 300] * 10 + [9000], Timing(Form.CHANGES, 30, 900, 30)),
    ],
)
def test_the_stamps_give_the_step_and_the_sources_own_limit(gaps_s, timing):
    assert infer_timing(stamps(gaps_s)) == timing


def test_a_source_whose_few_values_never_repeat_reports_changes():
    at_ms = stamps(([1] * 9 + [700]) * 20)
    assert infer_timing(at_ms, np.arange(len(at_ms)) % 3.0) == CHANGE_ONLY
    assert infer_timing(at_ms, np.random.default_rng(0).random(len(at_ms))) == Timing.regular(1)
