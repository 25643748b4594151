"""The always-on load: what a home draws in its quietest hours, leaving out those that solar may have lowered."""

import numpy as np

from energy.detection.meter.load import QUARTERS, Load
from energy.detection.meter.windows import Watts, quantile

_QUIET_SHARE = 0.1  # unlike the least hour, a share does not rise when solar leaves fewer hours to choose from
_FEWEST_HOURS = 18  # of a day with readings; with fewer, its quiet ones may be missing


def resting_w(load: Load) -> Watts:
    """For each local day, the power that nine of its hours in ten exceed. NaN where too few were seen."""
    seen = np.count_nonzero(~np.isnan(load.by_day(load.hourly_w)), axis=1) >= _FEWEST_HOURS
    return np.where(seen, quantile(load.dark_w, _QUIET_SHARE, fewest=2), np.nan)


def always_on_w(load: Load, start: int) -> float | None:
    """The median resting level of the days from `start`. Earlier ones only show when the sun shines."""
    days = np.unique(load.day[load.quarter_at(start) // QUARTERS :])
    level_w = float(quantile(resting_w(load)[days], 0.5)) if len(days) else np.nan
    return None if np.isnan(level_w) else level_w
