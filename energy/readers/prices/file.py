"""A file of prices: ENTSO-E's export, or any table with a column of times and one of prices."""

import re
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from energy.readers.files.account import Account, NoReadings
from energy.readers.files.cells import number_in
from energy.readers.files.intervals import lengths_s
from energy.readers.files.layout import Column
from energy.readers.files.reading import tables_in
from energy.readers.files.row_times import settled
from energy.readers.files.rows import Rows
from energy.readers.files.table import Table, entry_of, rows_of
from energy.readers.files.timing import time_places, timed
from energy.readers.files.unpacking import entries
from energy.readers.options import Options
from energy.readers.prices.series import HOUR_S, PriceSeries
from energy.readers.prices.units import PriceUnit, names_money, unit_in
from households.refusal import Question, Refusal

MOST_ROWS = 10**6

_PRICE = re.compile(r"pri[cjs]|preis|prix|pre[cçz]|hint|cena|rate|tarif|spot|day.?ahead", re.I)
_NOT_A_PRICE = re.compile(r"\b(k?wh?|watts?|power|energy|mains|consumption|usage)\b")
_UNIT_TITLES = ("currency", "unit", "unit of measurement")
_MONEY = r"[€£$¥¢₹]|[^\W\d]{1,5}"
_WITH_MONEY = re.compile(rf"(-?) ?({_MONEY})? ?(-?[\d.,]+) ?((?:{_MONEY})(?: ?/ ?[kmKM][wW]h)?)?")
_PERIOD = re.compile(r"^(.*?:\d\d)(?: \((\w+)\))? - .*")  # the zone is named where the clocks change
_NOT_EXPECTED = "n/e"  # ENTSO-E's word for a price that it will never have
# Austria and Germany also have an earlier, smaller auction, which no household's tariff follows.
_SECOND_AUCTION = re.compile(r"(sequence )+2", re.I)


def read_prices(file: BinaryIO, name: str, options: Options, account: Account, column: str = "") -> PriceSeries:
    """The prices as the file gives them, with what it says of their unit. `column` is the title of the one to read."""
    found, passed_over = [], []
    for entry in entries(file, name):
        for _, opened in tables_in(entry):
            try:
                found.append(_of_table(opened(), options, account, column))
            except NoReadings as refusal:
                passed_over.append(str(refusal).replace("readings", "prices"))
    if not found:
        raise Refusal(passed_over[0] if passed_over else "The file is empty.")
    if len({each.unit for each in found}) > 1:
        raise Refusal("The tables in this file have different units or currencies. Save each as its own file.")
    starts_s, ends_s, prices = (
        np.concatenate([getattr(each, field) for each in found]) for field in ("starts_s", "ends_s", "prices")
    )
    return PriceSeries.of(starts_s, prices, found[0].unit, ends_s)


def _of_table(table: Table, options: Options, account: Account, title: str) -> PriceSeries:
    place = _price_place(table, title)
    unit, entsoe = _unit(table, place), table.names[0].startswith("mtu")
    table = _bare(table, place)
    layout = timed(table, "prices")
    layout = replace(
        layout, columns={place: Column(table.header[place] or "the price")}, day_order="dmy" if entsoe else None
    )
    # A market's day may well run from 01:00 to 00:00, so only a title can say that a time marks an end.
    layout = settled(table, layout, replace(options, stamp=layout.stamp))
    parts: list[Any] = []
    for block in Rows(table, layout, options, account, lambda column: column).series():
        parts += [series for _, series in block]
        if account.rows > MOST_ROWS:
            raise Refusal(f"A file of prices may have {MOST_ROWS:,} rows at most. Split it.")
    if not parts:
        raise NoReadings("No row has a time from 2001 to a year from now.")
    at_s = np.concatenate([part.at_ms for part in parts]) // 1000
    prices = np.concatenate([part.values for part in parts]).astype(float)
    if layout.end:
        return PriceSeries.of(at_s, prices, unit, np.concatenate([part.end_ms for part in parts]) // 1000)
    if layout.stamp == "end":
        back_s = np.unique(-at_s)
        steps_s = lengths_s(back_s, None)[back_s.searchsorted(-at_s)] if len(back_s) > 1 else HOUR_S
        return PriceSeries.of((at_s - steps_s).astype(np.int64), prices, unit, at_s)
    return PriceSeries.of(at_s, prices, unit)


def _price_place(table: Table, title: str) -> int:
    timed(table, "prices")  # a table without times is refused for that
    others = [place for place in range(len(table.header)) if place not in time_places(table)]
    if title:
        if chosen := [place for place in others if table.header[place].casefold() == title.casefold()]:
            return chosen[0]
        raise Refusal(f"The file has no column “{title}”.")
    numeric = [place for place in others if table.mostly(place, lambda cell: _split(cell) is not None)]
    titled = [place for place in others if _PRICE.search(table.header[place]) or names_money(table.header[place])]
    # ENTSO-E's file may begin with weeks that have no price.
    day_ahead = [place for place in titled if table.names[place].startswith("day ahead price")]
    untitled = [place for place in numeric if not _NOT_A_PRICE.search(table.names[place])]
    places = day_ahead or [place for place in titled if place in numeric] or titled[:1] or untitled
    if not places:
        raise NoReadings("No column holds prices. Give a file with the columns time and price.")
    if len(places) > 1:
        raise Question("Which column has the price?", "price-column", tuple(table.header[place] for place in places))
    return places[0]


def _unit(table: Table, place: int) -> PriceUnit:
    """From the price's title, a column of units, or a sign beside each number."""
    beside = [found[1] for cell in table.cells(place)[:1] if (found := _split(cell))]
    said = [cell for other, name in enumerate(table.names) if name in _UNIT_TITLES for cell in table.cells(other)[:1]]
    return unit_in(" ".join([table.header[place], *said, *beside]))


def _split(cell: str) -> tuple[str, str] | None:
    """A cell's number and the sign of money beside it, which a spreadsheet's currency format adds."""
    if number_in(cell) is not None:
        return cell, ""
    found = _WITH_MONEY.fullmatch(cell)
    sign = found and f"{found[2] or ''} {found[4] or ''}"
    return (found[1] + found[3], sign) if found and sign and names_money(sign) else None


def _bare(table: Table, place: int) -> Table:
    """The table with plain numbers for prices, and ENTSO-E's with one auction and only the start of each period."""
    dressed = any((_split(cell) or ("", ""))[1] for cell in table.cells(place))
    if not (dressed or table.names[0].startswith("mtu")):
        return table

    def bare(at: int, cell: str) -> str:
        if at != place:
            return _PERIOD.sub(r"\1 \2", cell).strip()
        return "" if cell == _NOT_EXPECTED else (_split(cell) or (cell, ""))[0]

    rows = (
        [bare(at, cell) for at, cell in enumerate(row)]
        for row in rows_of(table)
        if not any(map(_SECOND_AUCTION.fullmatch, row))
    )
    # Blank lines stand for those above the rows, so that a message still names the right one.
    above: list[list[str]] = [[]] * table.lines_above
    return replace(table, entry=entry_of(table.entry.name, [*above, *rows], table.separator), spaced=False)
