import numpy as np
import pytest

from identification.methods import forest_ranking, genetic_search
from identification.methods.elm import Elm
from identification.methods.ga_elm import GaElm
from identification.methods.steady_features import FEATURES, steady_features
from tests.identification.sine_loads import library, sine_load


def test_a_sine_has_its_textbook_features():
    values = dict(zip(FEATURES, steady_features(sine_load(2)), strict=True))
    expected = {
        "RMS": np.sqrt(2),
        "peak to peak": 4,
        "shape factor": np.pi / 8**0.5,
        "crest factor": np.sqrt(2),
        "kurtosis factor": 1.5,
        "frequency centroid": 50,
    }
    assert len(values) == 29
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=1e-3)


def test_equal_first_and_third_harmonics_centre_on_the_second():
    values = dict(zip(FEATURES, steady_features(sine_load(1, third_a=1)), strict=True))
    assert (values["frequency centroid"], values["frequency spread"]) == pytest.approx((100, 50))


def test_a_dead_current_has_finite_features():
    assert np.isfinite(steady_features(sine_load(0))).all()


def test_the_forest_ranks_the_telling_feature_far_above_noise():
    random = np.random.default_rng(0)
    features = random.normal(size=(120, 5))
    importance = forest_ranking.importance(features, (features[:, 3] > 0).astype(int), random, forests=2)
    assert importance[3] > 3 * np.abs(np.delete(importance, 3)).max()


@pytest.mark.parametrize("hidden_nodes", [8, 50])
def test_held_out_answers_equal_those_of_a_machine_fitted_without_the_example(hidden_nodes):
    random = np.random.default_rng(0)
    features, one_hot = random.uniform(-1, 1, (20, 4)), np.eye(2)[random.integers(2, size=20)]
    weights = random.uniform(-1, 1, (5, hidden_nodes))
    without = Elm.solve(features[1:], one_hot[1:], weights).outputs(features[:1])[0]
    assert Elm.solve(features, one_hot, weights).held_out[0] == pytest.approx(without, abs=1e-4)


def test_the_genetic_search_nears_the_minimum_and_never_loses_its_best():
    def cost(genes):
        return np.square(genes - 0.5).mean()

    best, curve = genetic_search.minimise(cost, 20, np.random.default_rng(0), population=20, generations=60)
    assert cost(best) == curve[-1, 0] < curve[0, 0] / 10
    assert (np.diff(curve[:, 0]) <= 0).all()


def test_selection_keeps_the_head_of_the_ranking_and_evolution_lowers_the_error():
    model = GaElm().fit(*library(6))
    assert model.selected_ == list(model.ranking_)[: len(model.selected_)]
    assert model.elimination_[len(model.selected_) - 1] == max(model.elimination_)
    assert model.curve_[-1, 0] < model.curve_[0, 0]


@pytest.mark.parametrize("each", [1, 2, 3])
def test_a_few_captures_are_enough(each):
    unseen, truth = library(5, first_seed=50)
    assert GaElm().fit(*library(each)).predict(unseen).tolist() == truth
