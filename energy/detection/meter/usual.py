"""What a home usually uses at each hour of a day, from the four weeks before that day."""

from functools import cached_property

import numpy as np

from energy.detection.meter.load import Load
from energy.detection.meter.resting import resting_w
from energy.detection.meter.windows import Watts, before, mean, quantile
from energy.series.spans import Spans

RECENT_DAYS = 28
HABIT_DAYS = 56
FEWEST_DAYS = 7
LOW_SHARE = 0.2


class Usual:
    def __init__(self, load: Load) -> None:
        self.load = load
        self.table_w = load.by_day(load.hourly_w)

    @cached_property
    def low_w(self) -> Watts:
        """By day, what each hour exceeds on four days in five. Days with a load left on hardly move it."""
        return quantile(before(self.table_w, RECENT_DAYS), LOW_SHARE, FEWEST_DAYS)

    @cached_property
    def mean_w(self) -> Watts:
        """For each day, the mean power of a middling recent day."""
        return quantile(before(mean(self.table_w), RECENT_DAYS), 0.5)

    @cached_property
    def above_w(self) -> Watts:
        """For each hour, how far it is above `low_w`."""
        return self.load.hourly_w - self.load.by_hour(self.low_w)

    @cached_property
    def rest_w(self) -> Watts:
        """For each day, the always-on load of the days before it."""
        return quantile(before(resting_w(self.load), RECENT_DAYS), 0.5)

    def band_w(self, without: Spans) -> tuple[Watts, Watts]:
        """For each hour, the range of nine recent days in ten, apart from these times. It is carried over them."""
        load = self.load
        recent_w = before(load.by_day(load.hourly_without(without)), RECENT_DAYS)
        low_w, high_w = (quantile(recent_w, share, FEWEST_DAYS) for share in (0.05, 0.95))
        latest = np.maximum.accumulate(np.where(np.isnan(low_w), 0, np.arange(len(low_w))[:, None]))
        return load.by_hour(np.take_along_axis(low_w, latest, 0)), load.by_hour(np.take_along_axis(high_w, latest, 0))
