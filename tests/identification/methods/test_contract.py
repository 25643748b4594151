"""What `methods/contract.py` promises, for every method in the registry."""

from copy import deepcopy

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from households.refusal import Refusal
from identification.methods import DEFAULT, METHODS
from identification.methods.answer import examine
from identification.methods.contract import Method
from identification.waveform.simulation import Run, as_csv, simulate

KINDS = ["vacuum", "laptop", "fridge"]
QUICK = {"gaf": {"cycles": 1}, "elm": {"generations": 3}}


def load(kind, seed, **options):
    return examine(as_csv(simulate([Run(kind, 0.1)], duration_s=0.8, seed=seed, **options))).load


@pytest.fixture(scope="module")
def library():
    labels = KINDS * 3
    return [load(kind, seed) for seed, kind in enumerate(labels)], labels


@pytest.fixture(scope="module")
def unseen():
    return [load(kind, 50 + seed) for seed, kind in enumerate(KINDS)]


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return METHODS[request.param].create(**QUICK.get(request.param, {}))


@pytest.fixture(scope="module")
def fitted(method, library):
    return clone(method).fit(*library)


def test_the_default_is_listed_first():
    assert next(iter(METHODS)) == DEFAULT


def test_it_is_a_classifier_whose_constructor_only_stores_parameters(method):
    assert isinstance(method, Method)
    assert is_classifier(method)
    assert vars(type(method)()) == type(method)().get_params()


def test_it_names_captures_that_it_has_not_seen(fitted, unseen):
    assert fitted.classes_.tolist() == sorted(KINDS)
    assert fitted.predict(unseen).tolist() == KINDS
    assert fitted.score(unseen, KINDS) == 1


def test_each_row_of_probabilities_sums_to_one_and_stands_alone(fitted, unseen):
    together = fitted.predict_proba(unseen)
    assert together.shape == (3, 3)
    assert together.min() >= 0
    assert together.sum(axis=1) == pytest.approx(1)
    assert fitted.predict_proba(unseen[1:2])[0] == pytest.approx(together[1], abs=1e-5)


def test_it_answers_for_another_rate_and_mains(fitted):
    abroad = load("laptop", 7, rate_hz=4000, mains_hz=60, mains_v=120)
    assert fitted.predict_proba([abroad]).sum() == pytest.approx(1)


def test_the_same_library_gives_the_same_model_and_is_left_alone(method, fitted, library, unseen):
    loads, labels = deepcopy(library)
    again = clone(method)
    assert again.fit(loads, labels) is again
    assert again.predict_proba(unseen) == pytest.approx(fitted.predict_proba(unseen), abs=1e-5)
    assert labels == library[1]
    assert all(
        np.array_equal(one.current_a, load(kind, seed).current_a)
        for seed, (one, kind) in enumerate(zip(loads, labels, strict=True))
    )


def test_one_example_of_each_of_two_labels_is_enough(method, library):
    loads = library[0][:2]
    assert clone(method).fit(loads, ["Küche", "1"]).predict(loads).tolist() == ["Küche", "1"]


def test_an_empty_library_is_refused(method):
    with pytest.raises(Refusal):
        clone(method).fit([], [])
