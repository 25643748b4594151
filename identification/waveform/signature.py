"""The steady features of a load, defined as the public PLAID and WHITED feature tables define them."""

import numpy as np

from identification.waveform.cycles import harmonics
from identification.waveform.load import Load
from identification.waveform.shapes import typical_cycle

COLUMNS = ("P_W", "Q_var", "Irms_A", "H1_A", "H3_A", "H5_A", "H7_A", "THD", "Ipeak_A")
"""P and Q are Vrms Irms times the cosine and sine of the fundamental's lag, so P is not the mean power. Harmonics are
peak amplitudes. THD is everything but the fundamental, over the fundamental."""


def signature(load: Load) -> np.ndarray:
    voltage_v, current_a = typical_cycle(load)
    current_a = current_a - current_a.mean()
    spectrum = harmonics(current_a)
    lag = np.angle(harmonics(voltage_v)[1]) - np.angle(spectrum[1])
    rms_a = max(current_a.std(), 1e-9)
    apparent_va = voltage_v.std() * rms_a
    odd_a = np.maximum(np.abs(spectrum[1:8:2]), 1e-9)
    distortion = np.sqrt(max(2 * rms_a**2 / odd_a[0] ** 2 - 1, 0))
    peak_a = max(np.abs(current_a).max(), 1e-9)
    return np.array([apparent_va * np.cos(lag), apparent_va * np.sin(lag), rms_a, *odd_a, distortion, peak_a])
