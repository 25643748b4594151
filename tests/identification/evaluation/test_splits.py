import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from identification.evaluation.splits import Split, deal, hold_out, switching_only
from tests.identification.sine_loads import sine_load


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 8)), min_size=1), st.integers(2, 5))
def test_no_group_is_on_both_sides_and_no_row_is_tested_twice_or_on_an_unseen_label(rows, folds):
    labels, groups = zip(*rows, strict=True)
    splits = hold_out(labels, deal(labels, groups, folds))
    for split in splits:
        assert not {groups[row] for row in split.train} & {groups[row] for row in split.test}
        assert {labels[row] for row in split.test} <= {labels[row] for row in split.train}
    tested = [row for split in splits for row in split.test]
    assert len(tested) == len(set(tested))


def test_each_label_is_spread_over_the_folds_and_a_lone_capture_only_teaches():
    folds = deal(list("aaaaaabbbc"), range(10), 3)
    assert np.bincount(folds[:6]).tolist() == [2, 2, 2]
    assert sorted(folds[6:9]) == [0, 1, 2]
    assert folds[9] == -1


def test_only_switches_that_training_saw_are_tested():
    loads = [sine_load(1, direction=direction) for direction in ("on", "on", "off", "on", "off", None)]
    assert switching_only(Split([0, 1, 2], [3, 4, 5]), loads, list("abaaaa")).test == [3]
