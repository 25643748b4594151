from dataclasses import replace

import numpy as np
import pytest

from households.refusal import Refusal
from identification.methods.trajectory_knn import TrajectoryKnn, amplitudes, binary_trajectory
from tests.identification.sine_loads import sine_load


def test_a_resistor_draws_the_rising_diagonal_whatever_its_size():
    for peak_a in (0.1, 10):
        grid = binary_trajectory(sine_load(peak_a))[::-1]
        assert grid.diagonal().all()
        assert np.abs(np.subtract(*grid.nonzero())).max() <= 1


def test_a_coil_draws_an_unbroken_ring():
    grid = binary_trajectory(sine_load(1, lag=np.pi / 2))
    assert not grid[8:20, 8:20].any()
    assert grid.any(axis=0).all()
    assert grid.any(axis=1).all()


def test_amplitudes_are_fundamental_power_and_odd_harmonics():
    load = sine_load(2 * np.sqrt(2), lag=np.pi / 6, third_a=0.5)
    assert amplitudes(load) == pytest.approx([460 * np.sqrt(3) / 2, 230, 2 * np.sqrt(2), 0.5, 0, 0], abs=1e-6)


def test_a_vote_is_trajectory_similarity_over_class_size_plus_amplitude_similarity():
    small, large = sine_load(1, lag=0.5), sine_load(2, lag=0.5)
    model = TrajectoryKnn().fit([small, large, large], ["small", "large", "large"])
    distance = np.linalg.norm(amplitudes(small) - amplitudes(large))
    assert model.votes_by_k([small])[0, -1] == pytest.approx([2 * (1 / 2 + 1 / (1 + distance)), 1 + 1])


def test_weighting_keeps_a_rare_appliance_from_being_outvoted():
    loads, labels = [sine_load(1, lag=0.5)] + [sine_load(1, lag=0.6)] * 14, ["rare"] + ["common"] * 14
    answers = [TrajectoryKnn(weighted=w, use_amplitudes=False).fit(loads, labels).predict(loads[:1])[0] for w in (0, 1)]
    assert answers == ["common", "rare"]


def test_across_mains_voltages_only_power_is_compared():
    model = TrajectoryKnn(k=1).fit([sine_load(10, 0.3, mains_v=115), sine_load(1, 1.2, mains_v=115)], ["a", "b"])
    assert model.votes_by_k([sine_load(5, 0.3, mains_v=230)])[0, 0] == pytest.approx([2, 0])


def test_a_library_of_one_appliance_is_refused():
    with pytest.raises(Refusal, match="at least two different appliances"):
        TrajectoryKnn().fit([sine_load(1), sine_load(1)], ["lamp", "lamp"])


@pytest.mark.parametrize("first_half", [0, 1])
def test_a_load_on_alternate_cycles_is_measured_whole_from_either_zero(first_half):
    load = sine_load(8)
    conducts = np.repeat((np.arange(10) - first_half) % 4 < 2, 128).reshape(5, -1)
    assert amplitudes(replace(load, current_a=load.current_a * conducts)) == pytest.approx(amplitudes(load), abs=1e-6)
