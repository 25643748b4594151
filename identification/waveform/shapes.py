"""What a load's cycles look like: its typical cycle, and Fryze's split of it."""

import numpy as np

from identification.waveform.load import Load


def typical_cycle(load: Load) -> tuple[np.ndarray, np.ndarray]:
    """The mean voltage and current over the cycles in which the load conducts, so that pauses do not dilute it."""
    rms_a = load.current_a.std(axis=1)
    conducting = rms_a >= 0.4 * rms_a.max()
    return load.voltage_v[conducting].mean(axis=0), load.current_a[conducting].mean(axis=0)


def fryze(voltage_v: np.ndarray, current_a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The active current, which a resistor of the same power would draw, and the rest. Cycles lie on the last axis."""
    conductance = (voltage_v * current_a).mean(axis=-1, keepdims=True) / (voltage_v**2).mean(axis=-1, keepdims=True)
    active_a = conductance * voltage_v
    return active_a, current_a - active_a
