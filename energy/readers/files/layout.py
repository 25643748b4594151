"""What a format's reader says about a table: where the times are, and what each column means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from energy.readers.meaning.evidence import Meaning
from energy.readers.options import Number
from energy.readers.readings import Timing
from households.kinds import Kind
from households.roles import Flow, Role


@dataclass(frozen=True)
class Column(Meaning):
    """What a format knows of a column. With no role, the decision is left to the evidence."""

    role: Role | None = Role.APPLIANCE
    label: str = ""  # the words to judge it by, where they are not its title
    shown: str = ""  # what to call it, unless its role gives it a name
    meter_id: str = ""
    aside: bool = False  # it may well be no reading, so text in it is no fault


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
    short_ms: int = 0  # by which each time falls short of its interval's end, as 23:59 does
    period_s: int | None = None  # where the second time column numbers the periods of each day
    step_s: int | None = None  # of intervals, where the format fixes it
    lone_step_s: int | None = None  # of a series with one row, which has no gaps to tell it by
    timing: Timing | None = None  # of power and presence, where the format fixes it
    unfinished: bool = False  # the last interval was still under way
    whole_house: bool = False  # under any name
    clamp: bool = False  # its meter may be on the mains or on one circuit
    by_date: bool = False  # the rows have no times of day, so bare numbers are not watts


def meter(title: str, unit: str, number: Number, *, export: bool = False, part: str | None = None) -> Column:
    """A column of a whole-house meter."""
    flow = Flow.FEEDS if export else Flow.DRAWS
    return Column(title, "mains", unit, number, certain=True, role=Role.GRID, flow=flow, kind=Kind.MAINS, part=part)
