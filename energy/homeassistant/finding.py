"""One thing that Home Assistant measures, and how its entities' states become readings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from energy.readers.meaning.units import SCALES
from energy.readers.prices.units import price_unit
from energy.readers.readings import MOST_POWER_W

STALE_AFTER_MS = 60_000  # a polled plug may take this long to report that its power has gone
_TOGETHER_MS = 2000
_UNKNOWN = ("unavailable", "unknown", "")


class States(NamedTuple):
    """An entity's values, each of which holds until the next. NaN is unknown."""

    at_ms: NDArray[np.int64]
    values: NDArray[np.float64]

    def at(self, at_ms: NDArray[np.int64]) -> "States":
        """The state in force at each instant, with the time at which it began."""
        rows = np.searchsorted(self.at_ms, at_ms, "right")
        return States(np.append(0, self.at_ms)[rows], np.append(np.nan, self.values)[rows])


@dataclass
class Finding:
    """A channel of power, a source of presence, or a price. It is stored as JSON."""

    key: str  # the same whenever it is found again
    title: str
    name: str = ""  # its channel's key, under which line protocol and history files give the same entity
    signs: dict[str, int] = field(default_factory=dict)  # the entities that add up to its value
    one_way: bool = False  # it is the positive part of that sum, as import is of a meter's net power
    counters: list[str] = field(default_factory=list)  # the statistics that add up to its energy
    sense: str = ""
    price_unit: str = ""
    role: str = ""  # one of `ROLES`, or nothing where its name does not say
    stated: bool = False  # the energy dashboard's settings name it
    wanted: bool = True  # whether it is proposed
    phase: int | None = None
    register: str = ""
    supply: str = ""
    inverted: bool = False  # its name says that it calls drawing negative
    inside: str = ""  # the key of the finding that includes it
    area: str = ""
    switch: str = ""
    week_kwh: float | None = None

    @property
    def is_power(self) -> bool:
        return not (self.sense or self.price_unit)

    @property
    def only_counts(self) -> bool:
        return not self.signs

    @property
    def is_plain(self) -> bool:
        """Whether its readings are those of one entity, unchanged."""
        return self.only_counts or (list(self.signs.values()) == [1] and not self.one_way)

    @property
    def sources(self) -> list[str]:
        return [*self.signs, *self.counters]

    @property
    def entities(self) -> list[str]:
        """Those whose states are followed. A statistic that an integration imports, as `tibber:home`, has none."""
        return [each for each in (*(self.signs or self.counters), self.switch) if "." in each]

    def values_at(self, at_ms: NDArray[np.int64], states: Mapping[str, States]) -> NDArray[np.float64]:
        """Watts, a counter's watt-hours, presence or a price, at each of these instants."""
        if self.only_counts:
            return states[self.counters[0]].at(at_ms).values
        parts = [states[entity].at(at_ms) for entity in self.signs]
        total = np.sum([sign * part.values for sign, part in zip(self.signs.values(), parts, strict=True)], axis=0)
        if self.switch:
            # Some plugs go on showing their last power after they have switched off.
            since_ms, on = states[self.switch].at(at_ms)
            stale = (on == 0) & (parts[0].at_ms <= since_ms + _TOGETHER_MS) & (at_ms >= since_ms + STALE_AFTER_MS)
            total[stale & ~np.isnan(total)] = 0
        if self.is_power:
            total[np.abs(total) > MOST_POWER_W] = np.nan
        return np.maximum(total, 0) if self.one_way else total


def value_of(entity_id: str, state: str, unit: str | None) -> float:
    """Read a state as watts, watt-hours, a price in its own unit, or 1 and 0. NaN is unknown."""
    if state in _UNKNOWN:
        return math.nan
    if not entity_id.startswith("sensor."):
        return float(state in ("on", "home"))  # a person in any other zone is away
    try:
        value = float(state) * (SCALES.get(unit or "") or (1 if price_unit(unit or "") else math.nan))
    except (TypeError, ValueError):
        return math.nan
    return value if math.isfinite(value) else math.nan
