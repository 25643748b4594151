import io
from argparse import ArgumentParser

import pytest

from households.refusal import Refusal
from identification.evaluation import command
from identification.evaluation.trials import TRIALS


def table(root, arguments):
    parser, out = ArgumentParser(), io.StringIO()
    command.add_arguments(parser)
    command.run(vars(parser.parse_args(arguments.split())) | {"datasets": root}, out)
    header, _, *rows = (
        [cell.strip(" *") for cell in line.strip("|").split("|")] for line in out.getvalue().splitlines()
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_the_trajectory_and_the_elm_reach_the_published_accuracy_on_hfhad(datasets):
    rows = table(datasets, "--set hfhad --method knn --method elm --method svm-gmm --ablations none")
    assert [row["Method"] for row in rows] == ["knn", "elm"]
    assert all(float(row["Accuracy"].rstrip("%")) >= 98.9 for row in rows)


def test_pitt_is_scored_by_bench_with_and_without_the_mixtures(datasets):
    rows = table(datasets, "--set pitt --method svm-gmm")
    assert [row["Method"] for row in rows] == ["svm-gmm", "svm-gmm, without the mixtures"]
    assert all("bench" in row["Split"] and float(row["Macro-F1"]) > 0.9 for row in rows)


def test_a_switch_on_and_its_switch_off_stay_on_one_side_of_a_plaid_split(datasets):
    trial = TRIALS["plaid-cycles"]
    folds = trial.folds(trial.read(datasets))
    assert folds[0:20:2].tolist() == folds[1:20:2].tolist()
    assert set(folds[:20]) == {0, 1, 2}


@pytest.mark.parametrize("name", command.SETS)
def test_a_missing_set_is_refused_by_name(tmp_path, name):
    with pytest.raises(Refusal, match=name.split("-")[0]):
        table(tmp_path, f"--set {name}")
