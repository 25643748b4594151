import subprocess
import sys

import numpy as np

from energy.disaggregation import runtime
from energy.disaggregation.features import features
from energy.disaggregation.targets import WINDOW_SLOTS
from energy.disaggregation.training import appliances, recordings
from energy.disaggregation.training.examples import Examples
from energy.disaggregation.training.library import library_of
from energy.disaggregation.training.recordings import Home
from energy.disaggregation.training.shapes import Shapes
from energy.evaluation.split.appliances import scores, split
from households.kinds import Kind

DAY = 17_280


def home_of(**circuits_w):
    mains_w = 120 + np.random.default_rng(0).normal(0, 2, DAY) + sum(circuits_w.values())
    return Home("made up", 0, 5, mains_w.astype("f4"), circuits_w)


def kitchen():
    draw, kettle_w = Shapes(7), np.zeros(DAY)
    for at in (5000, 9000, 13_000):
        kettle_w[at : at + 30] = 2400
    return home_of(fridge=appliances.fridge(draw, DAY, american=True), kettle=kettle_w)


def test_a_home_is_shown_the_appliances_that_it_has_and_no_others():
    home = kitchen()
    assert set(split(home, home.mains_w)) == {Kind.FRIDGE, Kind.KETTLE}
    assert [score.f1 > 0.9 for score in scores(home, DAY)] == [True, True]


def test_a_steady_load_is_no_appliance():
    home = home_of(heater=np.repeat([0, 2000, 0], DAY // 3))
    assert split(home, home.mains_w) == {}


def test_estimates_are_unknown_where_the_mains_is_and_never_exceed_it():
    home = kitchen()
    home.mains_w[6000:7200] = np.nan
    together_w, mains_w = sum(split(home, home.mains_w).values()), home.mains_w.reshape(-1, 6).mean(axis=1)
    assert (np.isnan(together_w) == np.isnan(mains_w)).all()
    assert np.nanmax(together_w / mains_w) < 1.002


def test_splitting_needs_no_tensorflow():
    script = (
        "import sys, numpy; from energy.disaggregation.candidates import candidates;"
        f"candidates(numpy.ones({6 * WINDOW_SLOTS}, 'f4')); sys.exit('tensorflow' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_shipped_network_is_small_and_learned_from_no_home_that_checks_it():
    assert runtime.NETWORK.stat().st_size < 5e6
    assert not set(recordings.TRAINING) & {*recordings.VALIDATION, *recordings.TEST}
    assert not [name for name in recordings.TRAINING if name.startswith(("redd", "egauge"))]


def test_it_splits_a_real_home_that_it_has_not_seen(datasets):
    home = recordings.home(datasets, "refit-18-day")
    found = {score.kind: score.f1 for score in scores(home, len(home.mains_w))}
    assert found.keys() == {Kind.FRIDGE, Kind.DISHWASHER}
    assert min(found.values()) > 0.8


def test_trained_networks_give_their_mean_through_the_runtime():
    from energy.disaggregation.training import fitting, network

    draw, home = Shapes(1), kitchen()
    kinds = {
        "microwave": appliances.microwave,
        "dishwasher": appliances.dishwasher,
        "washing": appliances.washing_machine,
    }
    plugs = [(name, np.pad(made(draw, american=False)(), 10)) for name, made in kinds.items()]
    library = library_of([*home.circuits_w.items(), *plugs, ("lamp", np.repeat([0, 60, 0], 100))])
    first, again = (Examples([home], library, seed=3).batch(4) for _ in range(2))
    assert np.array_equal(first[0], again[0])

    members = [fitting.fit(Examples([home], library, seed=3), steps=2, seed=3), network.build().get_weights()]
    inputs = features(np.resize(home.mains_w, 6 * WINDOW_SLOTS))
    model, mean = network.build(), 0
    for weights in members:
        model.set_weights(weights)
        mean += model(inputs[None])[0].numpy() / 2
    answer = runtime.Network(fitting.converted(members))(inputs)
    assert (np.abs(answer - mean) < 0.01 * np.abs(mean).max(axis=0)).all()
