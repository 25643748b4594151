"""A made-up home with solar panels and only a utility meter, by the half hour. A day depends on its date alone."""

import numpy as np
from numpy.typing import NDArray

STEP_S = 1800
HOURS = np.arange(0, 24, 0.5)

_BASE_W = 95
_PANELS_W = 3000

Watts = NDArray[np.float64]


def resting_w(day: int, seed: int = 0) -> Watts:
    """What the home uses with nobody in it: standby loads and a fridge. Days are counted from 1970."""
    random = np.random.default_rng([seed, day, 0])
    return _BASE_W + random.normal(0, 5) + random.uniform(10, 80, len(HOURS))


def activity_w(day: int, seed: int = 0) -> Watts:
    """What its residents add: mornings, evenings, and more of everything at the weekend."""
    random = np.random.default_rng([seed, day, 1])
    weekend = (day + 3) % 7 >= 5
    awake = (random.normal(8 if weekend else 6.5, 0.4) <= HOURS) & (random.normal(23, 0.5) > HOURS)
    at_home = awake & (weekend | (HOURS < 8.5) | (random.normal(17, 1) <= HOURS))
    dark = _sun(day) == 0
    cooking = np.abs(HOURS - random.normal(18.5, 0.5)) < 0.6
    brief = random.random(len(HOURS)) < 0.15
    lamps_w, screens_w = 70 * dark, random.uniform(30, 220, len(HOURS))
    return np.asarray(at_home * (lamps_w + screens_w + brief * random.uniform(200, 1400, len(HOURS)) + 1300 * cooking))


def solar_w(day: int, seed: int = 0) -> Watts:
    random = np.random.default_rng([seed, day, 2])
    return _PANELS_W * _sun(day) * random.uniform(0.15, 1) * random.uniform(0.7, 1, len(HOURS))


def _sun(day: int) -> Watts:
    """The sine of the sun's height over London, and 0 at night."""
    latitude, declination = np.radians([51.5, -23.4 * np.cos(2 * np.pi * (day + 10) / 365.25)])
    turned = np.cos((HOURS + 0.25 - 12) * np.pi / 12)
    return np.asarray(
        (np.sin(latitude) * np.sin(declination) + np.cos(latitude) * np.cos(declination) * turned).clip(0)
    )
