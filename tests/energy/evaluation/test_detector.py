import gzip
import io

import numpy as np
import pytest

from energy.evaluation.detector import classifiers, command, tables
from households.refusal import Refusal


def test_the_five_classifiers_are_scored_under_both_splits(tmp_path, monkeypatch):
    monkeypatch.setattr(classifiers, "FOLDS", 2)
    monkeypatch.setattr(classifiers, "_STEPS", 40)
    monkeypatch.setattr(classifiers, "_EPOCHS", 3)
    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=600)
    rows = np.column_stack([labels[:, None] + rng.uniform(0, 0.3, (600, 5)), labels])
    (tmp_path / "himeur").mkdir()
    for name in ("DRED", "QUD"):
        with gzip.open(tmp_path / "himeur" / f"{name}.csv.gz", "wt") as file:
            np.savetxt(file, rows, delimiter=",")
    out = io.StringIO()
    command.run({"datasets": tmp_path, "parts": ["himeur"]}, out)
    table = [line.strip("| ").split(" | ") for line in out.getvalue().splitlines() if line.startswith("| Himeur DRED")]
    assert [row[1] for row in table] == ["CNN", "LDA", "kNN", "Random forest", "SVM"]
    assert all(float(row[3]) > 0.6 and float(row[5]) > 0.6 for row in table)
    assert "nothing injected" in out.getvalue()


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(Refusal, match=r"DRED\.csv\.gz"):
        command.run({"datasets": tmp_path, "parts": ["himeur"]}, io.StringIO())


def test_himeurs_table_keeps_every_row_and_no_label_among_its_inputs(datasets):
    table = tables.himeur(datasets, "QUD")
    assert len(table.labels) == len(table.index) == 46_930
    assert table.pictures.shape[1:] == (1, 5)
