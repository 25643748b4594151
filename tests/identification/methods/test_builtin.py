import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from identification.datasets import plaid_features
from identification.methods.builtin import load_model
from identification.methods.builtin_fitting import fit_model
from identification.methods.networks import fit_networks
from identification.methods.trees import fit_trees


def quadrants(seed):
    inputs = np.random.default_rng(seed).normal(size=(4000, 3))
    return inputs, (inputs[:, 0] * inputs[:, 1] > 0) * np.where(inputs[:, 2] > 0, 1, 2)


def test_the_networks_learn_what_no_straight_line_can():
    networks = fit_networks(*quadrants(0), count=2, epochs=4)
    inputs, targets = quadrants(1)
    assert np.mean(networks.probabilities(inputs).argmax(axis=1) == targets) > 0.93


def test_the_stored_trees_vote_as_scikit_learns_do():
    forest = ExtraTreesClassifier(20, max_features=3, random_state=0).fit(*quadrants(0))
    inputs, _ = quadrants(1)
    votes = fit_trees(*quadrants(0), np.ones(4000), 20).votes(inputs, 3)
    assert np.abs(votes - forest.predict_proba(inputs)).mean() < 0.002


def test_a_refitted_model_knows_other_houses_and_survives_saving(datasets, tmp_path):
    plaid = plaid_features(datasets)
    out = np.isin(plaid.groups, np.unique(plaid.groups)[::4])
    model = fit_model(plaid.signatures[~out], plaid.labels[~out], plaid.groups[~out], effort=0.1)
    confidences = model.confidences(plaid.signatures[out])
    assert np.mean(model.kinds[confidences.kinds.argmax(axis=1)] == plaid.labels[out]) > 0.72
    model.save(tmp_path / "model.npz")
    again = load_model(tmp_path / "model.npz")
    np.testing.assert_equal(vars(again.confidences(plaid.signatures[out])), vars(confidences))
    assert again.kinds.tolist() == load_model().kinds.tolist()
