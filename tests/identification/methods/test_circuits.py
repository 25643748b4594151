import numpy as np
import pytest

from identification.methods import circuits
from identification.methods.catalogue import DESIGNS, Design, simulated
from identification.methods.families import HEATING


def units(circuit, power_w=100, filter_uf=None, high_mains=True):
    design = Design(HEATING, circuit, 1, (power_w, power_w), filter_uf)
    return simulated([design], 400, high_mains, np.random.default_rng(0))[0]


def test_every_design_draws_real_power_and_has_finite_traits():
    traits, families = simulated(DESIGNS, 2000, True, np.random.default_rng(0))
    assert np.isfinite(traits.inputs()).all()
    assert (np.abs(traits.lag_deg) < 90).all()
    assert len(families) == len(traits.lag_deg)


def test_a_resistor_is_in_phase_and_draws_its_power():
    traits = units(circuits.resistor)
    assert np.abs(traits.lag_deg).max() < 1e-6
    assert np.median(traits.apparent_va) == pytest.approx(100, rel=0.03)


@pytest.mark.parametrize(("high_mains", "mains_v", "mains_hz"), [(False, 120, 60), (True, 230, 50)])
def test_a_filter_capacitor_leads_by_its_reactive_power(high_mains, mains_v, mains_hz):
    lead_deg = np.degrees(np.arctan(2 * np.pi * mains_hz * 1e-6 * mains_v**2 / 100))
    traits = units(circuits.resistor, filter_uf=(1, 1), high_mains=high_mains)
    assert np.median(traits.lag_deg) == pytest.approx(-lead_deg, rel=0.1)


def test_a_half_wave_resistor_has_the_even_harmonics_of_its_fourier_series():
    assert np.percentile(units(circuits.half_wave_resistor).distortion[:, 3], 75) == pytest.approx(0.435, abs=0.01)


def test_a_universal_motor_is_like_plaids_vacuums():
    traits = units(circuits.universal_motor)
    assert 5 < np.median(traits.lag_deg) < 20
    assert 0.1 < np.median(traits.distortion[:, 0]) < 0.25
