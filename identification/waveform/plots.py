"""The series behind a capture's figures, as lists ready for JSON."""

import numpy as np

from identification.waveform.capture import Capture
from identification.waveform.cycles import harmonics
from identification.waveform.load import Load
from identification.waveform.shapes import fryze, typical_cycle


def waveform_series(capture: Capture, buckets: int = 2000) -> list[dict[str, dict[str, list[float]]]]:
    """For each phase, `voltage_v` and `current_a`, each with its own `time_s` and `values`.

    A long capture keeps the lowest and the highest sample of every bucket, so that no peak is lost.
    """
    return [
        {
            "voltage_v": _thinned(voltage, capture.rate_hz, buckets),
            "current_a": _thinned(current, capture.rate_hz, buckets),
        }
        for voltage, current in zip(capture.voltage_v, capture.current_a, strict=True)
    ]


def _thinned(signal: np.ndarray, rate_hz: float, buckets: int) -> dict[str, list[float]]:
    width = -(-len(signal) // buckets)
    rows = np.pad(signal, (0, -len(signal) % width), mode="edge").reshape(-1, width)
    kept = np.unique(np.array([rows.argmin(axis=1), rows.argmax(axis=1)]) + np.arange(len(rows)) * width)
    return {"time_s": (kept / rate_hz).round(6).tolist(), "values": signal[kept].round(4).tolist()}


def cycle_series(load: Load, orders: int = 15) -> dict[str, list[float]]:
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
