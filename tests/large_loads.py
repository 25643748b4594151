"""A simulated home's mains, in seconds, to which large loads are added."""

import numpy as np

from energy.series.spans import DAY_S

HOUR_S = 3600


def quiet_home(days):
    """A base load that wavers, as every real one does, and lamps in the evening."""
    watts = 140 + np.repeat(np.random.default_rng(0).normal(0, 2, days * DAY_S // 10), 10)
    for day in range(days):
        add(watts, day, 18.3, 4 * 60, 45)
    return watts


def fridge(days):
    """Starts with a surge and settles, for 18 minutes in each 50."""
    phase = np.arange(days * DAY_S) % 3000
    return np.where(phase < 1080, 95 + 25 * np.exp(-phase / 120) + 500 * (phase < 2), 0)


def add(watts, day, hour, minutes, power_w, on_s=1, off_s=0):
    """Gives the seconds that it spans."""
    start = round(day * DAY_S + hour * HOUR_S)
    run = watts[start : start + round(60 * minutes)]
    run += power_w * (np.arange(len(run)) % (on_s + off_s) < on_s)
    return start, start + len(run)


def means(watts, step_s):
    return watts.reshape(-1, step_s).mean(axis=1).astype(np.float32)
