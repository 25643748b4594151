import math
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from energy.detection.outline import Label
from energy.detection.rules import UNSEEN, apply_rules
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Quality, Trace

LIMITS = Thresholds(standby_max_w=5, active_min_w=20, active_max_w=100, max_run_minutes=0.1)
START = 20_000 * DAY_S - 17


def second_by_second(powers, empties, limits, needs_presence):
    labels, was, run_s = [], None, 0
    for power, empty in zip(powers, empties, strict=True):
        if math.isnan(power):
            labels.append(-1)
            was, run_s = None, 0
            continue
        on = power >= limits.active_min_w or (power > limits.standby_max_w and bool(was))
        run_s = run_s + 1 if on else 0
        if on and was is False:
            labels.append(1)
        elif not on and was:
            labels.append(2)
        elif power >= 0.95 * limits.active_max_w or run_s > limits.max_run_minutes * 60:
            labels.append(3)
        elif on and needs_presence and empty:
            labels.append(4)
        else:
            labels.append(0)
        was = on
    return labels


stretches = st.lists(
    st.tuples(st.sampled_from([math.nan, -3, 0, 5, 6, 19, 20, 60, 94.9, 95, 300]), st.booleans(), st.integers(1, 9)),
    min_size=1,
    max_size=25,
)


@settings(max_examples=400)
@given(stretches, st.booleans(), st.sets(st.integers(1, 200), max_size=4))
def test_the_fast_rules_match_a_plain_loop_however_the_trace_is_split(rows, needs_presence, splits):
    powers, empties, lengths = zip(*rows, strict=True)
    powers, empties = np.repeat(powers, lengths), np.repeat(empties, lengths)
    power = Trace.from_seconds(START, powers)
    empty = Spans.where(np.arange(START, power.end + 1), empties)
    bounds = [START, *sorted(START + split for split in splits if split < len(powers)), power.end]

    labels, state = [], UNSEEN
    for start, end in pairwise(bounds):
        outline, states = apply_rules(
            power.between(start, end), empty, LIMITS, needs_presence=needs_presence, before=state
        )
        labels += outline.second_labels(start, end).tolist()
        state = states[-1]

    assert labels == second_by_second(powers.tolist(), empties, LIMITS, needs_presence)


def hourly(*means_w):
    return Trace.of(np.arange(len(means_w) + 1) * 3600, means_w, Quality.AVERAGED, 3600)


def test_hourly_means_prove_an_overload_but_claim_no_switch_or_overrun():
    outline, _ = apply_rules(hourly(0, 60, 60, 150, 0), Spans.of(), LIMITS, needs_presence=True)
    assert outline.label_seconds(0, DAY_S) == [4 * 3600, 0, 0, 3600, 0]


def test_an_hourly_mean_is_a_vacancy_only_if_the_home_was_empty_all_that_hour():
    outline, _ = apply_rules(hourly(60, 60, 60), Spans.of([(1800, 9000)]), LIMITS, needs_presence=True)
    assert outline.label_seconds(0, DAY_S)[Label.VACANCY] == 3600


def test_a_reading_equal_to_a_limit_counts_as_equal():
    limits = Thresholds(standby_max_w=0.3, active_min_w=0.7)
    outline, _ = apply_rules(Trace.from_seconds(0, [0, 0.7, 0.3]), Spans.of(), limits, needs_presence=False)
    assert outline.second_labels(0, 3).tolist() == [0, 1, 2]


def test_a_learned_limit_gives_way_to_the_admins():
    assert LIMITS.overridden({"standby_max_w": 50}) == Thresholds(50, 51, 100, 0.1)
    assert LIMITS.overridden({"active_min_w": 4}) == Thresholds(2, 4, 100, 0.1)
    assert LIMITS.overridden({"active_min_w": 400}) == Thresholds(5, 400, None, 0.1)
