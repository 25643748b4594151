"""Made-up homes that have only a meter, by the half hour."""

from dataclasses import replace
from datetime import UTC

import numpy as np

from energy.demo.meter_simulation import HOURS, STEP_S, activity_w, resting_w, solar_w
from energy.detection.meter.load import Load
from energy.series.spans import DAY_S

FIRST_DAY = 19_723  # Monday 1 January 2024
START = FIRST_DAY * DAY_S


def at(day, hour=0):
    return START + day * DAY_S + round(hour * 3600)


def home(days, seed=0, away=()):
    """Watts, in a row for each day."""
    dates = enumerate(range(FIRST_DAY, FIRST_DAY + days))
    return np.array([resting_w(date, seed) + (day not in away) * activity_w(date, seed) for day, date in dates])


def sun(days, seed=0):
    return np.array([solar_w(date, seed) for date in range(FIRST_DAY, FIRST_DAY + days)])


def added(watts, power_w, day, hour, hours):
    more = watts.copy()
    first = round((day * 24 + hour) * 2)
    more.ravel()[first : first + round(hours * 2)] += power_w
    return more


def heating(days, seed=0, w_per_degree=150, cold_spell_at=None):
    """Electric heating that follows the seasons, the weather and the hour. A cold spell is 10 degrees for five days."""
    random = np.random.default_rng([seed, 3])
    time = (np.arange(days)[:, None] + HOURS / 24).ravel()
    weather = np.convolve(random.normal(0, 2, days + 9), 0.75 ** np.arange(10), "valid")
    degrees = 11 - 8 * np.cos((time - 20) * 2 * np.pi / 365) - 3 * np.cos((time - 0.15) * 2 * np.pi)
    degrees += np.interp(time, np.arange(days), weather)
    if cold_spell_at is not None:
        degrees -= np.interp(time - cold_spell_at, [0, 1.5, 5.5, 7], [0, 10, 10, 0])
    return (w_per_degree * (16 - degrees).clip(0) * random.uniform(0.8, 1.2, len(time))).reshape(days, -1)


def load_of(net_w, export_known=True):
    """As a meter reads it, with negative watts exported."""
    load = Load.of(START, UTC, STEP_S, net_w.ravel().clip(0))
    return replace(load, exported=np.repeat(net_w.ravel() < 0, 2) & export_known)


def download(watts, day=0):
    """As a utility's file, in UTC."""
    times = np.datetime_as_string(np.datetime64(at(day), "s") + STEP_S * np.arange(watts.size), timezone="UTC")
    return "time,Mains (kWh)\n" + "".join(
        f"{time},{w / 2000:.4f}\n" for time, w in zip(times, watts.ravel(), strict=True)
    )
