"""A household's market prices, kept by the quarter hour. They cost nothing until a tariff follows them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import orjson
from django.db import transaction
from django.db.models import QuerySet

from energy.history.days import QUARTER_S
from energy.money.models import PriceDay, PriceSource
from energy.money.terms import A_DAY, Floats
from energy.readers.prices.series import PriceSeries
from energy.series import rows
from energy.series.spans import DAY_S, Seconds, all_edges
from households.models import Household

_CLOCK_SLACK_S = 59  # by which a price may run into a quarter hour without being its price


def market_prices(household_id: int, quarters: Seconds) -> Floats:
    """The price per kWh in each of the quarter hours that start at these sorted instants, or NaN."""
    days = all_edges(quarters // DAY_S)
    table = np.full((len(days), A_DAY), np.nan)
    stored = rows.select(_price_days, household_id, days[0], days[-1])
    # Days of one file are laid down together: they differ, and mostly have equally many prices.
    for _, alike in groupby(((*row[:2], orjson.loads(row[2])) for row in stored), lambda row: (row[0], len(row[2]))):
        _, given, prices = zip(*alike, strict=True)
        wanted = np.isin(given, days)
        places = days.searchsorted(given)[wanted]
        table[places] = _lay_over(table[places], _unpacked(prices)[wanted])
    return table[days.searchsorted(quarters // DAY_S), quarters % DAY_S // QUARTER_S]


def _price_days(household_id: int, first: int, last: int) -> QuerySet[PriceDay, Any]:
    days = PriceDay.objects.filter(source__household=household_id, day__range=(first, last))
    return days.order_by("pk").values_list("source", "day", "prices")


def add_file(household: Household, name: str, series: PriceSeries) -> PriceSource:
    source = household.price_sources.create(name=name[-255:], first_s=series.first_s, end_s=series.end_s)
    _write(source, _by_day(series))
    return source


@transaction.atomic
def add_live(household: Household, series: PriceSeries) -> None:
    """Store prices among those sent before, which they replace where they overlap."""
    Household.objects.select_for_update().get(pk=household.pk)
    bounds = {"first_s": series.first_s, "end_s": series.end_s}
    source, _ = household.price_sources.get_or_create(name="", defaults=bounds)
    source.first_s, source.end_s = min(source.first_s, series.first_s), max(source.end_s, series.end_s)
    source.save()
    days = _by_day(series)
    earlier = source.days.filter(day__in=days)
    for day, stored in earlier.values_list("day", "prices"):
        days[day] = _lay_over(_unpacked(stored), days[day])
    earlier.delete()
    _write(source, days)


def _by_day(series: PriceSeries) -> dict[int, Floats]:
    """The mean over each quarter hour, of as much of it as has a price."""
    first, after = series.first_s // DAY_S, -(-series.end_s // DAY_S)
    edges = np.arange(first * DAY_S, after * DAY_S + 1, QUARTER_S)
    knots, lengths_s = np.column_stack((series.starts_s, series.ends_s)).ravel(), series.ends_s - series.starts_s

    def by_quarter(values: np.ndarray) -> Floats:
        return np.diff(np.interp(edges, knots, np.append(0, np.cumsum(values)).repeat(2)[1:-1]))

    known_s = by_quarter(lengths_s)
    means = by_quarter(series.prices * lengths_s) / np.where(known_s > _CLOCK_SLACK_S, known_s, np.nan)
    return {day: row for day, row in enumerate(means.round(8).reshape(-1, A_DAY), first) if not np.isnan(row).all()}


def _write(source: PriceSource, days: dict[int, Floats]) -> None:
    created = (PriceDay(source=source, day=day, prices=_packed(prices)) for day, prices in days.items())
    PriceDay.objects.bulk_create(created, batch_size=300)


def _packed(prices: Floats) -> list[float | None]:
    each = next(n for n in (4, 2, 1) if np.array_equal(prices[::n].repeat(n), prices, equal_nan=True))
    return np.where(np.isnan(prices), None, prices)[::each].tolist()  # type: ignore[call-overload]


def _unpacked(stored: Sequence[Any]) -> Floats:
    """One day's prices, or a row for each of several that have equally many."""
    prices = np.array(stored, float)
    return prices.repeat(A_DAY // prices.shape[-1], axis=-1)


def _lay_over(below: Floats, above: Floats) -> Floats:
    np.copyto(below, above, where=~np.isnan(above))
    return below
