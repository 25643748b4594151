"""The always-on load: what a home draws in its quietest hours, leaving out those that solar may have lowered."""

import numpy as np

from energy.detection.meter.load import QUARTERS, Load
from energy.detection.meter.windows import Watts, mean, quantile

_QUIET_HOURS = 3  # enough to take in a fridge's cycle
_FEWEST_HOURS = 18  # of a day with readings; with fewer, its quiet ones may be missing


def resting_w(load: Load) -> Watts:
    """For each local day, the mean of its quietest hours. NaN where too few were seen."""
    seen = np.count_nonzero(~np.isnan(load.by_day(load.hourly_w)), axis=1) >= _FEWEST_HOURS
    return np.where(seen, mean(np.sort(load.dark_w, axis=1)[:, :_QUIET_HOURS]), np.nan)


def always_on_w(load: Load, start: int) -> float | None:
    """The median resting level of the days from `start`. Earlier ones only show when the sun shines."""
    days = np.unique(load.day[load.quarter_at(start) // QUARTERS :])
    level_w = float(quantile(resting_w(load)[days], 0.5)) if len(days) else np.nan
    return None if np.isnan(level_w) else level_w
