import numpy as np
import pytest

from households.refusal import Refusal
from identification.methods.svm_gmm import SvmGmm
from identification.methods.transient_features import FEATURES, transient_features
from tests.identification.sine_loads import library, sine_load


def test_a_switch_on_has_the_features_worked_out_on_paper():
    load = sine_load(np.sqrt(2), lag=np.pi / 3, direction="on", inrush=5)
    rms_a, absolute_a = np.sqrt((25 + 3) / 4), 8**0.5 / np.pi
    expected = [5 * 2**0.5, 10 * 2**0.5, rms_a, rms_a, rms_a / (2 * absolute_a), np.pi / 3, 250, 18.4, 230]
    assert len(FEATURES) == 12
    assert transient_features(load, load.transient) == pytest.approx(
        [*expected, 20 * absolute_a, 0, 0], rel=1e-3, abs=1e-9
    )


@pytest.mark.parametrize("each", [1, 2, 3, 25])
@pytest.mark.parametrize("mixtures", [False, True])
def test_few_or_many_switches_are_enough(each, mixtures):
    unseen, truth = library(3, first_seed=500, direction="on")
    assert SvmGmm(mixtures).fit(*library(each, direction="on")).predict(unseen).tolist() == truth


def test_inrush_tells_apart_loads_that_run_alike():
    inrushes = [1, 6] * 4
    loads = [sine_load(1, direction="on", inrush=inrush, seed=n) for n, inrush in enumerate(inrushes)]
    labels = list(map(str, inrushes))
    assert SvmGmm().fit(loads[:4], labels[:4]).predict(loads[4:]).tolist() == labels[4:]


def test_on_and_off_have_separate_models():
    loads = [sine_load(peak_a, direction=direction) for direction in ("on", "off") for peak_a in (1, 5)]
    assert SvmGmm().fit(loads, ["a", "b", "b", "a"]).predict(loads).tolist() == ["a", "b", "b", "a"]


def test_the_answer_is_the_weighted_sum_of_the_svm_and_the_mixtures():
    loads, labels = library(3, direction="off")
    fused, alone = (SvmGmm(mixtures).fit(loads, labels) for mixtures in (True, False))
    weight = fused.models_["off"].mixture_weight
    certain = fused.classes_ == np.array(labels)[:, None]
    assert weight > 0
    assert fused.predict_proba(loads) == pytest.approx((1 - weight) * alone.predict_proba(loads) + weight * certain)


def test_what_it_was_not_taught_is_refused_with_the_cause():
    with pytest.raises(Refusal, match="moment of switching"):
        SvmGmm().fit(*library(2))
    model = SvmGmm().fit(*library(1, direction="on"))
    with pytest.raises(Refusal, match="switched on or off"):
        model.predict([sine_load(1)])
    with pytest.raises(Refusal, match="being switched off"):
        model.predict([sine_load(1, direction="off")])
