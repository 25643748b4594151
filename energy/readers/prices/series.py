"""Prices over intervals of time."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from energy.readers.files.intervals import Seconds, lengths_s
from energy.readers.prices.units import PriceUnit
from households.refusal import Refusal
from households.times import instant

HOUR_S = 3600
DEAREST = 10**8


@dataclass(frozen=True, eq=False)
class PriceSeries:
    """At least one interval, in order and without overlaps."""

    starts_s: Seconds
    ends_s: Seconds
    prices: NDArray[np.float64]
    unit: PriceUnit

    @classmethod
    def of(
        cls, starts_s: Seconds, prices: NDArray[np.float64], unit: PriceUnit, ends_s: Seconds | None = None
    ) -> "PriceSeries":
        """From rows in any order, with NaN for no price. Without ends, each covers one step, and a lone row an hour."""
        order = np.lexsort((np.isnan(prices), starts_s))
        starts_s, prices = starts_s[order], prices[order]
        repeats = np.append(False, np.diff(starts_s) == 0)
        if (clashes := repeats & (np.abs(np.diff(prices, prepend=0)) > 0)).any():
            when = f"{instant(starts_s[clashes][0]):%Y-%m-%d %H:%M} UTC"
            raise Refusal(f"There are two different prices for {when}. Give the prices of one area and one market.")
        if (np.abs(prices) > DEAREST).any():
            raise Refusal(f"{prices[np.abs(prices) > DEAREST][0]:g} cannot be a price.")
        starts_s, prices = starts_s[~repeats], prices[~repeats]
        if ends_s is not None:
            ends_s = np.minimum(ends_s[order][~repeats], np.append(starts_s[1:], ends_s.max()))
        else:
            ends_s = starts_s + (lengths_s(starts_s, None) if len(starts_s) > 1 else HOUR_S)
        if not (known := ~np.isnan(prices) & (ends_s > starts_s)).any():
            raise Refusal("No row has a price.")
        return cls(starts_s[known], ends_s[known], prices[known], unit)

    @property
    def first_s(self) -> int:
        return int(self.starts_s[0])

    @property
    def end_s(self) -> int:
        return int(self.ends_s[-1])

    @property
    def missing_s(self) -> int:
        """The time between the first price and the last that has none."""
        return int((self.starts_s[1:] - self.ends_s[:-1]).sum())

    def scaled(self, factor: float) -> "PriceSeries":
        return replace(self, prices=self.prices * factor)
