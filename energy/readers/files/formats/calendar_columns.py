"""A table whose dates are in separate columns of year, month and day, with perhaps the hour and the minute."""

import re
from collections.abc import Iterable, Iterator

from energy.readers.files.cells import tidy
from energy.readers.files.stamps import is_stamp, month_number
from energy.readers.files.table import Table, entry_of, records_of
from energy.readers.files.unpacking import Entry

_PARTS = {
    "year": "year|yr|yyyy|jahr|jaar|ann[ée]e|a[ñn]o|anno|år|vuosi|rok|年",
    "month": "month|mon|monat|maand|mois|mes|mês|mese|månad|måned|kuukausi|miesiąc|月",
    "day": "day|day of month|tag|dag|jour|d[ií]a|giorno|päivä|dzień|日",
    "hour": "hour|hr|stunde|uur|heure|hora|ora|timme|tunti|godzina|時",
    "minute": "minute|min|minuut|minuto|minut|分",
    "second": "second|sec|sekunde|seconde|segundo|秒",
}


def dated(entry: Entry, head: str) -> Table | None:
    lines = [re.split(r'"?[,;\t|] ?"?', tidy(line.replace("\t", "|")).strip('"')) for line in head.splitlines()[:30]]
    header_at = next((at for at, titles in enumerate(lines) if {"year", "month"} <= set(_places(titles))), None)
    if header_at is None or any(is_stamp(cell) for row in lines[header_at + 1 :][:3] for cell in row):
        return None
    separator, records = records_of(entry)
    return Table.of(entry_of(entry.name, _rows(row for _, row in records), separator))


def _places(titles: list[str]) -> dict[str, int]:
    return {
        part: place
        for part, words in _PARTS.items()
        for place, title in enumerate(titles)
        if re.fullmatch(words, tidy(title), re.I)
    }


def _rows(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """With one column of dates in place of its parts. An hour with no minutes keeps its column, as it may run to 24."""
    places: dict[str, int] = {}
    for row in rows:
        if places:
            parts = {part: row[place].strip() for part, place in places.items() if place < len(row)}
            yield [_stamp(parts), *(cell for place, cell in enumerate(row) if place not in places.values())]
        elif {"year", "month"} <= set(found := _places(row)):
            places = {part: place for part, place in found.items() if part != "hour" or "minute" in found}
            yield ["date", *(cell for place, cell in enumerate(row) if place not in places.values())]
        else:
            yield row


def _stamp(parts: dict[str, str]) -> str:
    year, month = parts.get("year", ""), parts.get("month", "")
    if not year.isdigit():
        return year
    century = "20" * (len(year) == 2)
    date = f"{century}{year}-{month if month.isdigit() else month_number(month):0>2}"
    date += f"-{parts.get('day', '1'):0>2}"
    if "hour" not in parts:
        return date
    return f"{date} " + ":".join(f"{parts.get(part, '0'):0>2}" for part in ("hour", "minute", "second"))
