"""A made-up household, second by second. A day depends on its date alone, so later days join on to earlier ones."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from energy.series.spans import DAY_S

CYCLE_DAYS = 14
METER = "Whole house"

Watts = NDArray[np.float64]
Visits = list[tuple[int, int]]


class Fault(IntEnum):
    """Each falls on its own day of the cycle."""

    TV_LEFT_ON = 1
    FRIDGE_DOOR_AJAR = 4
    PLUG_OFFLINE = 6
    IRON_LEFT_ON = 8
    KETTLE_OVERLOADED = 10
    LAMP_LEFT_ON = 12


def simulate_day(day: int) -> dict[str, Watts]:
    """Watts for each appliance and the meter, and 1 or 0 for `occupied`. Days are counted from 1970."""
    today = _Day.of(day)
    loads = {
        "Fridge": _fridge(today),
        "TV": _tv(today),
        "Kettle": _kettle(today),
        "Laptop": _laptop(today),
        "Washing machine": _washing_machine(today),
        "Iron": _iron(today),
        "Floor lamp": _lamp(today),
    }
    loads = {name: watts.round() for name, watts in loads.items()}
    loads[METER] = (sum(loads.values()) + _unmeasured(today)).round()
    if today.has(Fault.PLUG_OFFLINE):
        loads["Laptop"][today.at(13) : today.at(22)] = np.nan
    return loads | {"occupied": 1 - _during([(today.leaves, today.returns)])}


@dataclass(frozen=True)
class _Day:
    number: int
    random: np.random.Generator
    wakes: int
    leaves: int
    returns: int
    sleeps: int

    @classmethod
    def of(cls, number: int) -> "_Day":
        random = np.random.default_rng(number)
        weekend = np.is_busday(np.datetime64(number, "D"), weekmask="Sat Sun")
        hours = np.array([8, 11, 15.5, 22.7] if weekend else [6.6, 8.2, 17.3, 22.3])
        return cls(number, random, *(3600 * (hours + random.uniform(-0.3, 0.3, 4))).astype(int).tolist())

    def has(self, fault: Fault) -> bool:
        return self.number % CYCLE_DAYS == fault

    def at(self, hour: float) -> int:
        return int(3600 * hour) + self.minutes(-10, 10)

    def minutes(self, least: float, most: float) -> int:
        return int(60 * self.random.uniform(least, most))

    def wander(self, spread: float, step_s: int) -> Watts:
        """A factor near 1 that drifts, as a supply's voltage or a picture's brightness does."""
        knots = np.arange(0, DAY_S + step_s, step_s)
        return np.interp(np.arange(DAY_S), knots, self.random.uniform(1 - spread, 1 + spread, len(knots)))


def _during(visits: Visits) -> Watts:
    on = np.zeros(DAY_S)
    for start, end in visits:
        on[start:end] = 1
    return on


def _fridge(day: _Day) -> Watts:
    watts, start = np.ones(DAY_S), day.minutes(10, 25)
    ajar_from = day.at(12) if day.has(Fault.FRIDGE_DOOR_AJAR) else DAY_S
    while start < DAY_S - 1500:
        length_s = day.minutes(14, 21)
        if start > ajar_from:
            length_s, ajar_from = day.minutes(300, 330), DAY_S
        watts[start : start + length_s] = 74 + 22 * np.exp(-np.arange(length_s) / 200)
        watts[start] = day.random.uniform(160, 260)  # the compressor's inrush
        start += length_s + day.minutes(28, 42)
    return watts * day.wander(0.02, 60)


def _tv(day: _Day) -> Watts:
    visits = [(day.at(19.6), day.sleeps - day.minutes(5, 30))]
    morning = day.leaves - day.minutes(30, 50)
    if day.has(Fault.TV_LEFT_ON):
        visits.append((morning, day.returns + day.minutes(2, 5)))
    elif day.random.random() < 0.5:
        visits.append((morning, day.leaves - day.minutes(3, 10)))
    return 2 + 118 * _during(visits) * day.wander(0.09, 20)


def _kettle(day: _Day) -> Watts:
    starts = [day.wakes + day.minutes(4, 12), day.returns + day.minutes(5, 20), day.at(20.8)]
    visits = [(start, start + day.minutes(2, 3.5)) for start in starts]
    watts = 2050 * _during(visits) * day.wander(0.015, 5)
    if day.has(Fault.KETTLE_OVERLOADED):
        watts[slice(*visits[1])] *= 1.45
    return watts


def _laptop(day: _Day) -> Watts:
    start = day.returns + day.minutes(25, 60)
    end = start + day.minutes(80, 170)
    charging = _during([(start, start + day.minutes(30, 50))])
    return _during([(start, end)]) * (24 * day.wander(0.35, 8) + 30 * charging)


def _washing_machine(day: _Day) -> Watts:
    if day.number % 3:
        return np.zeros(DAY_S)
    start = day.returns + day.minutes(20, 50)
    heated, washed, spun = start + np.cumsum([day.minutes(16, 22), day.minutes(55, 65), day.minutes(9, 12)])
    tumbling = 110 * (np.arange(DAY_S) % 24 < 16) * _during([(start, washed)])
    programme = 18 * _during([(start, spun)]) + tumbling + 420 * _during([(washed, spun)])
    return (programme + 1850 * _during([(start + 180, heated)])) * day.wander(0.02, 10)


def _iron(day: _Day) -> Watts:
    if day.number % 2:
        return np.zeros(DAY_S)
    start = day.leaves - day.minutes(28, 35)
    end = day.returns if day.has(Fault.IRON_LEFT_ON) else start + day.minutes(12, 20)
    bursts, at = [(start, start + 80)], start + 140
    while at < end:
        bursts.append((at, at + day.minutes(0.3, 0.45)))
        at += day.minutes(1.6, 2.4)
    return 1400 * _during(bursts) * day.wander(0.015, 10)


def _lamp(day: _Day) -> Watts:
    morning_end = day.returns if day.has(Fault.LAMP_LEFT_ON) else day.wakes + day.minutes(40, 55)
    return 42 * _during([(day.wakes, morning_end), (day.at(18.3), day.sleeps)]) * day.wander(0.02, 120)


def _unmeasured(day: _Day) -> Watts:
    """The router, the ceiling lights and the cooker, which only the meter sees."""
    dinner = day.at(18.6)
    awake = _during([(day.wakes, day.leaves), (day.returns, day.sleeps)])
    return (14 + 22 * awake) * day.wander(0.08, 90) + 900 * _during([(dinner, dinner + day.minutes(8, 20))])
