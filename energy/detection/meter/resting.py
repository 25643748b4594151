"""The always-on load: what a home draws in its quietest hours, leaving out those that solar may have lowered."""

import numpy as np
from numpy.typing import NDArray

from energy.detection.meter.load import QUARTERS, Load
from energy.detection.meter.windows import Watts, quantile

QUIET_SHARE = 0.1
_DARK_HOURS = 8, 13  # in a night this short, only one hour may be quiet; in one this long, enough are
_FEWEST_HOURS = 18  # of a day with readings; with fewer, its quiet ones may be missing


def resting_w(load: Load) -> Watts:
    """For each local day, the power that nine of its hours in ten exceed. NaN where too few were seen."""
    return level_w(load.by_day(load.hourly_w), load.sunlit, QUIET_SHARE)


def level_w(table_w: Watts, sunlit: NDArray[np.bool_], share: float) -> Watts:
    """For each row of 24 hours, a quantile of those that are not sunlit. Of a short night it is the least."""
    seen = np.count_nonzero(~np.isnan(table_w), axis=1) >= _FEWEST_HOURS
    shares = np.interp(np.count_nonzero(~sunlit, axis=1, keepdims=True), _DARK_HOURS, [0, share])
    return np.where(seen, quantile(np.where(sunlit, np.nan, table_w), shares, fewest=2), np.nan)


def always_on_w(load: Load, start: int) -> float | None:
    """The median resting level of the days from `start`. Earlier ones only show when the sun shines."""
    days = np.unique(load.day[load.quarter_at(start) // QUARTERS :])
    median_w = float(quantile(resting_w(load)[days], 0.5)) if len(days) else np.nan
    return None if np.isnan(median_w) else median_w
