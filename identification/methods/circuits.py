"""The currents that common appliance circuits draw, many units at a time.

Each function takes cycles of mains voltage, a row a unit with a peak of about 1, and gives currents of any scale.
Component values are per unit, and are drawn from the ranges that such circuits are built with.
"""

import numpy as np
from numpy.random import Generator

POINTS = 128
GRID_HARMONICS = np.array([0.01, -0.015, 0.009, 0.003, 0.003])  # The 3rd to the 11th, of typical mains.
_STEP = 2 * np.pi / POINTS
_ANGLE = _STEP * np.arange(POINTS)
_POSITIVE_HALF = np.arange(POINTS) < POINTS // 2


def log_uniform(low: float, high: float, shape: int | tuple[int, ...], random: Generator) -> np.ndarray:
    return np.exp(random.uniform(np.log(low), np.log(high), shape))


def mains(count: int, random: Generator) -> np.ndarray:
    """Mostly flat-topped, by 1 to 3%. EN 50160 allows 5, 6 and 5% of the 3rd, 5th and 7th harmonics."""
    orders = np.array([3, 5, 7, 9, 11])
    sizes = GRID_HARMONICS * random.lognormal(0, 0.7, (count, 5)).clip(max=4)
    phasors = sizes * np.exp(1j * random.normal(0, 0.9, (count, 5)))
    return np.sin(_ANGLE) + (phasors @ np.exp(1j * np.outer(orders, _ANGLE))).imag


def capacitor(voltage: np.ndarray) -> np.ndarray:
    return (np.roll(voltage, -1, axis=1) - np.roll(voltage, 1, axis=1)) / (2 * _STEP)


def resistor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    return voltage


