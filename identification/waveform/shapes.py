"""What a load's cycles look like: its typical cycle, and Fryze's split of it."""

import numpy as np

from identification.waveform.load import Load


def typical_cycle(load: Load) -> tuple[np.ndarray, np.ndarray]:
    """The mean voltage and current over the cycles in which the load conducts, so that pauses do not dilute it.

    Each half is chosen apart, because a burst starts at a rising or a falling zero as the plug happens to be turned.
    """
    voltage_v, current_a = (each.reshape(len(each), 2, -1) for each in (load.voltage_v, load.current_a))
    swing_a = current_a.std(axis=2, keepdims=True)
    conducting = swing_a >= 0.4 * swing_a.max(axis=0)
    return voltage_v.mean(axis=0, where=conducting).ravel(), current_a.mean(axis=0, where=conducting).ravel()


def fryze(voltage_v: np.ndarray, current_a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The active current, which a resistor of the same power would draw, and the rest. Cycles lie on the last axis."""
    conductance = (voltage_v * current_a).mean(axis=-1, keepdims=True) / (voltage_v**2).mean(axis=-1, keepdims=True)
    active_a = conductance * voltage_v
    return active_a, current_a - active_a
