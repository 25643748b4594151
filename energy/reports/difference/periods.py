"""The periods that a bill, or any other period, is compared with."""

from datetime import timedelta

from energy.money.prices import Prices
from energy.series.spans import DAY_S
from households.times import instant, second_of

_BILLS_A_YEAR = 12


def previous(prices: Prices, start: int, end: int) -> tuple[int, int]:
    """The same days of the bills before, for a period that starts with a bill. Else as many days, just before it."""
    bills = prices.bill_edges(start, end)
    if start == bills[0] and (end == bills[-1] or len(bills) == 2):
        return _bills_back(prices, start, len(bills) - 1), _bills_back(prices, end, len(bills) - 1)
    first, last = instant(start, prices.zone), instant(end, prices.zone)
    return second_of(first - (last - first)), start


def year_before(prices: Prices, start: int, end: int) -> tuple[int, int]:
    return _bills_back(prices, start, _BILLS_A_YEAR), _bills_back(prices, end, _BILLS_A_YEAR)


def _bills_back(prices: Prices, second: int, count: int) -> int:
    """The instant as far into an earlier bill, on the household's clock, or its end if that bill is too short."""
    edges = prices.bill_edges(second - 32 * count * DAY_S, second + 1).tolist()
    into: timedelta = instant(second, prices.zone) - instant(edges[-2], prices.zone)
    return int(min(second_of(instant(edges[-2 - count], prices.zone) + into), edges[-1 - count]))
