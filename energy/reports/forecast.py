"""What a bill that is still open may come to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from energy.history.days import QUARTER_S
from energy.history.whole import whole
from energy.money.accrual import Accrual
from energy.money.calendar import quarter_edges
from energy.money.charges import figure, known_sum
from energy.money.prices import Prices
from energy.money.terms import A_DAY, Floats
from energy.money.totals import bill_period
from energy.money.waste import waste
from energy.series.clock import on_the_clock
from energy.series.spans import DAY_S, all_edges
from households.models import Appliance
from households.times import instant

RECENT_DAYS = 14
_FEWEST_DAYS = 3


def forecast(appliances: Sequence[Appliance], prices: Prices, last: int) -> dict[str, Any] | None:
    """For the bill in which the readings end at `last`. None if it is complete, or too few recent days were read.

    Its time with no readings takes the recent mean for that time of day, without the energy of alerts.
    """
    start, end = bill_period(prices, last - 1)
    if last > end - DAY_S // 24:
        return None
    since = last - RECENT_DAYS * DAY_S
    edges = all_edges(quarter_edges(min(start, since), end), [start, last])
    home, lengths_s = whole(appliances, edges), np.diff(edges)
    read, in_bill = home.known_s > 0, edges[:-1] >= start
    recent = read & (edges[:-1] >= since)
    if lengths_s @ recent < _FEWEST_DAYS * DAY_S:
        return None
    slots = on_the_clock(edges[:-1], prices.zone) // QUARTER_S % A_DAY

    def usual(values: Floats) -> Floats:
        """The recent mean at each piece's time of day, else at any time, else NaN."""
        known = recent & ~np.isnan(values)
        sums, seconds = (np.bincount(slots[known], each[known], A_DAY) for each in (values * lengths_s, lengths_s))
        with np.errstate(invalid="ignore"):
            return np.where(seconds > 0, sums / seconds, sums.sum() / seconds.sum())[slots]

    wasted_wh = sum(each.accrual.between(edges) for each in waste(prices, since, last).values())
    ahead_wh = usual((home.energy_wh - wasted_wh).clip(min=0) / lengths_s) * lengths_s * ~read
    drawn_wh = home.energy_wh + ahead_wh
    export_wh = np.where(read, home.export_wh, usual(home.export_wh / lengths_s) * lengths_s)
    drawn_prices, export_prices = (
        np.where(np.isnan(each), usual(each), each) for each in prices.expecting(Accrual(edges, ahead_wh)).at(edges)
    )
    to_pay = known_sum((drawn_wh * drawn_prices)[in_bill]) / 1000
    to_pay += np.nansum(prices.standing_by_day(start, end)) - np.nansum((export_wh * export_prices)[in_bill]) / 1000
    return {
        "from": instant(start, prices.zone).isoformat(),
        "to": instant(end, prices.zone).isoformat(),
        "estimated": True,
        "energy_wh": round(float(drawn_wh[in_bill].sum())),
        "to_pay": figure(to_pay, 2),
    }
