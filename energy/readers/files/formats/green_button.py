"""Green Button XML: blocks of interval readings, each linked to the type that gives its unit and direction."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from energy.readers.files.account import NoReadings
from energy.readers.files.layout import Column, Layout, meter
from energy.readers.files.table import Table, entry_of
from energy.readers.files.unpacking import Entry
from energy.readers.options import Number
from households.refusal import Refusal
from households.roles import Flow

MOST_BYTES = 100 * 10**6
_HEADER = ["start", "end", "usage point", "flow", "Wh"]
_FLOWS = {"0": "import", "1": "import", "19": "export", "4": "net"}
_WATT_HOURS, _ELECTRICITY, _PER_INTERVAL = "72", ("0", "1", "2"), ("0", "4")


class _Row(NamedTuple):
    start: int
    end: int
    point: int
    flow: str
    energy_wh: float


def table_of(entry: Entry) -> Table:
    from defusedxml import ElementTree

    data = entry.start(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise Refusal(f"An XML file may be {MOST_BYTES // 10**6} MB at most. Download a shorter period.")
    if b"naesb.org/espi" not in data:
        raise NoReadings("This is XML or a web page, but not a Green Button download.")
    try:
        rows = _finest(_rows(ElementTree.fromstring(data.lstrip(b"\xef\xbb\xbf \r\n\t"))))
    except (ParseError, ValueError, LookupError, OverflowError) as error:
        raise Refusal(f"The XML cannot be read: {error}.") from error
    if not rows:
        raise NoReadings("The download holds no electricity used in intervals.")
    return Table.of(entry_of(entry.name, [_HEADER, *rows]))


def layout(table: Table) -> Layout | None:
    if table.header != _HEADER:
        return None
    return Layout("Green Button XML", (0,), {4: Column("Wh")}, (1,), (2, 3), _keyed, whole_house=True)


def _keyed(_: Column, cells: tuple[str, ...]) -> Column:
    point, flow = cells
    name = "mains" if point == "1" else f"mains {point}"
    column = meter(f"Meter {point} {flow}", "Wh", Number.ENERGY, export=flow == "export")
    return replace(column, name=name, flow=Flow.BOTH if flow == "net" else column.flow, net=flow == "net")


def _rows(feed: Element) -> Iterator[_Row]:
    entries = feed.findall(".//{*}entry")
    types = {link: kind for each in entries for kind in each.iterfind(".//{*}ReadingType") for link in _links(each)}
    meters = [each for each in entries if each.find(".//{*}MeterReading") is not None]
    points: dict[str, int] = {}
    for block in (each for each in entries if each.find(".//{*}IntervalBlock") is not None):
        kind = _type_of(block, meters, types)
        flow = _FLOWS.get(_text(kind, "flowDirection"))
        wanted = _text(kind, "commodity") in _ELECTRICITY and _text(kind, "accumulationBehaviour") in _PER_INTERVAL
        if not (flow and wanted and _text(kind, "uom") == _WATT_HOURS):
            continue
        point = points.setdefault("".join(_links(block)).rpartition("/MeterReading")[0], len(points) + 1)
        # A multiplier inside a reading is ignored: in real downloads only the type's gives the billed figure.
        scale = 10.0 ** int(_text(kind, "powerOfTenMultiplier"))
        for reading in block.iterfind(".//{*}IntervalReading"):
            start, energy_wh = int(_text(reading, "start")), float(_text(reading, "value", "nan")) * scale
            yield _Row(start, start + int(_text(reading, "duration")), point, flow, energy_wh)


def _finest(rows: Iterable[_Row]) -> list[_Row]:
    """Without the intervals that hold shorter ones, such as a day's total beside its own quarter hours."""
    rows = sorted({row[:4]: row for row in rows}.values(), key=lambda row: (row.point, row.flow, row.start, -row.end))
    holders = {row for row, then in pairwise(rows) if row[2:4] == then[2:4] and then.end <= row.end}
    return [row for row in rows if row not in holders]


def _type_of(block: Element, meters: list[Element], types: dict[str, Element]) -> Element:
    own = _links(block) + _links(block, "up") + _links(block, "related")
    for reading in meters:
        related = _links(reading, "related")
        within = any(f"{link}/".startswith(f"{at}/") for link in own for at in _links(reading))
        if (within or set(own) & set(related)) and (found := [types[link] for link in related if link in types]):
            return found[0]
    if len(types) != 1:
        raise Refusal("A block of readings is not linked to its type, so its unit is unknown.")
    return next(iter(types.values()))


def _links(entry: Element, relation: str = "self") -> list[str]:
    return [link.get("href", "") for link in entry.iterfind("{*}link") if link.get("rel") == relation]


def _text(element: Element, name: str, default: str = "0") -> str:
    return (element.findtext(f".//{{*}}{name}") or "").strip() or default
