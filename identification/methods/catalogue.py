"""Simulated appliances: which circuits homes hold, at what power, and how commonly.

PLAID has eleven kinds, all built for 120 V. These teach the built-in model the rest of each family, and 230 V.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from identification.methods import circuits
from identification.methods.families import ELECTRONICS, HEATING, MOTOR
from identification.methods.traits import Traits

NO_FAMILY = ""
_MOST_AT_120_V_W = 1800
_FILTER_VAR_PER_UF = (5.4, 16.6)  # At 120 V and 60 Hz, and at 230 V and 50 Hz.


@dataclass(frozen=True)
class Design:
    """`share` is how common it is, and `filter_uf` the range of the capacitor that it has across the mains."""

    family: str
    circuit: Callable[[np.ndarray, np.random.Generator], np.ndarray]
    share: float
    power_w: tuple[float, float]
    filter_uf: tuple[float, float] | None = None


DESIGNS = [
    Design(HEATING, circuits.resistor, 13, (500, 3200)),  # Kettles, irons, toasters, hobs.
    Design(HEATING, circuits.resistor, 4, (10, 500)),  # Soldering irons, blankets, slow cookers.
    Design(HEATING, circuits.filament, 5, (15, 500)),
    Design(HEATING, circuits.fan_heater, 4, (400, 2400)),
    Design(HEATING, circuits.half_wave_resistor, 2.5, (20, 1500)),
    Design(HEATING, circuits.ceramic_heater, 1, (4, 100)),  # Hair tongs, glue guns.
    Design(HEATING, circuits.dimmed_resistor, 1, (15, 500)),
    Design(HEATING, circuits.resistor_on_transformer, 1, (15, 100)),  # Halogen desk lamps, soldering stations.
    Design(MOTOR, circuits.universal_motor, 8, (60, 2000), (0.05, 0.47)),  # Vacuums, blenders, tools.
    Design(MOTOR, circuits.phase_controlled_motor, 4, (150, 1800), (0.1, 0.47)),  # Vacuums, drums.
    Design(MOTOR, circuits.phase_controlled_motor, 2, (30, 400), (0.05, 0.33)),  # Drills, sewing machines.
    Design(MOTOR, circuits.half_wave_motor, 1, (30, 400), (0.05, 0.22)),
    Design(MOTOR, circuits.rectified_motor, 2, (15, 800), (0.05, 0.33)),  # Hand blenders, treadmills.
    Design(MOTOR, circuits.capacitor_motor, 4, (20, 250)),  # Fans, hoods, circulators.
    Design(MOTOR, circuits.capacitor_motor, 2, (250, 2500)),  # Compressors, pumps.
    Design(MOTOR, circuits.induction_motor, 4, (25, 800)),  # Fridges, drain pumps, grinders.
    Design(MOTOR, circuits.shaded_pole_motor, 3, (8, 120)),
    Design(MOTOR, circuits.vibrating_pump, 0.5, (5, 70)),
    Design(ELECTRONICS, circuits.rectifier, 8, (1, 20), (0.002, 0.22)),  # Chargers, routers.
    Design(ELECTRONICS, circuits.rectifier, 7, (15, 120), (0.1, 0.68)),  # Europe has required correction from 75 W.
    Design(ELECTRONICS, circuits.lamp_rectifier, 4, (3, 25), (0.01, 0.1)),
    Design(ELECTRONICS, circuits.choked_rectifier, 2, (50, 300), (0.22, 1)),
    Design(ELECTRONICS, circuits.corrected_supply, 4, (60, 400), (0.47, 2.2)),  # Computers, televisions.
    Design(ELECTRONICS, circuits.lightly_loaded_supply, 4, (25, 250), (0.33, 2)),
    Design(ELECTRONICS, circuits.lightly_loaded_supply, 2, (5, 60), (0.05, 0.33)),  # LED drivers.
    Design(ELECTRONICS, circuits.capacitive_dropper, 1.5, (1, 10)),
    Design(ELECTRONICS, circuits.linear_supply, 4, (1.5, 50)),  # Older adapters, radios, amplifiers.
    # So large a supply may drive a compressor, a drum or an induction hob. Most of those have no plug.
    Design(NO_FAMILY, circuits.corrected_supply, 2.5, (400, 3000), (2, 12)),
    Design(NO_FAMILY, circuits.lightly_loaded_supply, 0.5, (250, 1000), (1, 6)),
]


def simulated(
    designs: Sequence[Design], count: int, high_mains: bool, random: np.random.Generator
) -> tuple[Traits, np.ndarray]:
    """About `count` appliances as a perfect instrument would see them, and the family of each."""
    total = sum(design.share for design in designs)
    counts = [int(np.ceil(count * design.share / total)) for design in designs]
    units = [_units(design, each, high_mains, random) for design, each in zip(designs, counts, strict=True)]
    return Traits.joined(units), np.repeat([design.family for design in designs], counts)


def _units(design: Design, count: int, high_mains: bool, random: np.random.Generator) -> Traits:
    voltage = circuits.mains(count, random)
    low_w, high_w = design.power_w
    size = random.random((count, 1))
    power_w = _between(low_w, high_w if high_mains else min(high_w, _MOST_AT_120_V_W), size)
    shape = design.circuit(voltage, random)
    current_va = shape * power_w * random.lognormal(0, 0.15, size.shape) / (2 * voltage * shape).mean(1, keepdims=True)
    if design.filter_uf:  # A larger unit needs a larger filter to meet the same limits on interference.
        filter_uf = _between(*design.filter_uf, size) * random.lognormal(0, 0.5, size.shape)
        current_va += _FILTER_VAR_PER_UF[high_mains] * filter_uf * circuits.capacitor(voltage)
    spectrum = np.fft.rfft(current_va)[:, 1:] * 2j / circuits.POINTS
    sizes = np.abs(spectrum)
    odd = sizes[:, 2:7:2]
    rest = np.linalg.norm(np.delete(sizes, [0, 2, 4, 6], axis=1), axis=1)
    return Traits(
        np.linalg.norm(sizes, axis=1),
        np.full(count, high_mains),
        -np.degrees(np.angle(spectrum[:, 0])),
        np.c_[odd, rest] / sizes[:, :1],
    )


def _between(low: float, high: float, share: np.ndarray) -> np.ndarray:
    return low * (high / low) ** share
