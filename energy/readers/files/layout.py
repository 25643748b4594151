"""What a format's reader says about a table: where the times are, and what each column means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from energy.readers.options import Number
from energy.readers.readings import Timing
from households.kinds import Kind, Sense

ADDED_UP = ("phase", "tariff")


@dataclass(frozen=True)
class Column:
    title: str  # as the file has it
    name: str = ""  # of the appliance or sensor
    unit: str | None = None
    number: Number | None = None  # ENERGY and None are still judged by the values, unless `certain`
    certain: bool = False
    kind: Kind | None = None
    sense: Sense | None = None
    room: str | None = None
    device: str = ""  # columns that measure the same thing share it; by default the name
    # A device's columns with the same part are added up if it is in ADDED_UP, and else are stretches of one series.
    part: str | None = None
    export: bool = False
    net: bool = False  # import less export
    absence: bool = False  # 1 means that nobody is there
    unnamed: bool = False  # the title says what is measured, but not of what
    doubtful: bool = False  # nothing says that it is electricity at all
    chosen: bool = False  # a person gave it its name
    skipped: str | None = None  # why it is not read


@dataclass(frozen=True)
class Layout:
    format: str
    time: tuple[int, ...]  # one column, or a date's and a time's
    columns: Mapping[int, Column]
    end: tuple[int, ...] = ()
    keys: tuple[int, ...] = ()  # in a long table, the columns that say whose row it is
    keyed: Callable[[Column, tuple[str, ...]], Column] = lambda column, _: column
    zone: str | None = None
    day_order: str | None = None
    stamp: str = "start"
    period_s: int | None = None  # where the second time column numbers the periods of each day
    step_s: int | None = None  # of intervals, where the format fixes it
    lone_step_s: int | None = None  # of a series with one row, which has no gaps to tell it by
    timing: Timing | None = None  # of power and presence, where the format fixes it
    unfinished: bool = False  # the last interval was still under way
    whole_house: bool = False  # under any name


def meter(title: str, unit: str, number: Number, *, export: bool = False, part: str | None = None) -> Column:
    """A column of a whole-house meter."""
    return Column(title, "mains", unit, number, certain=True, kind=Kind.MAINS, export=export, part=part)
