"""What a load's cycles look like: its typical cycle, Fryze's split of it, and its spectrum."""

import numpy as np

from identification.waveform.cycles import harmonics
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


def plots(load: Load, orders: int = 15) -> dict[str, list[float]]:
    """The series behind a load's figures: one cycle over time, its V-I trajectory, Fryze's split and the harmonics."""
    voltage_v, current_a = typical_cycle(load)
    active_a, non_active_a = fryze(voltage_v, current_a)
    series = {
        "time_ms": np.arange(len(voltage_v)) / len(voltage_v) / load.mains_hz * 1000,
        "voltage_v": voltage_v,
        "current_a": current_a,
        "active_a": active_a,
        "non_active_a": non_active_a,
        "harmonic_order": np.arange(1, orders + 1),
        "harmonic_a": np.abs(harmonics(current_a)[1 : orders + 1]),
    }
    return {name: values.round(5).tolist() for name, values in series.items()}
