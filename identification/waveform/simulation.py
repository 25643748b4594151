"""Made-up captures of everyday appliances, for the demo and for tests."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np


def _harmonic(
    lag_deg: float, third: float = 0.0, fifth: float = 0.0, second: float = 0.0
) -> Callable[[np.ndarray], np.ndarray]:
    def shape(angle: np.ndarray) -> np.ndarray:
        lagged = angle - np.radians(lag_deg)
        return np.sin(lagged) - third * np.sin(3 * lagged) + fifth * np.sin(5 * lagged) + second * np.cos(2 * lagged)

    return shape


def _rectifier(peak_deg: float, width_deg: float) -> Callable[[np.ndarray], np.ndarray]:
    def shape(angle: np.ndarray) -> np.ndarray:
        return np.sign(np.sin(angle)) * np.exp(-0.5 * ((np.degrees(angle) % 180 - peak_deg) / width_deg) ** 2)

    return shape


def _mains(angle: np.ndarray) -> np.ndarray:
    return np.sin(angle) + 0.012 * np.sin(3 * angle) - 0.015 * np.sin(5 * angle) + 0.008 * np.sin(7 * angle)


@dataclass(frozen=True)
class Appliance:
    """`shape` gives the current at each angle of the voltage. It starts `inrush` times too high, and settles."""

    power_w: float
    shape: Callable[[np.ndarray], np.ndarray]
    inrush: float = 1.0
    settling_s: float = 0.05


APPLIANCES = {
    "kettle": Appliance(2000, _mains),
    "heater": Appliance(1200, _mains),
    "incandescent light bulb": Appliance(60, _mains, 6, 0.015),
    "compact fluorescent lamp": Appliance(15, _rectifier(58, 13), 8, 0.01),
    "laptop": Appliance(45, _rectifier(80, 6), 8, 0.01),
    "vacuum": Appliance(800, _harmonic(7, 0.17, 0.02), 3, 0.08),
    "fridge": Appliance(130, _harmonic(33, 0.07, 0.02), 5, 0.1),
    "fan": Appliance(40, _harmonic(-15, 0.06, 0.02), 1.3, 0.15),
    "microwave": Appliance(1250, _harmonic(4, 0.33, 0.11, 0.08), 2, 0.03),
}


@dataclass(frozen=True)
class Run:
    """One of `APPLIANCES`, running from `on_s` to `off_s`: by default throughout."""

    appliance: str
    on_s: float = -np.inf
    off_s: float = np.inf


def simulate(
    runs: Sequence[Run],
    *,
    duration_s: float = 2.0,
    rate_hz: float = 6400.0,
    mains_hz: float = 50.0,
    mains_v: float = 230.0,
    seed: int = 0,
) -> np.ndarray:
    """Rows of time in seconds, volts and amperes. The seed sets the starting phase, the noise and 1% of the power."""
    random = np.random.default_rng(seed)
    time_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    angle = 2 * np.pi * (mains_hz * time_s + random.random())
    turn = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    peak_v = mains_v * np.sqrt(2)
    current_a = random.normal(0, 0.003, len(time_s))
    for run in runs:
        appliance = APPLIANCES[run.appliance]
        peak_a = appliance.power_w * random.uniform(0.99, 1.01) / np.mean(peak_v * _mains(turn) * appliance.shape(turn))
        surge = 1 + (appliance.inrush - 1) * np.exp(-np.maximum(time_s - run.on_s, 0) / appliance.settling_s)
        current_a += peak_a * appliance.shape(angle) * surge * ((run.on_s <= time_s) & (time_s < run.off_s))
    return np.c_[time_s, peak_v * _mains(angle) + random.normal(0, 0.2, len(time_s)), current_a]


def as_csv(rows: np.ndarray) -> bytes:
    text = io.BytesIO()
    np.savetxt(text, rows, ("%.7f", "%.2f", "%.4f"), ",", header="Time (s),Voltage (V),Current (A)", comments="")
    return text.getvalue()


def samples() -> dict[str, bytes]:
    """CSV files to try, by name: each appliance switching on, and two switching while another runs."""
    scenes = {name: [Run(name, 0.5)] for name in APPLIANCES} | {
        "vacuum beside a heater": [Run("heater"), Run("vacuum", 0.4, 1.6)],
        "laptop beside a fridge": [Run("fridge"), Run("laptop", 0.8)],
    }
    return {
        f"simulated-{name.replace(' ', '-')}.csv": as_csv(simulate(runs, seed=seed))
        for seed, (name, runs) in enumerate(scenes.items())
    }