def filament(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A thin wire warms and cools within each half cycle."""
    return voltage * (1 + _each(0.003, 0.04, voltage, random) * np.sin(2 * _ANGLE))


def ceramic_heater(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A self-regulating (PTC) element conducts better at the voltage's peak, and is slightly a capacitor."""
    conducted = voltage * (1 + _each(0.05, 0.8, voltage, random) * voltage**2)
    return conducted + _each(0.005, 0.1, voltage, random) * capacitor(voltage)


def half_wave_resistor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A diode halves the power of the whole element, or of one of two."""
    return np.where(voltage > 0, voltage, voltage * _either(0.5, random.random((len(voltage), 1)), 0, random))


def dimmed_resistor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    return voltage * _triac(25, 125, voltage, random)


def fan_heater(voltage: np.ndarray, random: Generator) -> np.ndarray:
    motor = _either(0.5, shaded_pole_motor(voltage, random), rectified_motor(voltage, random), random)
    return voltage + _each(0.01, 0.1, voltage, random) * _unit(motor)


def resistor_on_transformer(voltage: np.ndarray, random: Generator) -> np.ndarray:
    return voltage + _each(0.04, 0.4, voltage, random) * _magnetising(0.5, 4, voltage, random)


def shaded_pole_motor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    return voltage + _each(0.8, 2.2, voltage, random) * _magnetising(0.2, 1.1, voltage, random)


def induction_motor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """With no run capacitor: from full load, at a power factor of 0.87, to idling at 0.25."""
    return voltage + _each(0.55, 4, voltage, random) * _magnetising(0.05, 0.6, voltage, random)


def capacitor_motor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """The run capacitor cancels most of the lag, or more than all of it, and none of the iron's harmonics."""
    lagging = _each(0.5, 1.2, voltage, random)
    leading = lagging * random.uniform(0.2, 1.25, lagging.shape)
    return voltage + lagging * _magnetising(0.15, 0.9, voltage, random) + leading * _smoothed(capacitor(voltage))


def universal_motor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    return _series_motor(voltage, np.ones(voltage.shape, bool), random)


def phase_controlled_motor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    return _series_motor(voltage, _triac(20, 125, voltage, random), random)


def half_wave_motor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A mixer's low speed, through a diode or a thyristor."""
    return _series_motor(voltage, _triac(0, 90, voltage, random) & _POSITIVE_HALF, random)


def vibrating_pump(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A solenoid behind a diode."""
    gate = np.broadcast_to(_POSITIVE_HALF, voltage.shape)
    return _winding(voltage, gate, _each(1, 4, voltage, random), np.ones((len(voltage), 1)), np.inf)


def rectified_motor(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A permanent-magnet motor behind a bridge conducts while the mains is above its back EMF."""
    back_emf = random.uniform(0.35, 0.8, (len(voltage), 1))
    return _bridge(voltage, 1, _each(0.15, 1.5, voltage, random), np.inf, back_emf)


def rectifier(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A bridge and a reservoir capacitor: a switched-mode supply with no power-factor correction."""
    resistance, reactance = _each(0.0001, 0.015, voltage, random), _each(0.00001, 0.002, voltage, random)
    return _bridge(voltage, resistance, reactance, _each(12, 200, voltage, random), 0.97)


def lamp_rectifier(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """IEC 61000-3-2 has a small lamp's current peak by 65 degrees, which takes a small reservoir."""
    return _bridge(voltage, _each(0.003, 0.04, voltage, random), 0.0005, _each(2.5, 12, voltage, random), 0.8)


def choked_rectifier(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """Passive correction: a choke widens the pulses just enough for IEC 61000-3-2."""
    return _bridge(voltage, 0.015, _each(0.008, 0.05, voltage, random), _each(20, 80, voltage, random), 0.92)


def corrected_supply(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """Near its rated power, active correction draws a resistor's current to within a few percent."""
    return _boost(voltage, _each(0.003, 0.06, voltage, random), _each(0.003, 0.05, voltage, random), 0)


def lightly_loaded_supply(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """Far below its rated power, active correction is much less exact."""
    gap, ripple = _each(0.05, 0.5, voltage, random), _each(0.02, 0.25, voltage, random)
    return _boost(voltage, gap, ripple, _each(0.01, 0.25, voltage, random))


def capacitive_dropper(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A series capacitor conducts from when it has swung by twice the LEDs' voltage until the next peak."""
    slope = capacitor(voltage)
    return slope * (voltage * np.sign(slope) > 2 * random.uniform(0.1, 0.6, (len(voltage), 1)) - 1)


def linear_supply(voltage: np.ndarray, random: Generator) -> np.ndarray:
    """A small iron transformer, which is run close to saturation, and a rectifier behind it."""
    rectified = _bridge(voltage, _each(0.03, 0.25, voltage, random), 0.01, _each(8, 50, voltage, random), 0.8)
    core = _magnetising(0.8, 8, voltage, random) + _each(0.2, 0.6, voltage, random) * voltage
    return _unit(rectified) + _each(0.15, 5, voltage, random) * core


def _each(low: float, high: float, voltage: np.ndarray, random: Generator) -> np.ndarray:
    return log_uniform(low, high, (len(voltage), 1), random)


def _either(chance: float, one: np.ndarray, other: np.ndarray | float, random: Generator) -> np.ndarray:
    return np.where(random.random((len(one), 1)) < chance, one, other)


def _unit(current: np.ndarray) -> np.ndarray:
    """Scale each current to the RMS of a sine whose peak is 1."""
    return current / np.sqrt(2 * np.mean(current**2, axis=1, keepdims=True))


def _smoothed(current: np.ndarray) -> np.ndarray:
    """A winding in series holds back the harmonics above the 7th."""
    spectrum = np.fft.rfft(current)
    return np.fft.irfft(spectrum / (1 + (np.arange(spectrum.shape[1]) / 6) ** 4))


def _triac(earliest_deg: float, latest_deg: float, voltage: np.ndarray, random: Generator) -> np.ndarray:
    return np.degrees(_ANGLE) % 180 >= random.uniform(earliest_deg, latest_deg, (len(voltage), 1))


def _magnetising(least: float, most: float, voltage: np.ndarray, random: Generator) -> np.ndarray:
    """An iron core's current. Saturation multiplies its peak by 1 and between `least` and `most`."""
    flux = (np.cumsum(voltage, axis=1) - voltage / 2) * _STEP
    flux -= flux.mean(axis=1, keepdims=True)
    return _unit(flux * (1 + _each(least, most, voltage, random) * np.square(np.square(flux))))


def _boost(voltage: np.ndarray, gap: np.ndarray, ripple: np.ndarray, susceptance: np.ndarray | float) -> np.ndarray:
    """Follow the voltage, but for a gap at its zeros, the control loop's ripple and a capacitor behind the bridge."""
    followed = np.sign(voltage) * np.maximum(np.abs(voltage) - gap, 0)
    return followed * (1 + ripple * np.sin(2 * _ANGLE)) + susceptance * capacitor(voltage) * (followed != 0)


def _series_motor(voltage: np.ndarray, gate: np.ndarray, random: Generator) -> np.ndarray:
    """The back EMF goes with the field, so it acts as a resistance that falls as the field saturates."""
    knee = _each(0.15, 1.8, voltage, random)
    return _winding(voltage, gate, _each(0.08, 0.45, voltage, random) * (1 + 1 / knee), 1 + 1 / knee, knee)


def _winding(
    voltage: np.ndarray, gate: np.ndarray, reactance: np.ndarray, resistance: np.ndarray, knee: np.ndarray | float
) -> np.ndarray:
    """Step through a winding's second cycle. With the gate off, a current flows on until it reaches zero."""
    current, now = np.empty(voltage.shape), np.zeros((len(voltage), 1))
    for at in np.arange(2 * POINTS) % POINTS:
        unsaturated = 1 / (1 + np.abs(now) / knee)
        inertia = reactance * unsaturated**1.5 / _STEP
        after = (voltage[:, at, None] + inertia * now) / (inertia + 0.15 + 0.85 * resistance * unsaturated)
        current[:, at, None] = now = after * (gate[:, at, None] | (after * now > 0))
    return current


def _bridge(
    voltage: np.ndarray,
    resistance: np.ndarray | float,
    reactance: np.ndarray | float,
    reservoir: np.ndarray | float,
    charge: np.ndarray | float,
) -> np.ndarray:
    """Step through a bridge's third cycle. It feeds a load of 1 and a capacitor whose susceptance is `reservoir`."""
    current, now = np.empty(voltage.shape), np.zeros((len(voltage), 1))
    inertia, filling = reactance / _STEP, _STEP / reservoir
    for at in np.arange(3 * POINTS) % POINTS:
        charge = charge / (1 + filling)
        now = np.maximum(np.abs(voltage[:, at, None]) - charge + inertia * now, 0) / (inertia + resistance + filling)
        charge = charge + filling * now
        current[:, at, None] = now
    return current * np.sign(voltage)
