"""The 12 features of a switching event that the SVM and the mixtures read. The paper names them without formulas."""

import numpy as np

from identification.waveform.cycles import harmonics
from identification.waveform.load import Load, Transient
from identification.waveform.shapes import typical_cycle

FEATURES = (
    "peak",
    "peak to peak",
    "RMS",
    "standard deviation",
    "form factor",
    "phase angle",
    "slope",
    "transient energy",
    "transient mean power",
    "one cycle's area (mA s)",
    "3rd harmonic",
    "5th harmonic",
)


def transient_features(load: Load, transient: Transient) -> np.ndarray:
    """The values of `FEATURES`: the phase, area and harmonics from the running load, and the rest from its switch."""
    live = slice(1, None) if transient.direction == "on" else slice(0, 2)
    current_a, voltage_v = transient.current_a[live], transient.voltage_v[live]
    rms_a, power_w = np.sqrt(np.mean(current_a**2)), np.mean(voltage_v * current_a)
    envelope_a = np.sqrt(np.mean(transient.current_a**2, axis=1))
    voltage, current = map(harmonics, typical_cycle(load))
    return np.array(
        [
            np.abs(current_a).max(),
            np.ptp(current_a),
            rms_a,
            current_a.std(),
            rms_a / (np.abs(current_a).mean() or 1.0),
            np.angle(voltage[1] * np.conj(current[1])),
            np.abs(np.diff(envelope_a)).max() * load.mains_hz,
            power_w * len(current_a) / load.mains_hz,
            power_w,
            1000 * np.abs(load.current_a).mean() / load.mains_hz,
            *np.abs(current[[3, 5]]),
        ]
    )
