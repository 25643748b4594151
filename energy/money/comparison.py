"""What the last year of readings would have cost on each of several tariffs."""

from dataclasses import dataclass

import numpy as np

from energy.history.days import QUARTER_S, stored_days
from energy.history.periods import recorded
from energy.history.whole import Whole, whole
from energy.money.models import Candidate
from energy.money.prices import Prices
from energy.money.terms import Floats, Terms
from energy.series.spans import DAY_S, Seconds, all_edges
from households.models import Appliance, Household

YEAR_DAYS = 365
_COARSE_S = 3600
# A tariff with prices for less of the time than this would leave too little on which to compare the others.
_LEAST_PRICED_SHARE = 0.5


@dataclass(frozen=True)
class Offer:
    candidate: Candidate | None  # None for the household's own tariff
    terms: Terms


@dataclass(frozen=True)
class Ranked(Offer):
    energy: float
    standing: float
    earned: float

    @property
    def total(self) -> float:
        return self.energy + self.standing - self.earned


@dataclass(frozen=True)
class Comparison:
    """Every ranked tariff is charged for the same time: that which has readings, and a price on each of them."""

    start_s: int
    end_s: int
    ranked: list[Ranked]  # cheapest first
    unranked: list[Offer]  # for want of market prices
    read_days: float
    compared_days: float
    drawn_wh: float
    exported_wh: float
    metered: bool
    coarse_share: float  # of the days, read at steps over an hour; 0 unless a price depends on the hour

    @property
    def own(self) -> Ranked | None:
        return next((each for each in self.ranked if each.candidate is None), None)

    @property
    def against_own(self) -> list[tuple[Ranked, float | None]]:
        """Each ranked tariff, with how much more it costs than the household's own."""
        own = self.own
        return [(each, round(each.total - own.total, 2) if own else None) for each in self.ranked]

    @property
    def whole_year(self) -> bool:
        return self.compared_days >= YEAR_DAYS - 1

    @property
    def unpriced_days(self) -> float:
        return self.read_days - self.compared_days


def offers(household: Household, prices: Prices, now_s: int) -> list[Offer]:
    """The tariff in force, and the candidates."""
    own = [Offer(None, terms) for terms in prices.in_force(now_s, now_s + 1)]
    return own + [Offer(each, Terms.from_dict(each.terms)) for each in household.candidates.order_by("pk")]


def compare(household: Household, prices: Prices, offered: list[Offer]) -> Comparison | None:
    """None with no readings of what the home drew."""
    if (known := recorded(household)) is None:
        return None
    start, end = max(known[0], known[1] - YEAR_DAYS * DAY_S), known[1]
    edges = all_edges([start, end], np.arange(start - start % QUARTER_S + QUARTER_S, end, QUARTER_S))
    used = whole(list(Appliance.objects.filter(household=household)), edges)
    read_s = np.where(used.known_s > 0, np.diff(edges), 0)
    if not read_s.any():
        return None
    export_wh = np.nan_to_num(used.export_wh)
    rankable, unranked, compared = [], [], read_s > 0
    for offer in offered:
        drawn, exported = prices.supposing(offer.terms).at(edges)
        priced = ~np.isnan(drawn) & ~(offer.terms.tariff.export_follows_market & (export_wh > 0) & np.isnan(exported))
        if read_s @ (compared & priced) < _LEAST_PRICED_SHARE * read_s.sum():
            unranked.append(offer)
        else:
            compared &= priced
            rankable.append((offer, drawn, exported))
    days = float(read_s @ compared / DAY_S)

    def cost(energy_wh: Floats, price: Floats) -> float:
        return float(np.nansum((energy_wh * price)[compared]) / 1000)

    ranked = [
        Ranked(
            offer.candidate,
            offer.terms,
            energy=cost(used.energy_wh, drawn),
            standing=days * float(offer.terms.tariff.standing_per_day),
            earned=cost(export_wh, exported),
        )
        for offer, drawn, exported in rankable
    ]
    return Comparison(
        start_s=start,
        end_s=end,
        ranked=sorted(ranked, key=lambda each: each.total),
        unranked=unranked,
        read_days=float(read_s.sum() / DAY_S),
        compared_days=days,
        drawn_wh=float(used.energy_wh[compared].sum()),
        exported_wh=float(export_wh[compared].sum()),
        metered=used.metered,
        coarse_share=_coarse_share(used, edges) if any(each.terms.varies_by_hour for each in ranked) else 0,
    )


def _coarse_share(used: Whole, edges: Seconds) -> float:
    steps_s = [
        step_s
        for pk in used.counted
        for step_s in stored_days(pk, int(edges[0]), int(edges[-1])).values_list("step_s", flat=True)
    ]
    return float(np.mean(np.array(steps_s) > _COARSE_S)) if steps_s else 0
