import json

import pytest

from households.refusal import Refusal
from identification.evaluation.comparison import compare
from identification.evaluation.scoring import macro_f1
from identification.methods.answer import Identifier
from tests.identification.sine_loads import library, sine_load


def test_a_comparison_is_json_with_everything_that_the_page_draws():
    loads, labels = library(3, direction="on")
    shares = []
    result = compare(loads, labels, range(9), methods=["knn", "elm", "svm-gmm"], progress=shares.append)
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert [entry["confusion"] for entry in result["methods"]] == [[[3, 0, 0], [0, 3, 0], [0, 0, 3]]] * 3
    assert result["knn_by_k"]["k"] == [1, 2, 3, 4, 5, 6]
    assert [len(scores) for scores in result["knn_by_k"]["macro_f1"].values()] == [6] * 4
    assert len(result["feature_ranking"]) == len(result["elimination"]) == 29
    assert len(result["ga_curve"]["best"]) == 61
    assert shares[-1] == 1


def test_a_confusion_row_is_the_truth_and_a_column_the_answer():
    loads = [sine_load(peak_a) for peak_a in (1, 1, 1, 9, 9, 9, 1.1)]
    [knn] = compare(loads, list("aaabbbb"), range(7), methods=["knn"])["methods"]
    assert knn["confusion"] == [[3, 0], [1, 3]]
    assert knn["accuracy"] == pytest.approx(6 / 7)


def test_a_method_that_cannot_run_says_why_and_the_others_go_on():
    result = compare(*library(2), range(6), methods=["svm-gmm", "knn"])
    assert "switched on or off" in result["methods"][0]["refusal"]
    assert result["methods"][1]["accuracy"] == 1


def test_a_label_with_one_capture_is_named_as_untested():
    loads, labels = library(2)
    assert compare(loads, labels, [0, 1, 2, 3, 4, 4], methods=["knn"])["untested"] == ["laptop"]


@pytest.mark.parametrize("labels", ["", "ab", "aaa"])
def test_a_library_that_cannot_be_split_is_refused(labels):
    with pytest.raises(Refusal, match="two captures"):
        compare([sine_load(1) for _ in labels], list(labels), range(len(labels)))


def test_macro_f1_is_the_mean_over_the_tested_labels():
    assert macro_f1(list("aabb"), list("acbb")) == pytest.approx((2 / 3 + 1) / 2)


def test_a_capture_that_an_upload_would_not_name_is_not_counted_right():
    loads, labels = [sine_load(peak_a) for peak_a in (1, 1, 1, 9, 9, 9, 20)], list("aaabbbb")
    given = Identifier("wattward", loads[:-1], labels[:-1]).verdict(loads[-1]).label
    [own] = compare(loads, labels, range(7), methods=["wattward"])["methods"]
    assert given is None
    assert (own["right"], own["wrong"], own["not_sure"], own["not_sure_by_label"]) == (6, 0, 1, [0, 1])
    assert own["accuracy"] == pytest.approx(6 / 7)
