"""What a period cost and earned, with what has no price kept apart."""

from dataclasses import dataclass

import numpy as np

from energy.history.whole import Whole
from energy.money.terms import Floats
from energy.series.spans import Seconds, Spans


def figure(value: float, digits: int = 4) -> float | None:
    return None if np.isnan(value) else round(float(value), digits)


def known_sum(values: Floats) -> float:
    """NaN only if none is known."""
    return np.nan if np.isnan(values).all() else float(np.nansum(values))


def sum_of_lines(cost: float | None, standing: float | None, earned: float | None) -> float | None:
    """What a bill comes to, with each line rounded to the cent as it is printed."""
    return None if cost is None else round(round(cost, 2) + round(standing or 0, 2) - round(earned or 0, 2), 2)


@dataclass(frozen=True, eq=False)
class Priced:
    """Energy in consecutive pieces, and the price per kWh in each. Either is NaN where it is not known."""

    energy_wh: Floats
    prices: Floats

    @property
    def costs(self) -> Floats:
        return self.energy_wh * self.prices / 1000

    @property
    def total_wh(self) -> float | None:
        return figure(known_sum(self.energy_wh), 3)

    @property
    def unpriced_wh(self) -> float:
        return round(float(np.nansum(self.energy_wh[np.isnan(self.prices)])), 3)

    @property
    def priced_cost(self) -> float | None:
        """None if nothing has a price."""
        return figure(known_sum(self.costs))

    @property
    def cost(self) -> float | None:
        """None unless all has a price."""
        return None if self.unpriced_wh else self.priced_cost


@dataclass(frozen=True, eq=False)
class Charges:
    """Between consecutive edges, over each of which the prices are constant."""

    edges: Seconds
    used: Whole
    drawn: Priced
    exported: Priced
    standing_by_day: Floats  # NaN for a local day with no tariff

    @property
    def standing(self) -> float | None:
        """Of the days that have a tariff."""
        return figure(known_sum(self.standing_by_day))

    @property
    def earned(self) -> float | None:
        """By the export that has a price."""
        return self.exported.priced_cost

    @property
    def to_pay(self) -> float | None:
        """The priced energy and the standing charge, less what export earned."""
        return sum_of_lines(self.drawn.priced_cost, self.standing, self.earned)

    @property
    def unpriced(self) -> Spans:
        """The stretches without a price in which something was drawn."""
        return Spans.where(self.edges, np.isnan(self.drawn.prices) & (self.drawn.energy_wh > 0))
